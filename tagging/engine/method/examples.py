"""The labelled photos that a fit learns from."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Examples:
    """Oldest first."""

    embeddings: np.ndarray
    """(n, blocks, width), float16."""
    labels: np.ndarray
    """(n,) positions in the question's tags."""
    groups: np.ndarray
    """(n,) integers. Photos of one group never vouch for each other."""
    measures: np.ndarray
    """(n,) False for queue answers, which teach but do not measure."""

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(**{name: values[rows] for name, values in vars(self).items()})
