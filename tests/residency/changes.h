/* The ways in which a program's matrix can change. */
#ifndef HOIST_TESTS_CHANGES_H
#define HOIST_TESTS_CHANGES_H

#include "base/region.h"

enum { ROWS = 1030, COLUMNS = 810, ELEMENTS = ROWS * COLUMNS };

/* Few of its elements are not zero, so that Hoist's samples miss a change. All are small integers,
 * so that products are exact. It starts and ends in the middle of a page. */
struct subject {
    char *mapping;
    double *data;
    bool has_huge_pages;
    uint64_t random;
};

struct subject subject_map(bool has_huge_pages, uint64_t seed);
void subject_unmap(const struct subject *subject);
struct region subject_region(const struct subject *subject);
void fill_sparsely(double *data, uint64_t *random);

struct change {
    const char *name;
    void (*make)(struct subject *subject);
};

/* Ends with a null name. */
extern const struct change changes[];

/* A userfaultfd of the program's own that has protected the pages. */
void protect_with_own_userfaultfd(char *pages, size_t bytes, bool through_libc);

/* An io_uring that has pinned the memory, or -1 if there is none to be had. */
int ring_pin(void *memory, size_t bytes);

/* Writes one element in that memory with no page fault. */
void ring_write(int ring, double *element, double value);

/* Prints what failed and exits. */
void require(bool condition, const char *what);

#endif
