"""What the demo's pictures show, and what a person would tag each."""

from dataclasses import dataclass
from random import Random

from review.demo.drawing import car, indoors, outdoors
from review.demo.drawing.canvas import Canvas
from tagging.engine.question import QuestionSpec

QUESTION = QuestionSpec(
    key="view",
    type="choice",
    instructions="What does the picture show?",
    sentences={
        "front": "a drawing of a car seen from the front",
        "rear": "a drawing of a car seen from behind",
        "left_side": "a drawing of the left side of a car, facing left",
        "right_side": "a drawing of the right side of a car, facing right",
        "odometer": "a drawing of a speedometer with the mileage",
        "fuel_gauge": "a drawing of a fuel gauge",
        "checklist": "a drawing of a signed checklist on a clipboard",
        "damage": "a drawing of a scratched and dented car door",
    },
)
VIEWS = {"front": car.FRONT, "left_side": car.LEFT, "rear": car.REAR, "right_side": car.RIGHT}
CLOSE_UPS = {
    "odometer": indoors.odometer,
    "fuel_gauge": indoors.fuel_gauge,
    "checklist": indoors.checklist,
    "damage": car.damage,
}
AMBIGUOUS_SHARE = 0.2


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    tag: str | None
    """None is "none of these"."""


def picture_of(tag: str, random: Random) -> Picture:
    """Now and then it is one that could as well have had another tag."""
    draw = _ambiguous if random.random() < AMBIGUOUS_SHARE else _clear
    return Picture(draw(tag, random).jpeg(random), tag)


def unfamiliar_picture(random: Random) -> Picture:
    return Picture(random.choice([outdoors.seaside, outdoors.flowers])(random).jpeg(random), None)


def _clear(tag: str, random: Random) -> Canvas:
    return car.car(random, VIEWS[tag] + random.uniform(-14, 14)) if tag in VIEWS else CLOSE_UPS[tag](random)


def _ambiguous(tag: str, random: Random) -> Canvas:
    if tag in VIEWS:
        return car.car(random, VIEWS[tag] + random.choice([-1, 1]) * random.uniform(34, 52))
    if tag == "damage":
        return car.car(random, random.choice([car.LEFT, car.RIGHT]), scratches=random.randint(1, 3))
    return indoors.checklist(random) if tag == "checklist" else indoors.both_dials(random)
