cdef float tile_error(const int* codes, const float* misses, const float* masks) noexcept nogil
