#include <malloc.h>
#include <stdlib.h>
#include <time.h>

#include "base/team.h"
#include "support/testing.h"
#include "transfer/fresh_block.h"
#include "transfer/prefault.h"
#include "transfer/spread.h"

enum { COLUMN_BYTES = 64000, LENGTH = 4096, STEP = 512 };

static void fill(char *start, size_t bytes) {
    struct fresh_block block = {0};
    for (size_t at = 0; at + COLUMN_BYTES <= bytes; at += COLUMN_BYTES)
        fresh_block_fill(&block, start + at, COLUMN_BYTES, (struct thread_pool){team_run, 3});
}

static void pages_are_fetched_a_little_ahead_and_only_in_the_block(void **state) {
    (void)state;
    size_t mapped_before = mallinfo2().hblkhd;
    char *neighbour = malloc(100 * MIB);
    char *block = malloc(80 * MIB);
    if (mallinfo2().hblkhd > mapped_before) {
        fill(block, 3 * MIB);
        assert_false(is_resident(block + 10 * MIB));
        fill(block, 5 * MIB);
        assert_true(is_resident(block + 30 * MIB));
        assert_false(is_resident(block + 40 * MIB));
        fill(block, 80 * MIB);
        assert_true(is_resident(block + 79 * MIB));
        assert_false(is_resident(neighbour + 3 * MIB));
    }
    bool was_glibcs = mallinfo2().hblkhd > mapped_before;
    free(block);
    free(neighbour);
    if (!was_glibcs)
        skip();
}

static int run_late(int count, void (*run)(void *), void *argument, int stride) {
    nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    return team_run(count, run, argument, stride);
}

static void spreading_rests_after_a_loss(void **state) {
    (void)state;
    static double from[(size_t)LENGTH * STEP];
    static double to[LENGTH];
    from[(size_t)(LENGTH - 1) * STEP] = 7;
    struct vector_copy copy = {(char *)to, (char *)from, LENGTH, 1, STEP, sizeof *to};
    assert_true(is_worth_spreading(&copy));
    spread_copy(&copy, (struct thread_pool){run_late, 3});
    assert_true(to[LENGTH - 1] == 7);
    assert_false(is_worth_spreading(&copy));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_are_fetched_a_little_ahead_and_only_in_the_block),
        cmocka_unit_test(spreading_rests_after_a_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
