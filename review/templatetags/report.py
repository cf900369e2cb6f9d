import math

from django import template

from review.report.rates import Rate

register = template.Library()


@register.filter
def interval(rate: Rate) -> str:
    """Rounded outward, so that a bound just short of the target never reads as reaching it."""
    return f"{math.floor(rate.low * 1000) / 10}\N{EN DASH}{math.ceil(rate.high * 1000) / 10}%"
