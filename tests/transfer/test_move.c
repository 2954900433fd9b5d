/* Whole matrices to the host back end and back. */
#include <stdlib.h>
#include <string.h>

#include "support/testing.h"
#include "transfer/move.h"

static bool belongs(const struct region *region, int64_t row, int64_t column) {
    if (row >= region->rows)
        return false;
    if (region->part == PART_UPPER)
        return region->rows - row >= region->columns - column;
    return region->part == PART_ALL || row >= column;
}

/* An element is one byte, which is never zero. */
static void round_trip(struct link *link, struct region region, size_t offset) {
    size_t bytes = (size_t)(region.ld * region.columns);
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
        for (int64_t row = 0; row < region.ld; row++) {
            int64_t at = row + column * region.ld;
            int expected = belongs(&region, row, column) ? given[offset + at] : 0;
            wrong += on_device[at] != expected || region.data[at] != expected;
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
    for (enum part part = PART_ALL; part <= PART_UPPER; part++) {
        for (int64_t order = 1; order < 900; order += 37)
            round_trip(link,
                       (struct region){NULL, order + order % 3, order, order, 1, .part = part},
                       (size_t)order % 64);
        int64_t rows = MAX_TRANSFER_ROWS + 300;
        round_trip(link, (struct region){NULL, rows + 1, rows, 270, 1, .part = part}, 16);
    }
    link_close(link);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_part_crosses_alone_at_any_alignment)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
