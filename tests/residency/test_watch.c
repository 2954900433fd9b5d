/* The proof that a matrix is unchanged, with no samples to help it. */
#include <linux/io_uring.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "residency/changes.h"
#include "support/problem.h"
#include "support/testing.h"
#include "transfer/watch.h"

static watch_id watching(const struct region *matrix) {
    watch_id watch = 0;
    assert_ok(watch_begin(matrix, &watch));
    assert_true(watch_confirm(watch, matrix));
    return watch;
}

static struct region columns_of(const struct subject *subject, int64_t first, int64_t end) {
    struct region whole = subject_region(subject);
    return region_block(&whole, (struct range){0, ROWS}, range_between(first, end));
}

static void every_change_is_noticed(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (const struct change *change = changes; change->name; change++) {
        for (int round = 0; round < 4; round++) {
            struct subject subject = subject_map(round % 2, seed++);
            struct region matrix = subject_region(&subject);
            watch_id watch = watching(&matrix);
            change->make(&subject);
            if (watch_confirm(watch, &matrix) || watch_is_on(watch))
                fail_msg("%s went unnoticed in round %d", change->name, round);
            subject_unmap(&subject);
        }
    }
}

static void so_it_is_by_the_scan_for_linux_before_6_9(void **state) {
    assert_true(personality(UNAME26) >= 0);
    every_change_is_noticed(state);
    personality(PER_LINUX);
}

static void reading_and_writing_beside_it_change_nothing(void **state) {
    (void)state;
    struct subject subject = subject_map(true, 1);
    struct region matrix = subject_region(&subject);
    watch_id watch = watching(&matrix);
    subject.data[-1] = subject.data[ELEMENTS] = 1;
    if (fork() == 0)
        _exit(++subject.data[ELEMENTS / 3] > 0);
    assert_int_equal(mprotect(subject.mapping, MIB, PROT_READ), 0);
    assert_true(watch_confirm(watch, &matrix));
    watch_end(watch);
    subject_unmap(&subject);
}

static void a_new_watch_does_not_hide_a_write_from_an_old_one(void **state) {
    (void)state;
    struct subject subject = subject_map(false, 1);
    struct region left = columns_of(&subject, 0, 500);
    struct region right = columns_of(&subject, 300, COLUMNS);
    watch_id old = watching(&left);
    subject.data[(ptrdiff_t)400 * ROWS]++;
    watch_id new = watching(&right);
    assert_false(watch_confirm(old, &left));

    /* Nor does the end of one free the pages of another. */
    watch_end(watching(&left));
    assert_true(watch_confirm(new, &right));
    subject.data[(ptrdiff_t)400 * ROWS]++;
    assert_false(watch_confirm(new, &right));
    subject_unmap(&subject);
}

static void a_part_is_judged_by_its_own_pages(void **state) {
    (void)state;
    struct subject subject = subject_map(false, 1);
    struct region whole = subject_region(&subject);
    struct region part = columns_of(&subject, 100, 200);
    watch_id watch = watching(&whole);
    subject.data[(ptrdiff_t)600 * ROWS]++;
    assert_true(watch_confirm(watch, &part));
    subject.data[(ptrdiff_t)100 * ROWS]++;
    assert_false(watch_confirm(watch, &part));
    subject_unmap(&subject);
}

static void one_watched_matrix_moved_onto_another(void **state) {
    (void)state;
    struct subject moved = subject_map(false, 1);
    struct subject replaced = subject_map(false, 2);
    struct region from = subject_region(&moved);
    struct region onto = columns_of(&replaced, 100, 200);
    struct region beside = columns_of(&replaced, 300, 400);
    watch_id watches[] = {watching(&from), watching(&onto), 0};
    /* This fails if watching has split the mapping. */
    assert_ptr_equal(
        mremap(moved.mapping, 8 * MIB, 8 * MIB, MREMAP_MAYMOVE | MREMAP_FIXED, replaced.mapping),
        replaced.mapping);
    watches[2] = watching(&beside);
    assert_false(watch_is_on(watches[1]));
    for (size_t i = 0; i < COUNT_OF(watches); i++)
        watch_end(watches[i]);
    subject_unmap(&replaced);
}

static void a_descriptor_that_the_program_has_reused_is_left_alone(void **state) {
    (void)state;
    struct subject subject = subject_map(false, 1);
    struct region matrix = subject_region(&subject);
    int null = memfd_create("decoy", 0);
    int first = memfd_create("the lowest free number", 0);
    close(first);
    watch_id watch = watching(&matrix);
    assert_int_equal(dup2(null, first), first);
    assert_false(watch_confirm(watch, &matrix));
    watch_end(watching(&matrix));
    assert_int_equal(close(first), 0);
    close(null);
    subject_unmap(&subject);
}

static void assert_refused(const struct region *matrix, const char *reason) {
    assert_int_not_equal(watch_begin(matrix, &(watch_id){0}), HOIST_OK);
    assert_non_null(strstr(last_error()->message, reason));
}

