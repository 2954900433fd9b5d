#include "transfer/fresh_block.h"

#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#include "transfer/prefault.h"

/* A batch has a huge page for each thread. */
enum { TELLING_BYTES = 4 * MIB, BATCH_BYTES = 32 * MIB };

/* What glibc puts before a block. */
struct malloc_header {
    size_t offset_in_mapping, size_and_flags;
};

enum { IS_MMAPPED = 2 };

/* With its header; 0 unless the block has a mapping of its own. */
static int64_t mapped_bytes(const char *start) {
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    if ((uintptr_t)start % page_size != sizeof(struct malloc_header))
        return 0;
    const struct malloc_header *header = (const struct malloc_header *)start - 1;
    bool is_mapped =
        header->offset_in_mapping == 0 && header->size_and_flags % page_size == IS_MMAPPED;
    return is_mapped ? (int64_t)(header->size_and_flags - IS_MMAPPED) : 0;
}

static void fetch_pages(void *prefault) {
    while (prefault_some(prefault, INT_MAX)) {
    }
}

void fresh_block_fill(struct fresh_block *block, char *to, int64_t bytes, struct thread_pool pool) {
    if ((uintptr_t)to != (uintptr_t)block->start + (uintptr_t)block->filled)
        *block = (struct fresh_block){to, .fetched = TELLING_BYTES};
    block->filled += bytes;
    if (block->filled <= block->fetched || block->filled == bytes)
        return;
    char *mapping = block->start - sizeof(struct malloc_header);
    int64_t size = mapped_bytes(block->start);
    if (size < BATCH_BYTES)
        return;
    /* All of the mapping, since realloc's mremap would refuse it if it were split. */
    if (block->fetched == TELLING_BYTES)
        madvise(mapping, (size_t)size, MADV_HUGEPAGE);
    int64_t first = block->filled - bytes;
    int64_t length = smaller(BATCH_BYTES, size - first);
    block->fetched = first + BATCH_BYTES;
    struct prefault prefault = {0};
    prefault_begin(&prefault,
                   &(struct region){mapping + first, length, length, 1, .element_size = 1});
    pool.run(pool.size, fetch_pages, &prefault, 0);
}
