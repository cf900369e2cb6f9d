from django import template

from review.demo.install import is_demo

register = template.Library()
register.simple_tag(is_demo)
