"""A sheet to draw on, in units of the finished picture's pixels."""

import io
import math
from collections.abc import Iterable
from functools import cache
from random import Random

from PIL import Image, ImageDraw, ImageFont, ImageOps

Colour = tuple[int, int, int]
Point = tuple[float, float]

WIDTH, HEIGHT = 640, 480
# Pillow draws jagged edges, so everything is drawn this much larger and then reduced.
SCALE = 2
WHITE, BLACK = (255, 255, 255), (0, 0, 0)


class Canvas:
    def __init__(self, top: Colour, bottom: Colour) -> None:
        fade = ImageOps.colorize(Image.linear_gradient("L"), top, bottom)
        self.image = fade.resize((WIDTH * SCALE, HEIGHT * SCALE), Image.Resampling.NEAREST)
        self.pen = ImageDraw.Draw(self.image, "RGBA")

    def polygon(self, points: Iterable[Point], colour: Colour, opacity: int = 255) -> None:
        self.pen.polygon(_scaled(points), (*colour, opacity))

    def line(self, points: Iterable[Point], colour: Colour, width: float) -> None:
        self.pen.line(_scaled(points), colour, round(width * SCALE), "curve")

    def box(self, corner: Point, size: Point, colour: Colour, radius: float = 0) -> None:
        far = (corner[0] + size[0], corner[1] + size[1])
        self.pen.rounded_rectangle(_scaled([corner, far]), radius * SCALE, colour)

    def disc(self, centre: Point, radius: float, colour: Colour) -> None:
        self.pen.circle(_scaled([centre])[0], radius * SCALE, colour)

    def text(self, at: Point, words: str, size: float, colour: Colour, anchor: str = "mm") -> None:
        self.pen.text(_scaled([at])[0], words, colour, _font(round(size * SCALE)), anchor)

    def jpeg(self, random: Random) -> bytes:
        """Held a little askew, as a phone would be."""
        tilted = self.image.reduce(SCALE).rotate(random.uniform(-3, 3), Image.Resampling.BILINEAR)
        file = io.BytesIO()
        ImageOps.crop(tilted, (20, 15)).save(file, "JPEG", quality=88)
        return file.getvalue()


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
    return red, green, blue


def around(centre: Point, radius: float, degrees: float) -> Point:
    """Clockwise from three o'clock."""
    angle = math.radians(degrees)
    return centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)


def _scaled(points: Iterable[Point]) -> list[Point]:
    return [(x * SCALE, y * SCALE) for x, y in points]


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
