cimport cython
from vqimage.core.search_sizes cimport GRID_AXES

@cython.final
cdef class Grid:
    cdef double[:, ::1] entries
    cdef int[::1] cell_lists, block_lists, pool
    cdef double[GRID_AXES] origin
    cdef int[GRID_AXES] cells_along
    cdef double cell_width, cells_per_unit, squared_distance
    cdef int pool_used

    cdef int nearest(self, const double* point) noexcept nogil
    cdef inline int _nearest_among(self, int first, const double* point) noexcept nogil
    cdef inline int _candidates(self, const double* point) noexcept nogil
    cdef int _fill_cell(self, const int* place) noexcept nogil
    cdef int _narrow(self, int parent, const int* place, int cells_wide) noexcept nogil
