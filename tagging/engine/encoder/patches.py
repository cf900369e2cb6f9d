"""What detail mode adds to an embedding: a few patches that between them cover everything in the photo."""

import numpy as np
from PIL import Image

PER_ZOOM = 30


def quarters(image: Image.Image) -> list[Image.Image]:
    # Rounding outwards leaves at least one pixel of the tiniest photo.
    across, down = ([(0, (side + 1) // 2), (side // 2, side)] for side in image.size)
    return [image.crop((left, top, right, bottom)) for top, bottom in down for left, right in across]


def distinct_patches(tokens: np.ndarray) -> np.ndarray:
    """Unit patch tokens (n, width) as the means of PER_ZOOM clusters.

    Each seed is the patch that is least like the seeds before it, so a lone speck gets a cluster of its own.
    """
    to_seeds = [tokens @ tokens[np.argmax(tokens @ tokens.mean(axis=0))]]
    while len(to_seeds) < PER_ZOOM:
        to_seeds.append(tokens @ tokens[np.max(to_seeds, axis=0).argmin()])
    members = np.arange(PER_ZOOM)[:, None] == np.argmax(to_seeds, axis=0)
    return members @ tokens / np.maximum(members.sum(axis=1, keepdims=True), 1)
