# The sizes of the learners' fixed arrays, which C needs to know when it compiles them.

cdef enum:
    SLABS = 32  # A cluster is cut between two of this many slabs along its axis. A power of two.
    LAST_SLAB = SLABS - 1
    LANES = 4  # Partial sums that are kept side by side.
