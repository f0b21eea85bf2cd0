cimport cython
from vqimage.formats.gif.lzw_sizes cimport CODES, SLOTS

@cython.final
cdef class Dictionary:
    cdef unsigned short[::1] codes
    cdef Py_ssize_t written, bits
    cdef int roots, size, width, index_bits, open, clears
    cdef unsigned char[CODES] first_entry, last_entry
    cdef short[CODES] parent
    cdef unsigned int[SLOTS] slots

    cdef int child(self, int code, int entry) noexcept nogil
    cdef void spell(self, int code, unsigned char* end, Py_ssize_t count) noexcept nogil
    cdef void begin(self, int entry) noexcept nogil
    cdef void append(self, int entry) noexcept nogil
    cdef void clear(self) noexcept nogil
    cdef unsigned int _slot(self, unsigned int key) noexcept nogil
    cdef void _write(self, int code) noexcept nogil
    cdef void _empty(self) noexcept nogil
