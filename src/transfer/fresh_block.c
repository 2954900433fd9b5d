#include "transfer/fresh_block.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "transfer/prefault.h"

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

static void fetch_pages(void *prefault) {
    while (prefault_some(prefault, INT_MAX)) {
    }
}

void fetch_fresh_block(char *start, int64_t filled_bytes, int64_t most_bytes,
                       struct thread_pool pool) {
    uintptr_t page = (uintptr_t)start & -(uintptr_t)sysconf(_SC_PAGESIZE);
    int64_t header = (int64_t)((uintptr_t)start - page);
    if (most_bytes < SMALLEST_MATRIX || header > MALLOC_HEADER ||
        is_resident(start + filled_bytes + 4 * MIB))
        return;
    int64_t bytes = (int64_t)anonymous_bytes_at(page);
    if (bytes < SMALLEST_MATRIX || bytes > MOST_MATRICES * most_bytes)
        return;
    /* All of the mapping, since mremap would refuse it if it were split. */
    madvise((void *)page, (size_t)bytes, MADV_HUGEPAGE);
    int64_t length = smaller(most_bytes, bytes - header);
    struct prefault prefault = {0};
    prefault_begin(&prefault, &(struct region){start, length, length, 1, .element_size = 1});
    pool.run(pool.size, fetch_pages, &prefault, 0);
}
