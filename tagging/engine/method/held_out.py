"""What each labelled photo was told by a fit that had not seen it."""

import io
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class HeldOut:
    """One entry per example, in the order in which they were given."""

    labels: np.ndarray
    best: np.ndarray
    probability: np.ndarray
    """Of the best tag."""
    label_probability: np.ndarray
    margin: np.ndarray
    abstain: np.ndarray
    measures: np.ndarray
    """Whether the photo stands for the stream, and so may count toward an accuracy."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def right(self) -> np.ndarray:
        return self.best == self.labels

    def measured(self) -> Self:
        return type(self)(**{name: values[self.measures] for name, values in vars(self).items()})

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, **vars(self))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            return cls(**arrays)
