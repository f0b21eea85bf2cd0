# Sizes that the dictionary and the searches share. They are C constants, so that loops over them unroll.

cdef enum:
    WIDEST_CODE = 12
    CODES = 1 << WIDEST_CODE
    ENTRIES = 256
    SLOT_BITS = WIDEST_CODE + 2  # The dictionary's hash table is never more than a quarter full.
    SLOTS = 1 << SLOT_BITS

    LANES = 8  # So many strings are weighed at once.
    STARTS = 2 * LANES  # The most entries that a string may begin with.
    PLACES = ENTRIES * STARTS + 4 * CODES + LANES  # A list moves when it doubles, so a child takes up to four places.
    BEAM = 64  # The most strings that are lengthened together...
    CANDIDATES = 8 * BEAM  # ...and the most children of theirs.
