# They are C constants, so that loops over pixels vectorise.

cdef enum:
    # In place of an entry: the pixel shows a colour of another palette, or it must be drawn again.
    FREE = -1
    STALE = -2

    # The bits of a pixel's history.
    CHANGED_NOW = 1
    CHANGED_LAST = 2
    SETTLED = 4  # It has changed, and then stays for a while.

    EVEN_GAP = 16  # In an even area, no neighbour differs by more than this, summed over the channels.
