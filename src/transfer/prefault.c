#include "transfer/prefault.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

/* Linux 5.14 has it; older kernels refuse it, and their pages come on first use. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* A huge page, so that each has one thread. */
enum { PIECE = 2 * MIB };

bool is_resident(const void *address) {
    unsigned char state = 0;
    uintptr_t page = (uintptr_t)address & -(uintptr_t)sysconf(_SC_PAGESIZE);
    return mincore((void *)page, 1, &state) != 0 || state & 1;
}

void prefault_begin(struct prefault *prefault, const struct region *region) {
    uintptr_t page_mask = -(uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t start = (uintptr_t)region->data;
    uintptr_t bytes = (uintptr_t)region_addresses(region).count;
    if (bytes < 4 * (uintptr_t)PIECE || region->ld >= 2 * region->rows ||
        is_resident(region->data + bytes / 2))
        return;
    prefault->start = start & page_mask;
    prefault->next = start & -(uintptr_t)PIECE;
    prefault->end = start + bytes;
}

bool prefault_some(struct prefault *prefault, int most_threads) {
    if (prefault->next >= prefault->end || prefault->threads_at_work >= most_threads)
        return false;
    prefault->threads_at_work++;
    int64_t end = (int64_t)prefault->end;
    int64_t piece = end ? (int64_t)atomic_fetch_add(&prefault->next, PIECE) : 0;
    if (piece < end) {
        int64_t first = larger(piece, (int64_t)prefault->start);
        madvise((void *)first, (size_t)(smaller(piece + PIECE, end) - first), MADV_POPULATE_WRITE);
    }
    prefault->threads_at_work--;
    return true;
}

void prefault_end(struct prefault *prefault) {
    prefault->end = 0;
    while (prefault->threads_at_work > 0)
        sched_yield();
}
