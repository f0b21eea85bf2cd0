cimport cython

@cython.final
cdef class Converter:
    cdef float[256] levels
    cdef float[3][4] first, second
    cdef bint cube_root
    cdef float clear

    cdef void convert(self, const unsigned int* pixels, Py_ssize_t count, float* planes, Py_ssize_t stride) noexcept nogil
    cdef void mix(self, float* planes, Py_ssize_t count, Py_ssize_t stride) noexcept nogil
