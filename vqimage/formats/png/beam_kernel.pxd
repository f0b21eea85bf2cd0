cimport cython
from vqimage.remap.diffusion_kernel cimport Rows
from vqimage.formats.png.match_finder_kernel cimport Window

@cython.final
cdef class Beam:
    cdef float[56] carry_x, carry_y, carry_b, carry_a, drift_x, drift_y, drift_b
    cdef int[56] costs, places, ripe_at
    cdef unsigned int[56] first_shades, second_shades
    cdef float[4] target, ahead, origin
    cdef float[3] color
    cdef float weight, drift_weight, color_drift, drift_memory, outlier_weight, scale, unit, unit_weight, streak_weight, most_error
    cdef unsigned int mask, required
    cdef int leader, paid, copy_bits, least_literal_bits
    cdef int[6] victims
    cdef int[256] literal_bits
    cdef int[::1] starts, sources

    cdef void parse(self, Rows rows, Window window, const float* smoothness) noexcept nogil
    cdef void _settle(self, Window window, int end) noexcept nogil
    cdef inline void _aim(self, Rows rows, int x, float smoothness) noexcept nogil
    cdef inline void _branch(self, int lane) noexcept nogil
    cdef inline void _start(self, Window window, int lane, int x, int place, int bits) noexcept nogil
    cdef inline int _step(self, Window window, int x, int group) noexcept nogil
    cdef inline int _try_literal(self, Rows rows, Window window, int x) noexcept nogil
    cdef inline int _error(self, Py_ssize_t lane) noexcept nogil
