/* Whole matrices to the host back end and back. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/pool.h"
#include "transfer/move.h"

/* Whether the byte at this place in a column crosses. */
static bool crosses(const struct region *region, int64_t byte, int64_t column) {
    int64_t row = byte / region->element_size;
    if (row >= region->rows || region->part == PART_ALL)
        return row < region->rows;
    int64_t depth = region->part == PART_LOWER ? row - column
                                               : (region->rows - row) - (region->columns - column);
    if (depth != 0 || region->diagonal == DIAGONAL_STORED)
        return depth >= 0;
    return region->diagonal == DIAGONAL_REAL && byte % 2 == 0;
}

/* An element is two bytes, neither of them zero. */
static void round_trip(struct link *link, struct region region, size_t offset) {
    int64_t stride = 2 * region.ld;
    size_t bytes = (size_t)(stride * region.columns);
    char *given = malloc(bytes + offset);
    char *returned = calloc(bytes + offset, 1);
    char *on_device = calloc(bytes, 1);
    for (size_t i = 0; i < bytes; i++)
        given[offset + i] = (char)(1 + i % 127);
    region.data = given + offset;
    assert_ok(link_move(link, TO_DEVICE, &region, (struct matrix){on_device, region.ld}));
    region.data = returned + offset;
    assert_ok(link_move(link, FROM_DEVICE, &region, (struct matrix){on_device, region.ld}));

    int64_t wrong = 0;
    for (int64_t column = 0; column < region.columns; column++) {
        for (int64_t byte = 0; byte < stride; byte++) {
            int64_t at = byte + column * stride;
            bool arrived = on_device[at] == given[offset + at] && region.data[at] == on_device[at];
            wrong += crosses(&region, byte, column) ? !arrived : on_device[at] || region.data[at];
        }
    }
    assert_int_equal(wrong, 0);
    free(given);
    free(returned);
    free(on_device);
}

static void each_part_crosses_alone_at_any_alignment(void **state) {
    (void)state;
    struct device *device = NULL;
    struct link *link = NULL;
    assert_ok(host_backend.open(0, &device));
    assert_ok(link_open(device, 0, USUAL_CHUNK_BYTES, &link));
    const struct region kinds[] = {{.part = PART_ALL},
                                   {.part = PART_LOWER},
                                   {.part = PART_UPPER},
                                   {.part = PART_LOWER, .diagonal = DIAGONAL_UNIT},
                                   {.part = PART_UPPER, .diagonal = DIAGONAL_UNIT},
                                   {.part = PART_LOWER, .diagonal = DIAGONAL_REAL},
                                   {.part = PART_UPPER, .diagonal = DIAGONAL_REAL}};
    for (const struct region *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        for (int64_t n = 1; n < 600; n += 37)
            round_trip(link, (struct region){NULL, n + n % 3, n, n, 2, kind->part, kind->diagonal},
                       (size_t)n % 64);
        int64_t rows = MAX_TRANSFER_ROWS + 300;
        round_trip(link, (struct region){NULL, rows + 1, rows, 260, 2, kind->part, kind->diagonal},
                   16);
    }
    link_close(link);
}

/* The small one has several slices, and no thread but the caller's to do them. */
static void a_small_move_does_not_wait_for_threads_that_were_borrowed(void **state) {
    (void)state;
    enum { LARGE = MIB, SMALL = 200 * KIB };
    static char given[LARGE];
    static char on_device[LARGE];
    struct device *device = NULL;
    struct link *link = NULL;
    assert_ok(host_backend.open(0, &device));
    assert_ok(link_open(device, MAX_COPIERS, USUAL_CHUNK_BYTES, &link));
    alarm(30);
    for (int round = 1; round <= 4; round++) {
        int64_t length = round % 2 ? LARGE : SMALL;
        memset(given, round, sizeof given);
        assert_ok(link_move_alone(link, TO_DEVICE,
                                  &(struct region){given, length, length, 1, .element_size = 1},
                                  (struct matrix){on_device, length},
                                  (struct thread_pool){run_on_new_threads, MAX_COPIERS + 1}));
        assert_memory_equal(given, on_device, length);
    }
    alarm(0);
    link_close(link);
}

static void the_arena_stays_within_the_devices_largest(void **state) {
    (void)state;
    struct device *device = NULL;
    struct link *link = NULL;
    assert_ok(host_backend.open(0, &device));
    device->info.largest_arena = MIB;
    assert_ok(link_open(device, 0, USUAL_CHUNK_BYTES, &link));
    for (int round = 0; round < 2; round++) {
        size_t limit = 0;
        assert_ok(link_arena_limit(link, &limit));
        assert_int_equal(limit, MIB);
        assert_ok(link_grow_arena(link, limit));
    }
    link_close(link);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_part_crosses_alone_at_any_alignment),
        cmocka_unit_test(a_small_move_does_not_wait_for_threads_that_were_borrowed),
        cmocka_unit_test(the_arena_stays_within_the_devices_largest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
