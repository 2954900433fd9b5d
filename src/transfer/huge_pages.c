#include "transfer/huge_pages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/util.h"

/* An SVD keeps three matrices in one block. */
enum { MALLOC_HEADER = 64, SMALLEST_MATRIX = 32 * MIB, MOST_MATRICES = 4 };

/* 0 unless a private anonymous mapping starts just there. */
static size_t anonymous_bytes_at(uintptr_t start) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return 0;
    size_t bytes = 0;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, maps) > 0;) {
        char *at = NULL;
        uintptr_t low = strtoul(line, &at, 16);
        if (low == start && strstr(at, " rw-p 00000000 00:00 0 "))
            bytes = strtoul(at + 1, NULL, 16) - low;
        if (low >= start)
            break;
    }
    free(line);
    fclose(maps);
    return bytes;
}

void prefer_huge_pages(const char *start, size_t matrix_bytes) {
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t page = (uintptr_t)start & -page_size;
    unsigned char resident = 1;
    /* malloc has touched the first page. */
    if (matrix_bytes < SMALLEST_MATRIX || (uintptr_t)start - page > MALLOC_HEADER ||
        mincore((void *)(page + page_size), 1, &resident) != 0 || resident & 1)
        return;
    size_t bytes = anonymous_bytes_at(page);
    if (bytes >= SMALLEST_MATRIX && bytes <= MOST_MATRICES * matrix_bytes)
        madvise((void *)page, bytes, MADV_HUGEPAGE);
}
