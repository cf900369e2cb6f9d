"""Made-up pictures with the statistics of photos, so that no one's photos have to be shipped."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIDE = 448
SHAPES = 600


def made_up_pictures(count: int, seed: int) -> list[Image.Image]:
    random = np.random.default_rng(seed)
    return [_fallen_leaves(random) for _ in range(count)]


def _fallen_leaves(random: np.random.Generator) -> Image.Image:
    """Shapes of every size that hide one another, which gives a photo's edges, flat areas and texture."""
    palette = (random.uniform(0, 255, (8, 1)) + random.normal(0, random.uniform(5, 60), (8, 3))).clip(0, 255)
    picture = Image.new("RGB", (SIDE, SIDE), tuple(palette[0].astype(int)))
    draw = ImageDraw.Draw(picture)
    radii = np.sort(random.uniform(3, 14) * (1 + random.pareto(1.2, SHAPES)))[::-1].clip(max=SIDE)
    for radius in radii[: random.integers(20, SHAPES)]:
        centre, reach = random.uniform(0, SIDE, 2), radius * random.uniform(0.2, 1, 2)
        colour = (random.choice(palette) + random.normal(0, 15)).clip(0, 255)
        shape = draw.ellipse if random.random() < 0.5 else draw.rectangle
        shape([*(centre - reach), *(centre + reach)], fill=tuple(colour.astype(int)))
    blurred = np.asarray(picture.filter(ImageFilter.GaussianBlur(random.uniform(0, 2))))
    grain = random.normal(0, random.uniform(0, 8), (SIDE, SIDE, 1))
    return Image.fromarray((blurred + grain).clip(0, 255).astype(np.uint8))
