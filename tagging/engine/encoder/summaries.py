"""What the vision graph keeps of one pass. After a change here, raise `cache.LAYOUT_VERSION`."""

from collections.abc import Sequence

import torch
from torch.nn.functional import normalize


class Summaries(torch.nn.Module):
    """From uint8 pixels (1, side, side, 3) to the blocks of an embedding (1, blocks, width).

    The second output is the patch tokens behind a9 (1, patches, width), which only detail mode reads.

    | Block | Is |
    |---|---|
    | p | The model's own pooled embedding, at unit length |
    | a6, a9 | The mean of the unit-length patch tokens, after half and after three quarters of the layers |
    | x9 | Their maximum, three quarters of the way through |
    | h9 | There too, the mean of the left columns minus that of the right, which pooling forgets |
    """

    def __init__(self, vision: torch.nn.Module, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__()
        self.vision = vision
        self.mean = 255 * torch.tensor(mean)
        self.std = 255 * torch.tensor(std)
        self.grid = vision.config.image_size // vision.config.patch_size

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        tokens = self.vision.embeddings(((pixels.float() - self.mean) / self.std).permute(0, 3, 1, 2))
        after = [tokens]
        for layer in self.vision.encoder.layers:
            after.append(layer(after[-1], None))
        pooled = self.vision.head(self.vision.post_layernorm(after[-1]))

        depth = len(self.vision.encoder.layers)
        middle = normalize(after[depth // 2], dim=-1)
        late = normalize(after[depth * 3 // 4], dim=-1)
        columns = late.unflatten(1, (self.grid, self.grid)).mean(1)
        flank = self.grid * 3 // 7
        sides = columns[:, :flank].mean(1) - columns[:, -flank:].mean(1)
        blocks = [normalize(pooled, dim=-1), middle.mean(1), late.mean(1), late.amax(1), sides]
        return torch.stack(blocks, dim=1), late
