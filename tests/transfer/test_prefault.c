#include <sys/mman.h>
#include <unistd.h>

#include "support/testing.h"
#include "transfer/prefault.h"

enum { BYTES = 24 * MIB, ROWS = 1000, COLUMNS = 11000, OFFSET = 5 * MIB + 24 };

static void only_a_fresh_regions_own_pages_are_fetched(void **state) {
    (void)state;
    char *memory = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, BYTES, MADV_NOHUGEPAGE);
    if (madvise(memory, 1, MADV_POPULATE_WRITE) != 0)
        skip();
    struct region region = {memory + OFFSET, ROWS, ROWS, COLUMNS, .element_size = 1};
    char *last = region.data + (size_t)ROWS * COLUMNS - 1;
    region.data[9] = 42;

    struct prefault prefault = {0};
    prefault_begin(&prefault, &region);
    while (prefault_some(&prefault, 1)) {
    }
    prefault_end(&prefault);
    assert_true(is_resident(region.data + MIB) && is_resident(last));
    assert_false(is_resident(region.data - 64 * KIB) || is_resident(last + 64 * KIB));
    assert_int_equal(region.data[9], 42);

    prefault_begin(&prefault, &region);
    assert_false(prefault_some(&prefault, 1));
    munmap(memory, BYTES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_fresh_regions_own_pages_are_fetched)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
