cdef int gap(unsigned int first, unsigned int second) noexcept nogil
