cimport cython

@cython.final
cdef class Metric:
    cdef double[:, :, ::1] matrices, transposes, gradients
    cdef double[::1] mean_squares, lengths, projected_gap
    cdef Py_ssize_t rank, features
    cdef bint diagonal
    cdef double sparsity

    cdef void project(self, Py_ssize_t matrix, const double* vector, double* projected) noexcept nogil
    cdef void pull(self, Py_ssize_t matrix, const double* gap, double slope, double* direction) noexcept nogil
    cdef void descend(self, double rate, Py_ssize_t rows) noexcept nogil
    cdef void _add_penalty(self, Py_ssize_t matrix, double weight) noexcept nogil
    cdef void _normalize(self, Py_ssize_t matrix) noexcept nogil

cdef void add_multiple(double* total, double factor, const double* values, Py_ssize_t count) noexcept nogil
cdef double squared_length(const double* values, Py_ssize_t count) noexcept nogil
