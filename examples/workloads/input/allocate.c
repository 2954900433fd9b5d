#include "allocate.h"

#include "messages.h"

#include <unistd.h>

bool fits_in_memory(double bytes) {
    return bytes <= (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

static void *granted(void *memory) {
    if (!memory)
        FAIL(NULL, 0, "out of memory");
    return memory;
}

void *allocate_zeros(int64_t count, size_t size) {
    return granted(calloc(count, size));
}

void *resize(void *array, int64_t count, size_t size) {
    return granted(realloc(array, count * size));
}

void *reserve(void *array, int64_t *capacity, int64_t count, size_t size) {
    if (count <= *capacity)
        return array;
    *capacity = count + count / 2;
    return resize(array, *capacity, size);
}
