cimport cython

@cython.final
cdef class BitWriter:
    cdef unsigned int[::1] words
    cdef long long written
    cdef unsigned long long pending

    cdef void put(self, unsigned long long value, unsigned int width) noexcept nogil
