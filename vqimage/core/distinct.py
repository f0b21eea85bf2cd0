"""Numbers the distinct values of an array."""

import numpy as np

from vqimage.core.arrays import Integers
from vqimage.core.distinct_kernel import Distinct, find_distinct

MANY_KEYS, FEW_VALUES = 150_000, 30_000


def numbered(keys: Integers) -> tuple[Integers, Distinct]:
    """The number of each key's value, and the values."""
    codes = np.empty(len(keys), np.intc)
    # A table with room for every key would be slow to fill with few.
    few = len(keys) > MANY_KEYS and find_distinct(keys, codes, FEW_VALUES)
    found = few or find_distinct(keys, codes, len(keys))
    assert found
    return codes, found
