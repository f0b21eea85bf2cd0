cimport cython
from vqimage.core.grid_kernel cimport Grid
from vqimage.color.space_kernel cimport Converter

@cython.final
cdef class DiffusionState:
    cdef const unsigned int[:, ::1] pixels
    cdef Py_ssize_t width, height, y
    cdef const short[:, ::1] held
    cdef const unsigned int[:, ::1] shown
    cdef const unsigned int[::1] entry_colors
    cdef float[:, ::1] shown_colors
    cdef bint holds, shows
    cdef Converter converter
    cdef Grid any_grid, opaque_grid
    cdef const unsigned char[::1] opaque_entries
    cdef const float[:, ::1] entries
    cdef const unsigned int[::1] flat_colors
    cdef const unsigned char[::1] flat_entries, may_be_flat
    cdef int transparent_entry
    cdef const float[:, :, ::1] shares
    cdef float[4] error_limits
    cdef float[:, ::1] colors, targets, residuals
    cdef float[:, :, ::1] errors
    cdef int[::1] forced
    cdef unsigned char[::1] idle
    cdef unsigned int[::1] memo
    cdef float memo_scale

    cdef void begin(self, Py_ssize_t y) noexcept nogil
    cdef int nearest(self, Py_ssize_t x, const double* point) noexcept nogil
    cdef int about_nearest(self, Py_ssize_t x, float one, float two, float three, float four) noexcept nogil
    cdef void settle(self, const unsigned char* chosen) noexcept nogil
    cdef void spread(self, int direction) noexcept nogil
    cdef void _begin_block(self, Py_ssize_t block) noexcept nogil
    cdef void _find_forced(self) noexcept nogil
    cdef int _flat_entry(self, unsigned int color) noexcept nogil
