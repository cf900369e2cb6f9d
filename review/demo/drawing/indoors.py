"""The dashboard and the paperwork."""

from random import Random

from review.demo.drawing.canvas import BLACK, WHITE, Canvas, Colour, Point, around, mix

GLOWS = [(240, 244, 250), (130, 210, 255), (255, 186, 100), (140, 235, 190)]
DESKS = [(176, 132, 92), (92, 104, 118), (206, 190, 165), (70, 110, 105)]
NEEDLE, FACE, INK = (240, 70, 55), (14, 17, 22), (40, 48, 60)
CHECKS = [
    "Lights",
    "Tyres",
    "Mirrors",
    "Wipers",
    "Spare wheel",
    "Documents",
    "Keys",
    "First aid kit",
    "Seats",
]


def odometer(random: Random) -> Canvas:
    canvas, glow = _dashboard(random)
    _speedometer(canvas, random, _near_middle(random), random.uniform(170, 215), glow)
    return canvas


def fuel_gauge(random: Random) -> Canvas:
    canvas, glow = _dashboard(random)
    _fuel_dial(canvas, random, _near_middle(random), random.uniform(150, 205), glow)
    return canvas


def both_dials(random: Random) -> Canvas:
    canvas, glow = _dashboard(random)
    left, right = random.sample([(180, 240), (460, 240)], 2)
    _speedometer(canvas, random, left, random.uniform(110, 140), glow)
    _fuel_dial(canvas, random, right, random.uniform(110, 140), glow)
    return canvas


def checklist(random: Random) -> Canvas:
    desk = random.choice(DESKS)
    canvas = Canvas(desk, mix(desk, BLACK, 0.25))
    x, y, pen = (
        random.uniform(120, 210),
        random.uniform(34, 54),
        random.choice([(40, 80, 180), (30, 120, 90)]),
    )
    canvas.box((x - 14, y - 12), (338, 420), mix(desk, BLACK, 0.55), 12)
    canvas.box((x, y), (310, 394), (250, 249, 244), 3)
    canvas.box((x + 110, y - 18), (90, 30), (190, 196, 202), 6)
    canvas.text((x + 155, y + 44), "Handover checklist", 23, INK)
    for row, item in enumerate(random.sample(CHECKS, random.randint(5, 7))):
        top = y + 76 + 34 * row
        canvas.box((x + 28, top), (20, 20), INK, 3)
        canvas.box((x + 30, top + 2), (16, 16), WHITE, 2)
        canvas.text((x + 62, top + 10), item, 17, INK, "lm")
        if random.random() < 0.85:
            canvas.line([(x + 31, top + 8), (x + 38, top + 17), (x + 53, top - 4)], pen, 3)
    canvas.line([(x + 140, y + 366), (x + 286, y + 366)], INK, 1)
    canvas.line([(x + 150 + 9 * step, y + 348 + random.uniform(-13, 13)) for step in range(14)], pen, 2)
    return canvas


def _dashboard(random: Random) -> tuple[Canvas, Colour]:
    plastic = mix((48, 56, 70), (72, 62, 58), random.random())
    return Canvas(plastic, mix(plastic, BLACK, 0.6)), random.choice(GLOWS)


def _near_middle(random: Random) -> Point:
    return random.uniform(270, 370), random.uniform(225, 255)


def _dial(canvas: Canvas, centre: Point, radius: float, marks: dict[int, str], glow: Colour) -> None:
    """`marks` are labels by angle; an empty one gets a short tick."""
    canvas.disc(centre, radius, (150, 158, 168))
    canvas.disc(centre, 0.965 * radius, FACE)
    for degrees, label in marks.items():
        inner = around(centre, (0.8 if label else 0.86) * radius, degrees)
        canvas.line([inner, around(centre, 0.92 * radius, degrees)], glow, radius / 55)
        canvas.text(
            around(centre, 0.66 * radius, degrees), label, radius / (9 if label.isdecimal() else 5), glow
        )


def _needle(canvas: Canvas, centre: Point, radius: float, degrees: float) -> None:
    canvas.line([centre, around(centre, 0.76 * radius, degrees)], NEEDLE, radius / 32)
    canvas.disc(centre, radius / 11, (70, 76, 86))


def _speedometer(canvas: Canvas, random: Random, centre: Point, radius: float, glow: Colour) -> None:
    marks = {160 + 11 * step: "" if step % 2 else str(10 * step) for step in range(21)}
    _dial(canvas, centre, radius, marks, glow)
    x, y = centre[0], centre[1] + 0.54 * radius
    canvas.box((x - 0.5 * radius, y - 0.13 * radius), (radius, 0.26 * radius), mix(glow, BLACK, 0.2), 6)
    canvas.text((x, y), f"{random.randrange(4000, 240000):06} km", radius / 5.8, FACE)
    _needle(canvas, centre, radius, 160)


def _fuel_dial(canvas: Canvas, random: Random, centre: Point, radius: float, glow: Colour) -> None:
    _dial(canvas, centre, radius, dict.fromkeys(range(210, 331, 15), "") | {210: "E", 330: "F"}, glow)
    unit = radius / 10
    x, y = centre[0] - 1.5 * unit, centre[1] + 2.8 * unit
    canvas.box((x, y), (2.4 * unit, 3.6 * unit), glow, 4)
    canvas.box((x + 0.4 * unit, y + 0.4 * unit), (1.6 * unit, unit), FACE)
    hose = [(2.4, 1.8), (2.9, 1.8), (2.9, 3.1), (3.6, 3.1), (3.6, 1), (3, 0.3)]
    canvas.line([(x + across * unit, y + down * unit) for across, down in hose], glow, unit / 4)
    _needle(canvas, centre, radius, random.uniform(215, 330))
