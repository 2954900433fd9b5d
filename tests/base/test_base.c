#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cores.h"
#include "base/options.h"
#include "base/text.h"
#include "support/problem.h"
#include "support/testing.h"

static void sizes_take_units_and_fractions(void **state) {
    (void)state;
    const struct {
        const char *text;
        size_t bytes; /* 0 if it is to be refused */
    } cases[] = {{"512M", 512 * MIB},
                 {"8g", 8192 * MIB},
                 {"1.5GiB", 1536 * MIB},
                 {"64KB", 64 * KIB},
                 {"5000", 5000},
                 {"1T", MIB * MIB},
                 {"0", 0},
                 {"-1G", 0},
                 {"G", 0},
                 {"8X", 0},
                 {"8GG", 0},
                 {"1,5G", 0},
                 {"99999999999T", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct options options;
        setenv("HOIST_MEMORY_LIMIT", cases[i].text, 1);
        hoist_status status = options_from_environment(&options);
        assert_int_equal(status == HOIST_OK ? options.memory_limit : 0, cases[i].bytes);
    }
    unsetenv("HOIST_MEMORY_LIMIT");
    assert_int_equal(last_error()->status, HOIST_BAD_ARGUMENT);
    assert_string_equal(last_error()->file, "src/base/options.c");
}

static bool contains(const struct region *region, const char *address) {
    int64_t at = address - region->data;
    return at >= 0 && at % region->ld < region->rows && at / region->ld < region->columns;
}

static void overlap_is_exact_for_blocks_of_one_array(void **state) {
    (void)state;
    static char array[256];
    uint64_t random = 1;
    for (int round = 0; round < 20000; round++) {
        struct region blocks[2];
        for (int i = 0; i < 2; i++)
            blocks[i] = (struct region){.data = array + random_between(&random, 0, 100),
                                        .ld = i && round % 2 ? 9 : 12,
                                        .rows = random_between(&random, 1, 9),
                                        .columns = random_between(&random, 1, 6),
                                        .element_size = 1};
        bool shared = false;
        for (size_t at = 0; at < sizeof array; at++)
            shared |= contains(&blocks[0], array + at) && contains(&blocks[1], array + at);
        if (shared || blocks[0].ld == blocks[1].ld)
            assert_int_equal(regions_overlap(&blocks[0], &blocks[1]), shared);
    }
}

static void write_file(const char *path, const char *content) {
    int file = creat(path, 0666);
    assert_int_equal(dprintf(file, "%s", content), strlen(content));
    close(file);
}

static void the_tightest_cgroup_quota_counts(void **state) {
    (void)state;
    const char *folders[] = {"cgroup", "cgroup/job", "cgroup/job/step", "cgroup/cpu"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        mkdir(folders[i], 0777);
    write_file("cgroup/job/cpu.max", "350000 100000\n");
    write_file("cgroup/job/step/cpu.max", "max 100000\n");
    write_file("cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    write_file("cgroup/cpu/cpu.cfs_period_us", "100000\n");

    write_file("cgroup/membership", "0::/job/step\n");
    assert_int_equal(cgroup_cores("cgroup/membership", "cgroup"), 3);
    write_file("cgroup/membership", "3:cpuset:/job\n0::/\n");
    assert_int_equal(cgroup_cores("cgroup/membership", "cgroup"), INT_MAX);
    write_file("cgroup/membership", "4:cpu,cpuacct:/not/visible\n");
    assert_int_equal(cgroup_cores("cgroup/membership", "cgroup"), 1);
}

static void text_is_escaped_and_never_overflows(void **state) {
    (void)state;
    char buffer[32];
    struct text text = TEXT_IN(buffer);
    text_add_json_string(&text, "a\"\\\n\xc3\xa9");
    assert_string_equal(buffer, "\"a\\u0022\\u005c\\u000a\xc3\xa9\"");
    text_add(&text, "%40s", "");
    text_add(&text, "more");
    assert_int_equal(text.length, sizeof buffer - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_take_units_and_fractions),
        cmocka_unit_test(overlap_is_exact_for_blocks_of_one_array),
        cmocka_unit_test(the_tightest_cgroup_quota_counts),
        cmocka_unit_test(text_is_escaped_and_never_overflows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
