#include "transfer/spread.h"

#include <string.h>

#include "transfer/fresh_block.h"
#include "transfer/team.h"

enum { PAGE = 4096, LONG_AT_ANY_STEP = 1 << 16, SHORTEST_PART = 512, TELLING_COLUMNS = 4 };

static uintptr_t end_of(const char *start, int64_t step, const struct vector_copy *copy) {
    return (uintptr_t)start + (uintptr_t)(((copy->length - 1) * step + 1) * copy->element_size);
}

bool is_worth_spreading(const struct vector_copy *copy) {
    int64_t step = larger(copy->to_step, copy->from_step);
    if (copy->length < SHORTEST_SPREAD || copy->to_step < 1 || copy->from_step < 1 || step == 1)
        return false;
    bool overlaps = (uintptr_t)copy->to < end_of(copy->from, copy->from_step, copy) &&
                    (uintptr_t)copy->from < end_of(copy->to, copy->to_step, copy);
    return !overlaps && (step * copy->element_size >= PAGE || copy->length >= LONG_AT_ANY_STEP);
}

/* Inlined with a constant size, the memcpy is one move. */
static inline void copy_elements(struct vector_copy copy, int64_t size) {
    for (int64_t i = 0; i < copy.length; i++)
        memcpy(copy.to + i * copy.to_step * size, copy.from + i * copy.from_step * size,
               (size_t)size);
}

static void copy_part(void *argument) {
    const struct vector_copy *part = argument;
    if (part->element_size == 4)
        copy_elements(*part, 4);
    else if (part->element_size == 8)
        copy_elements(*part, 8);
    else
        copy_elements(*part, 16);
}

/* A few columns that follow each other show that a whole matrix is being copied. */
static void watch_for_matrix(const struct vector_copy *copy, struct thread_pool pool) {
    static _Thread_local char *start;
    static _Thread_local int64_t columns;
    int64_t column_bytes = copy->length * copy->element_size;
    if (copy->to_step != 1 ||
        (uintptr_t)copy->to != (uintptr_t)start + (uintptr_t)(columns * column_bytes)) {
        start = copy->to;
        columns = 0;
    }
    if (++columns == TELLING_COLUMNS)
        fetch_fresh_block(start, columns * column_bytes, copy->from_step * column_bytes, pool);
}

/* A thread gets the same rows of each column, so the next column finds their lines in its cache. */
void spread_copy(const struct vector_copy *copy, struct thread_pool pool) {
    pool = (struct thread_pool){pool.run ? pool.run : team_run, (int)smaller(pool.size, MAX_TEAM)};
    watch_for_matrix(copy, pool);
    struct vector_copy parts[MAX_TEAM];
    int count = (int)smaller(pool.size, copy->length / SHORTEST_PART);
    for (int i = 0; i < count; i++) {
        int64_t first = copy->length * i / count;
        parts[i] = *copy;
        parts[i].to += first * copy->to_step * copy->element_size;
        parts[i].from += first * copy->from_step * copy->element_size;
        parts[i].length = copy->length * (i + 1) / count - first;
    }
    pool.run(count, copy_part, parts, sizeof *parts);
}
