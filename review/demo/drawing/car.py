"""A car made of flat faces, seen from any side. In metres: x is forward, y is to its left, and z is up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

import numpy as np

from review.demo.drawing.canvas import BLACK, HEIGHT, WHITE, WIDTH, Canvas, Colour, Point, around, mix
from review.demo.drawing.outdoors import yard

Corner = tuple[float, float, float]

PAINTS = [
    *((200, 60, 55), (50, 110, 190), (236, 238, 240), (240, 185, 60), (45, 140, 120)),
    *((170, 178, 188), (70, 82, 105), (228, 120, 60)),
]
GLASS, RUBBER, METAL, LAMP, BRAKE = (
    (48, 68, 88),
    (34, 36, 40),
    (200, 206, 212),
    (255, 248, 214),
    (225, 30, 35),
)
END, SIDE, ROOF_SIDE, SILL, WAIST = 2.1, 0.88, 0.7, 0.24, 0.95
# The cabin from back to front, for a saloon, a hatchback and an estate: foot, roof, roof, foot.
CABINS = [(-1.5, -0.9, 0.3, 1.05), (-2.0, -1.4, 0.3, 1.1), (-2.05, -1.85, 0.4, 1.05)]
FRONT, LEFT, REAR, RIGHT = 0, 90, 180, 270


@dataclass(frozen=True)
class Camera:
    bearing: float
    """Degrees around the car, from its front toward its left."""
    zoom: float
    aim: Corner = (0, 0, 0.75)
    distance: float = 9
    height: float = 1.9

    @property
    def position(self) -> np.ndarray:
        return np.array([*around(self.aim[:2], self.distance, self.bearing), self.height])

    def sees(self, face: Sequence[Corner], inside: Corner) -> bool:
        """Whether a face of the convex body around `inside` is turned toward the camera."""
        normal = _normal(face)
        return float(normal @ (face[0] - np.array(inside))) * float(normal @ (self.position - face[0])) > 0

    def project(self, corners: Sequence[Corner]) -> list[Point]:
        sine, cosine = math.sin(math.radians(self.bearing)), math.cos(math.radians(self.bearing))
        x, y, z = (np.array(corners) - self.position).T
        depth = -(x * cosine + y * sine) / self.distance
        across = WIDTH / 2 + self.zoom * (y * cosine - x * sine) / depth
        return list(zip(across, self.horizon - self.zoom * z / depth, strict=True))

    @property
    def horizon(self) -> float:
        return 0.58 * HEIGHT - self.zoom * (self.height - self.aim[2])


def car(random: Random, bearing: float, scratches: int = 0) -> Canvas:
    """The whole car, filling the frame."""
    angle = math.radians(bearing)
    span = 2 * (END * abs(math.sin(angle)) + SIDE * abs(math.cos(angle)))
    camera = Camera(bearing, min(500 / span, 150) * random.uniform(0.86, 1), height=random.uniform(1.5, 2))
    return _Scene(random, camera).draw(scratches)


def damage(random: Random) -> Canvas:
    """A door, from close by."""
    camera = Camera(
        random.choice([LEFT, RIGHT]) + random.uniform(-20, 20), random.uniform(250, 340), height=1.2
    )
    return _Scene(random, camera).draw(scratches=random.randint(5, 9))


class _Scene:
    def __init__(self, random: Random, camera: Camera) -> None:
        self.random, self.camera = random, camera
        self.canvas = yard(random, camera.horizon)
        self.paint = random.choice(PAINTS)
        self.near = math.copysign(1, camera.position[1])

    def draw(self, scratches: int) -> Canvas:
        shadow = [(1.3 * END * x, 1.5 * SIDE * y, 0.0) for x, y in _ring((0, 0), 1)]
        self.canvas.polygon(self.camera.project(shadow), BLACK, opacity=60)
        self.wheels(-self.near)
        if not self.side_is_seen:
            self.wheels(self.near)
        self.body()
        self.cabin()
        self.end(math.copysign(1, self.camera.position[0]))
        if self.side_is_seen:
            self.doors()
            self.scratch(scratches)
            self.wheels(self.near)
        return self.canvas

    @property
    def side_is_seen(self) -> bool:
        return bool(abs(self.camera.position[1]) > SIDE)

    def fill(self, corners: Sequence[Corner], colour: Colour, opacity: int = 255) -> None:
        self.canvas.polygon(self.camera.project(corners), colour, opacity)

    def on_side(self, points: Sequence[Point]) -> list[Corner]:
        return [(x, self.near * SIDE, z) for x, z in points]

    def solid(self, outline: list[Corner]) -> list[list[Corner]]:
        """Paint the body between an outline and its mirror image. Returns the faces that can be seen."""
        mirrored = [(x, -y, z) for x, y, z in outline]
        pairs = list(zip(outline, mirrored, strict=True))
        faces = [outline, mirrored, *([a, b, d, c] for (a, c), (b, d) in pairwise(pairs))]
        x, _, z = np.mean(outline, axis=0)
        seen = [face for face in faces if self.camera.sees(face, (x, 0, z))]
        for face in seen:
            along, _, up = np.abs(_normal(face))
            self.fill(face, mix(mix(self.paint, BLACK, 0.14 * along), WHITE, 0.25 * up))
        return seen

    def body(self) -> None:
        tail = [(-END + 0.1, SILL), (-END, 0.36), (-END, 0.88), (-END + 0.06, WAIST)]
        nose = [(1.1, WAIST), (END - 0.2, 0.85), (END, 0.74), (END, 0.34), (END - 0.1, SILL)]
        self.solid([(x, SIDE, z) for x, z in tail + nose])

    def cabin(self) -> None:
        for side in (-1, 1):
            self.fill([(0.9, side * y, z) for y, z in _rectangle(0.8, SIDE + 0.16, WAIST, 1.08)], RUBBER)
        back, roof_back, roof_front, front = self.random.choice(CABINS)
        roof = self.random.uniform(1.42, 1.56)
        outline = [(back, SIDE, WAIST), (roof_back, ROOF_SIDE, roof), (roof_front, ROOF_SIDE, roof)]
        for face in self.solid([*outline, (front, SIDE, WAIST)]):
            if min(z for _, _, z in face) < roof:
                centre = np.mean(face, axis=0)
                self.fill([centre + 0.84 * (corner - centre) for corner in face], GLASS)
        if self.side_is_seen:
            pillar = self.camera.project(
                [(-0.3, self.near * SIDE, WAIST), (-0.3, self.near * ROOF_SIDE, roof)]
            )
            self.canvas.line(pillar, self.paint, 0.08 * self.camera.zoom)

    def end(self, sign: float) -> None:
        if abs(self.camera.position[0]) <= END:
            return

        def panel(left: float, right: float, low: float, high: float, colour: Colour) -> None:
            self.fill([(sign * END, y, z) for y, z in _rectangle(left, right, low, high)], colour)

        panel(-0.8, 0.8, 0.32, 0.42, RUBBER)
        for side in (-1, 1):
            low, colour = (0.58, LAMP) if sign > 0 else (0.68, BRAKE)
            panel(side * 0.46, side * 0.84, low - 0.02, low + 0.16, RUBBER)
            panel(side * 0.48, side * 0.82, low, low + 0.14, colour)
        if sign > 0:
            panel(-0.4, 0.4, 0.52, 0.72, RUBBER)
            for z in (0.56, 0.61, 0.66):
                panel(-0.37, 0.37, z, z + 0.015, METAL)
            panel(-0.25, 0.25, 0.36, 0.47, WHITE)
        else:
            panel(-0.26, 0.26, 0.54, 0.67, (248, 214, 80))

    def doors(self) -> None:
        seam = mix(self.paint, BLACK, 0.35)
        for x in (-1.1, -0.3, 0.9):
            self.fill(self.on_side(_rectangle(x, x + 0.015, SILL, WAIST)), seam)
        for x in (-0.98, -0.18):
            self.fill(self.on_side(_rectangle(x, x + 0.18, 0.8, 0.84)), seam)
        self.fill(self.on_side(_rectangle(-END + 0.1, END - 0.1, SILL, 0.31)), seam)
        self.fill(self.on_side([(END, 0.6), (END, 0.73), (1.72, 0.78), (1.8, 0.64)]), LAMP)
        self.fill(self.on_side(_rectangle(-END, -1.86, 0.68, 0.82)), BRAKE)

    def scratch(self, count: int) -> None:
        uniform = self.random.uniform
        x, z = uniform(-0.4, 0.3), uniform(0.54, 0.66)
        for radius in (0.3, 0.2, 0.1)[: count // 2]:
            dent = [around((0, 0), radius * uniform(0.7, 1), degrees) for degrees in range(0, 360, 36)]
            self.fill(self.on_side([(x + 1.5 * a, z + b) for a, b in dent]), BLACK, opacity=55)
        for _ in range(count):
            start, level, slope = x - uniform(0.1, 0.5), z + uniform(-0.14, 0.14), uniform(-0.03, 0.03)
            path = [(start + 0.12 * step, level + slope * step + uniform(-0.02, 0.02)) for step in range(6)]
            self.canvas.line(self.camera.project(self.on_side(path)), self.random.choice([WHITE, RUBBER]), 2)

    def wheels(self, side: float) -> None:
        def disc(x: float, y: float, radius: float) -> list[Corner]:
            return [(along, side * y, up) for along, up in _ring((x, 0.35), radius)]

        outward = side == self.near and self.side_is_seen
        for x in (-1.32, 1.35):
            for y in [SIDE] if outward else np.linspace(SIDE - 0.24, SIDE - 0.02, 30):
                self.fill(disc(x, y, 0.36), RUBBER)
            if outward:
                self.fill(disc(x, SIDE, 0.22), METAL)
                self.fill(disc(x, SIDE, 0.06), GLASS)


def _normal(face: Sequence[Corner]) -> np.ndarray:
    normal = np.cross(np.subtract(face[1], face[0]), np.subtract(face[2], face[0]))
    return normal / np.linalg.norm(normal)


def _ring(centre: Point, radius: float) -> list[Point]:
    return [around(centre, radius, degrees) for degrees in range(0, 360, 12)]


def _rectangle(left: float, right: float, low: float, high: float) -> list[Point]:
    return [(left, low), (right, low), (right, high), (left, high)]
