cdef enum:
    SIDE = 8
    AREA = SIDE * SIDE
    CHANNELS = 4
    SUM_PARTS = 4
