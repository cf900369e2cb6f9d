"""The yard that cars stand in, and the holiday pictures that do not belong among them."""

from random import Random

from review.demo.drawing.canvas import BLACK, HEIGHT, WHITE, WIDTH, Canvas, around, mix

SKIES = [
    ((140, 190, 230), (250, 250, 245)),
    ((176, 190, 204), (240, 242, 242)),
    ((150, 175, 220), (255, 225, 190)),
    ((120, 190, 215), (235, 250, 240)),
]
PETALS = [(240, 110, 140), (250, 200, 70), (170, 120, 220), (250, 140, 80)]


def yard(random: Random, horizon: float) -> Canvas:
    sky, haze = random.choice(SKIES)
    canvas = Canvas(sky, mix(haze, WHITE, 0.5))
    for _ in range(random.randint(2, 7)):
        height, wall = random.uniform(30, 110), mix(sky, (110, 120, 135), random.uniform(0.15, 0.45))
        canvas.box((random.uniform(-40, WIDTH), horizon - height), (random.uniform(50, 130), height), wall)
    for _ in range(random.randint(2, 8)):
        x, radius = random.uniform(0, WIDTH), random.uniform(16, 32)
        canvas.line([(x, horizon), (x, horizon - radius)], (110, 92, 80), 4)
        canvas.disc((x, horizon - 1.5 * radius), radius, mix((74, 135, 100), haze, random.uniform(0.1, 0.4)))
    canvas.box((0, horizon), (WIDTH, HEIGHT), mix((128, 134, 140), haze, random.uniform(0.1, 0.5)))
    canvas.box((0, horizon - 2), (WIDTH, 10), mix((110, 160, 110), haze, 0.25))
    return canvas


def seaside(random: Random) -> Canvas:
    canvas = Canvas(mix((110, 100, 190), (240, 130, 120), random.random()), (255, 230, 140))
    sea, x = random.uniform(270, 330), random.uniform(180, 460)
    canvas.disc((random.uniform(80, 560), sea - random.uniform(0, 90)), 50, (255, 240, 190))
    canvas.box((0, sea), (WIDTH, HEIGHT), mix((40, 100, 150), (40, 140, 150), random.random()))
    canvas.polygon(
        [(x - 80, sea + 50), (x + 80, sea + 50), (x + 50, sea + 80), (x - 55, sea + 80)], (90, 50, 50)
    )
    canvas.polygon([(x, sea - 120), (x, sea + 44), (x + 75, sea + 44)], WHITE)
    canvas.polygon([(x - 8, sea - 90), (x - 8, sea + 44), (x - 70, sea + 44)], random.choice(PETALS))
    return canvas


def flowers(random: Random) -> Canvas:
    canvas = Canvas((205, 232, 190), (70, 140, 90))
    for _ in range(random.randint(5, 9)):
        centre, radius = (random.uniform(60, 580), random.uniform(80, 380)), random.uniform(14, 28)
        colour = random.choice(PETALS)
        canvas.line([centre, (centre[0] + random.uniform(-30, 30), HEIGHT)], (50, 110, 70), 5)
        for degrees in range(0, 360, 60):
            canvas.disc(around(centre, 1.5 * radius, degrees), radius, colour)
        canvas.disc(centre, 0.8 * radius, mix(colour, BLACK, 0.6))
    return canvas
