# The sizes of the search kernels' arrays, which C needs to know when it compiles them.

cdef enum:
    SCAN_LANES = 32  # Points that a scan measures side by side.
    SIFT_LANES = 32  # Least bounds that the top k keeps side by side.
    GRID_AXES = 4
    GRID_BLOCK = 4  # Cells along each side of a block.
    GRID_BATCH = 64