static void shared_and_file_backed_pages_are_refused(void **state) {
    (void)state;
    int file = memfd_create("matrix", 0);
    assert_int_equal(ftruncate(file, 4096), 0);
    const int kinds[] = {MAP_SHARED | MAP_ANONYMOUS, MAP_SHARED, MAP_PRIVATE};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct subject subject = subject_map(false, 1);
        struct region matrix = subject_region(&subject);
        char *page = subject.mapping + 3 * MIB;
        assert_ptr_equal(mmap(page, 4096, PROT_READ, kinds[i] | MAP_FIXED, file, 0), page);
        assert_refused(&matrix, "shared or file-backed");
        subject_unmap(&subject);
    }
    close(file);
}

static void pages_that_may_be_pinned_are_refused(void **state) {
    (void)state;
    struct subject subject = subject_map(false, 1);
    struct region matrix = subject_region(&subject);
    int ring = ring_pin(subject.mapping + MIB, 4096);
    if (ring < 0)
        skip();
    assert_refused(&matrix, "pinned");
    /* The mapping keeps the ring and its pins alive. */
    assert_true(mmap(NULL, 4096, PROT_READ, MAP_SHARED, ring, 0) != MAP_FAILED);
    close(ring);
    assert_refused(&matrix, "pinned");
    subject_unmap(&subject);
}

static void a_ring_without_buffers_does_no_harm(void **state) {
    (void)state;
    int ring = (int)syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0});
    if (ring < 0)
        skip();
    struct subject subject = subject_map(false, 1);
    struct region matrix = subject_region(&subject);
    watch_end(watching(&matrix));
    close(ring);
    subject_unmap(&subject);
}

static void a_matrix_is_set_free_once_its_rewriting_begins(void **state) {
    (void)state;
    struct subject subject = subject_map(true, 1);
    struct region matrix = subject_region(&subject);
    watch_id watch = watching(&matrix);
    memset(subject.data, 0, 8192);
    for (int waited = 0; waited < 5000 && watch_is_on(watch); waited++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    assert_false(watch_is_on(watch));
    subject_unmap(&subject);
}

static struct region random_region(uint64_t *random, char *array, int64_t ld) {
    struct region region = {array + 8 * random_between(random, 0, 2 * ld),
                            ld * random_between(random, 1, 2), random_between(random, 1, ld),
                            random_between(random, 1, 6), .element_size = 8};
    region.part = (enum part)random_between(random, PART_ALL, PART_UPPER);
    if (region.part != PART_ALL) {
        region.columns = region.rows;
        region.diagonal = random_between(random, 0, 1) ? DIAGONAL_UNIT : DIAGONAL_STORED;
    }
    return region;
}

static void a_view_is_found_only_where_the_copy_has_all_of_it(void **state) {
    (void)state;
    uint64_t random = 1;
    int64_t array[256];
    int64_t copy[256];
    int views = 0;
    for (int round = 0; round < 200000; round++) {
        int64_t ld = random_between(&random, 1, 6);
        struct region whole = random_region(&random, (char *)array, ld);
        struct region part = random_region(&random, (char *)array, larger(ld - round % 3 / 2, 1));
        struct matrix in_copy = {(char *)copy, whole.rows + round % 2};
        struct matrix found;
        assert_true(region_find_in_copy(&whole, in_copy, &whole, &found));
        if (!region_find_in_copy(&whole, in_copy, &part, &found))
            continue;
        views++;
        memset(copy, 0, sizeof copy);
        for (int64_t j = 0; j < whole.columns; j++)
            for (int64_t i = region_rows(&whole, j).first; i < range_end(region_rows(&whole, j));
                 i++)
                copy[i + j * in_copy.ld] = (int64_t)(whole.data + 8 * (i + j * whole.ld));
        assert_true(found.ld >= part.rows);
        for (int64_t j = 0; j < part.columns; j++)
            for (int64_t i = region_rows(&part, j).first; i < range_end(region_rows(&part, j)); i++)
                assert_ptr_equal(((int64_t *)found.data)[i + j * found.ld],
                                 part.data + 8 * (i + j * part.ld));
    }
    assert_true(views > 10000);
}

int main(void) {
    if (watch_probe() != HOIST_OK) {
        printf("skipped: %s\n", last_error()->message);
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_view_is_found_only_where_the_copy_has_all_of_it),
        cmocka_unit_test(every_change_is_noticed),
        cmocka_unit_test(so_it_is_by_the_scan_for_linux_before_6_9),
        cmocka_unit_test(reading_and_writing_beside_it_change_nothing),
        cmocka_unit_test(a_new_watch_does_not_hide_a_write_from_an_old_one),
        cmocka_unit_test(a_part_is_judged_by_its_own_pages),
        cmocka_unit_test(one_watched_matrix_moved_onto_another),
        cmocka_unit_test(a_descriptor_that_the_program_has_reused_is_left_alone),
        cmocka_unit_test(shared_and_file_backed_pages_are_refused),
        cmocka_unit_test(a_matrix_is_set_free_once_its_rewriting_begins),
        cmocka_unit_test(a_ring_without_buffers_does_no_harm),
        cmocka_unit_test(pages_that_may_be_pinned_are_refused), /* last: its pin stays */
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
