/* The elements of a column-major host matrix that a call reads or writes. */
#ifndef HOIST_BASE_REGION_H
#define HOIST_BASE_REGION_H

#include "base/element.h"

enum part { PART_ALL, PART_LOWER, PART_UPPER };

enum diagonal {
    DIAGONAL_STORED,
    DIAGONAL_REAL, /* Hermitian: the imaginary parts are taken to be zero */
    DIAGONAL_UNIT, /* never read */
};

struct region {
    char *data;
    int64_t ld, rows, columns, element_size;
    enum part part;
    enum diagonal diagonal;
};

struct range {
    int64_t first, count;
};

static inline int64_t range_end(struct range range) {
    return range.first + range.count;
}

static inline struct range range_between(int64_t first, int64_t end) {
    return (struct range){first, larger(end - first, 0)};
}

/* From the first element of a matrix that is not empty to just past its last. */
static inline int64_t span_of(int64_t rows, int64_t columns, int64_t ld) {
    return (columns - 1) * ld + rows;
}

/* A triangle may be taller than wide, but never wider. An upper one has the extra rows on top. */
static inline int64_t region_diagonal_row(const struct region *region, int64_t column) {
    return region->part == PART_UPPER ? region->rows - region->columns + column : column;
}

/* The rows of one column that belong to the region. */
struct range region_rows(const struct region *region, int64_t column);

/* All of the given rows and columns, whichever part the region is. */
struct region region_block(const struct region *region, struct range rows, struct range columns);

/* About, for a triangle. */
static inline int64_t region_bytes(const struct region *region) {
    return region->rows * region->columns * region->element_size /
           (region->part == PART_ALL ? 1 : 2);
}

/* From its first element to just past its last. */
static inline struct range region_addresses(const struct region *region) {
    return (struct range){(int64_t)region->data,
                          span_of(region->rows, region->columns, region->ld) *
                              region->element_size};
}

bool regions_are_equal(const struct region *a, const struct region *b);

/* Where `part` lies in a copy of `whole`. False unless `whole` has all that is read of it. */
bool region_find_in_copy(const struct region *whole, struct matrix copy, const struct region *part,
                         struct matrix *found);

/* May err towards true: triangles count as squares, and unlike strides as solid spans. */
bool regions_overlap(const struct region *a, const struct region *b);

#endif
