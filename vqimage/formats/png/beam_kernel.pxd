cimport cython
from vqimage.remap.diffusion_kernel cimport DiffusionState
from vqimage.formats.png.match_finder_kernel cimport MatchFinder
from vqimage.formats.png.search_sizes cimport ALL_LANES, GROUPS

@cython.final
cdef class Beam:
    cdef float[ALL_LANES] carry_x, carry_y, carry_b, carry_a, drift_x, drift_y, drift_b
    cdef int[ALL_LANES] costs, positions, earliest_ends
    cdef unsigned int[ALL_LANES] low_words, high_words
    cdef float[4] target, ahead, origin
    cdef float[3] color
    cdef float weight, drift_weight, color_drift, drift_memory, outlier_weight, scale, unit, unit_weight, streak_weight, grain_weight, color_grain, translucent_weight, most_error
    cdef unsigned int mask, required
    cdef int leader, paid, match_bits, least_literal_bits
    cdef int[GROUPS] victims
    cdef int[256] literal_bits
    cdef int[::1] starts, sources

    cdef void parse(self, DiffusionState state, MatchFinder finder, const float* weights) noexcept nogil
    cdef void _commit_tentatively(self, MatchFinder finder, int end) noexcept nogil
    cdef inline void _aim(self, DiffusionState state, int x, const float* weights) noexcept nogil
    cdef inline void _branch(self, int lane) noexcept nogil
    cdef inline void _start(self, MatchFinder finder, int lane, int x, int position, int bits) noexcept nogil
    cdef inline int _step(self, MatchFinder finder, int x, int group) noexcept nogil
    cdef inline int _try_literal(self, DiffusionState state, MatchFinder finder, int x) noexcept nogil
    cdef inline int _error(self, Py_ssize_t lane) noexcept nogil
