#include "transfer/spread.h"

#include <string.h>

#include "base/clock.h"
#include "base/team.h"
#include "transfer/fresh_block.h"

enum { PAGE = 4096, LONG_AT_ANY_STEP = 1 << 16, SHORTEST_PART = 512 };

/* Threads are slower than one when the cores are taken, or the data is in cache. So each caller
 * keeps an account of the time gained, and rests after a real loss: for long, since OpenBLAS's
 * threads go on spinning for 100 ms. No result depends on this clock. */
enum { MOST_CREDIT = 50000000, MOST_DEBT = 3000000, REST_NANOSECONDS = 2000000000 };

static _Thread_local int64_t credit_nanoseconds, rests_until;

struct copy_part {
    _Alignas(64) struct vector_copy copy;
    int64_t nanoseconds;
};

static uintptr_t end_of(const char *start, int64_t step, const struct vector_copy *copy) {
    return (uintptr_t)start + (uintptr_t)(((copy->length - 1) * step + 1) * copy->element_size);
}

bool is_worth_spreading(const struct vector_copy *copy) {
    int64_t step = larger(copy->to_step, copy->from_step);
    if (copy->length < SHORTEST_SPREAD || copy->to_step < 1 || copy->from_step < 1 || step == 1)
        return false;
    bool overlaps = (uintptr_t)copy->to < end_of(copy->from, copy->from_step, copy) &&
                    (uintptr_t)copy->from < end_of(copy->to, copy->to_step, copy);
    return !overlaps && (step * copy->element_size >= PAGE || copy->length >= LONG_AT_ANY_STEP) &&
           nanoseconds_now() >= rests_until;
}

/* Inlined with a constant size, the memcpy is one move. */
static inline void copy_elements(struct vector_copy copy, int64_t size) {
    for (int64_t i = 0; i < copy.length; i++)
        memcpy(copy.to + i * copy.to_step * size, copy.from + i * copy.from_step * size,
               (size_t)size);
}

static void run_part(void *argument) {
    struct copy_part *part = argument;
    int64_t start = nanoseconds_now();
    if (part->copy.element_size == 4)
        copy_elements(part->copy, 4);
    else if (part->copy.element_size == 8)
        copy_elements(part->copy, 8);
    else
        copy_elements(part->copy, 16);
    part->nanoseconds = nanoseconds_now() - start;
}

static void keep_account(const struct copy_part *parts, int count, int64_t start) {
    int64_t end = nanoseconds_now();
    int64_t quickest = INT64_MAX;
    for (int i = 0; i < count; i++)
        quickest = smaller(quickest, parts[i].nanoseconds);
    credit_nanoseconds =
        smaller(credit_nanoseconds + count * quickest - (end - start), MOST_CREDIT);
    if (credit_nanoseconds < -MOST_DEBT) {
        rests_until = end + REST_NANOSECONDS;
        credit_nanoseconds = 0;
    }
}

/* A thread gets the same rows of each column, so the next column finds their lines in its cache. */
void spread_copy(const struct vector_copy *copy, struct thread_pool pool) {
    static _Thread_local struct fresh_block target;
    pool = (struct thread_pool){pool.run ? pool.run : team_run, (int)smaller(pool.size, MAX_TEAM)};
    if (copy->to_step == 1)
        fresh_block_fill(&target, copy->to, copy->length * copy->element_size, pool);

    struct copy_part parts[MAX_TEAM];
    int count = (int)smaller(pool.size, copy->length / SHORTEST_PART);
    for (int i = 0; i < count; i++) {
        int64_t first = copy->length * i / count;
        parts[i].copy = *copy;
        parts[i].copy.to += first * copy->to_step * copy->element_size;
        parts[i].copy.from += first * copy->from_step * copy->element_size;
        parts[i].copy.length = copy->length * (i + 1) / count - first;
    }
    int64_t start = nanoseconds_now();
    pool.run(count, run_part, parts, sizeof *parts);
    keep_account(parts, count, start);
}
