import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vqimage.core.distinct import numbered


@given(st.sampled_from([1, 300, 2048, 9000, 40_000]), st.sampled_from([np.uint32, np.uint64]), st.integers(1, 3))
def test_values_are_numbered_in_order_of_appearance_however_many_there_are(most, dtype, run):
    keys = np.random.default_rng(most).integers(0, most, 2 * most).astype(dtype).repeat(run)
    codes, (firsts, counts) = numbered(keys)
    assert np.array_equal(firsts, np.sort(np.unique(keys, return_index=True)[1]))
    assert np.array_equal(keys[firsts][codes], keys)
    assert np.array_equal(counts, np.bincount(codes))
