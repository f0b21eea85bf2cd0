cimport cython
from vqimage.formats.png.search_sizes cimport (
    DISTANCE_SYMBOLS, FIRST_LENGTH_VALUE, LONGEST_MATCH, RING, RING_GROUP_BITS
)

ctypedef struct Step:
    int cost, parent
    unsigned short value, distance

@cython.final
cdef class _Path:
    cdef const int[:, ::1] repeats
    cdef const unsigned int[:, ::1] lengths, distances
    cdef int next_repeat, count, frontier, frontier_cost, open_count
    cdef Step[RING] ahead
    cdef bint[RING >> RING_GROUP_BITS] groups_reached
    cdef int[::1] parents
    cdef unsigned short[:, ::1] visited
    cdef int[DISTANCE_SYMBOLS + 1] open_ends, open_prices, open_distances
    cdef int[FIRST_LENGTH_VALUE + LONGEST_MATCH + 1] value_prices
    cdef const int* distance_prices

    cdef void set_prices(self, const int* prices) noexcept nogil
    cdef inline void visit(self, int position, int value) noexcept nogil
    cdef inline int keep(self, int position) noexcept nogil
    cdef inline void reach(self, int position, int cost, int parent, int value, int distance) noexcept nogil
    cdef inline int next_reached(self, int position) noexcept nogil
    cdef inline void _open(self, int position, int end, int distance) noexcept nogil
    cdef inline void _move(self, int source, int target) noexcept nogil
    cdef inline void _match(self, int position, int cost, int parent) noexcept nogil
