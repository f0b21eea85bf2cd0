cimport cython
from vqimage.formats.gif.dictionary_kernel cimport Dictionary
from vqimage.formats.gif.lzw_sizes cimport CODES, ENTRIES, PLACES

@cython.final
cdef class Branches:
    cdef Dictionary dictionary
    cdef float[ENTRIES][4] entry_points
    cdef int[CODES + ENTRIES] first
    cdef short[CODES + ENTRIES] count
    cdef int[PLACES] codes
    cdef float[4][PLACES] points
    cdef int used, known, clears

    cdef void update(self) noexcept nogil
    cdef void _add(self, int parent, int code) noexcept nogil
    cdef void _put(self, int place, int code) noexcept nogil
