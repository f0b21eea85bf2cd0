cimport cython
from vqimage.remap.diffusion_kernel cimport Rows

@cython.final
cdef class Window:
    cdef int width, line, start, end, row_start, slid, groups, depth, neighbours
    cdef bint repeats
    cdef int[6] group_of
    cdef float[4] origin
    cdef float[3] light_steps, color_steps
    cdef float sketch_scale, sketch_per_bit
    cdef unsigned int[::1] shades
    cdef unsigned int[::1] sketches, wanted
    cdef float[:, ::1] chosen_planes
    cdef int[:, ::1] keys, heads, earlier, offers
    cdef int[::1] repeat_heads, repeat_distances
    cdef int[:, ::1] offer_bits
    cdef long long[:, ::1] ranks
    cdef int[::1] runs, distances, distances_above
    cdef const int[:, ::1] nearby
    cdef unsigned char[::1] distance_symbols
    cdef int[31] distance_bits
    cdef int[256] run_bits

    cdef void offer(self, Rows rows, int start, int end) noexcept nogil
    cdef void fill(self, const unsigned char* chosen, int start, int end) noexcept nogil
    cdef void index(self, Rows rows, const unsigned char* chosen, int start, int end) noexcept nogil
    cdef void next_row(self) noexcept nogil
    cdef void _find_repeats(self, Rows rows) noexcept nogil
    cdef void _find_runs(self, Rows rows) noexcept nogil
    cdef void _sketch(self, const float* planes, Py_ssize_t stride) noexcept nogil
    cdef void _hash(self, const float* planes, Py_ssize_t stride) noexcept nogil
    cdef void _weigh_runs(self, int group) noexcept nogil
    cdef void _weigh_copies(self, int group, const int* distances) noexcept nogil
    cdef void _choose(self, int group) noexcept nogil
