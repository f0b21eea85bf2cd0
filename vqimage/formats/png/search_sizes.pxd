# Sizes that the window and the beam share. They are C constants, so that loops over them unroll.

cdef enum:
    BIT = 64  # Costs are whole numbers, with this many to a bit.
    WINDOW_SIZE = 32768  # How far back deflate can copy from.
    RUNS_END = 2048  # Places below this stand for runs: eight for each entry.
    HASH_BITS = 14
    TENTATIVE_EVERY = 16  # The best path is pencilled in, so many pixels at a time...
    TENTATIVE_LAG = 8  # ...up to this far behind the beam.
    LANES = 8  # In a group.
    LITERAL = 48  # The lane that tries literals, after the last group.
    DEAD = 1 << 22  # The cost of a lane that cannot go on.
    NEVER = 1 << 30
