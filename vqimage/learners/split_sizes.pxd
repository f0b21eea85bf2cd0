cdef enum:
    SLABS = 32  # A cluster is cut between two of this many slabs along its axis. A power of two.
    LAST_SLAB = SLABS - 1
