"""How an error is shared among the pixels that follow."""

from typing import NamedTuple

import numpy as np

from vqimage.core.arrays import Floats


class Diffusion(NamedTuple):
    """The shares of an error that go ahead, below-behind, below, below-ahead, and two rows down."""

    light: tuple[float, float, float, float, float]
    color: tuple[float, float, float, float, float]

    @property
    def shares(self) -> Floats:
        """As `DiffusionState` takes them. Transparency diffuses as lightness does."""
        shares = np.zeros((3, 5, 4))
        for channel, (ahead, *below) in enumerate([self.color, self.light] * 2):
            shares[0, 3, channel], shares[1, 1:4, channel], shares[2, 2, channel] = ahead, below[:3], below[3]
        return shares
