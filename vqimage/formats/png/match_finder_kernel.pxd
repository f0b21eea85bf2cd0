cimport cython
from vqimage.remap.diffusion_kernel cimport DiffusionState
from vqimage.formats.png.search_sizes cimport GROUPS

@cython.final
cdef class MatchFinder:
    cdef int width, line, start, end, row_start, slid, groups, depth, neighbours, spacing_bits, spots
    cdef bint repeats
    cdef int[GROUPS] group_of
    cdef float[4] origin
    cdef float[3] light_steps, color_steps
    cdef float coarse_scale, difference_per_bit
    cdef unsigned int[::1] fine_colors
    cdef unsigned int[::1] coarse_colors, wanted
    cdef float[:, ::1] chosen_planes
    cdef int[:, ::1] keys, head, prev, candidates
    cdef int[::1] repeat_heads, repeat_distances
    cdef int[:, ::1] candidate_bits
    cdef long long[:, ::1] ranks
    cdef int[::1] runs, distances, distances_above
    cdef const int[:, ::1] nearby
    cdef unsigned char[::1] distance_symbols
    cdef int[31] distance_bits
    cdef int[256] run_bits

    cdef void find(self, DiffusionState state, int start, int end) noexcept nogil
    cdef void fill(self, const unsigned char* chosen, int start, int end) noexcept nogil
    cdef void index(self, DiffusionState state, const unsigned char* chosen, int start, int end) noexcept nogil
    cdef void next_row(self) noexcept nogil
    cdef void _find_repeats(self, DiffusionState state) noexcept nogil
    cdef void _find_runs(self, DiffusionState state) noexcept nogil
    cdef void _pack_targets(self, const float* planes, Py_ssize_t stride) noexcept nogil
    cdef void _hash(self, const float* planes, Py_ssize_t stride) noexcept nogil
    cdef void _weigh_runs(self, int group) noexcept nogil
    cdef void _weigh_matches(self, int group, const int* distances) noexcept nogil
    cdef void _choose(self, int group) noexcept nogil
