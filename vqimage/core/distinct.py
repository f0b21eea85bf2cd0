"""Numbers the distinct values of an array."""

import numpy as np

from vqimage.core.arrays import Integers
from vqimage.core.distinct_kernel import Distinct, find_distinct


def numbered(keys: Integers) -> tuple[Integers, Distinct]:
    """The number of each key's value, and the values."""
    codes = np.empty(len(keys), np.intc)
    found = find_distinct(keys, codes, len(keys))
    assert found
    return codes, found
