# Sizes that the kernels of LZ77 and deflate share. They are C constants, so that loops over them unroll.

cdef enum:
    BIT = 64  # Costs are whole numbers, with this many to a bit.
    WINDOW_SIZE = 32768
    SHORTEST_MATCH = 3
    LONGEST_MATCH = 258
    FIRST_LENGTH_VALUE = 256 - SHORTEST_MATCH  # A match's token holds this plus its length.
    LENGTH_SYMBOLS = 286
    DISTANCE_SYMBOLS = 30
    HASH_BITS = 14
    STRETCH = 16  # So many pixels are unfiltered at once, if they only copy the row above.
    TABLED_COUNTS = 1024  # For fewer of a symbol, its bits are looked up.

    RING = 512  # The optimal parse keeps the positions ahead in a ring that is longer than any match...
    RING_GROUP_BITS = 4  # ...and skips them a group at a time.

    RUN_POSITIONS = 8  # For each entry, so many positions stand for a run of it...
    RUNS_END = 256 * RUN_POSITIONS  # ...and the stream begins after them.

    TENTATIVE_EVERY = 16  # The best path is committed tentatively, so many pixels at a time...
    TENTATIVE_LAG = 8  # ...up to this far behind the beam.

    LANES = 8  # In a group.
    GROUPS = 6
    LITERAL = GROUPS * LANES  # The lane that tries literals.
    ALL_LANES = LITERAL + LANES
    LANE_BITS = 6
    LANE_MASK = (1 << LANE_BITS) - 1
    DEAD = 1 << 22  # The cost of a lane that cannot go on.
    NEVER = 1 << 30

    # The fields of a fine colour, which `PackedColors` fills.
    X_BITS = 16
    ENTRY_MASK = 0xFF
    OPAQUE = 0x100
    USABLE = 0x200
    B_SHIFT = 10
    B_BITS = 11
