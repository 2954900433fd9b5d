#include "base/region.h"

struct range region_rows(const struct region *region, int64_t column) {
    int64_t skipped = region->diagonal == DIAGONAL_UNIT;
    if (region->part == PART_LOWER)
        return range_between(column + skipped, region->rows);
    if (region->part == PART_UPPER)
        return range_between(0, region_diagonal_row(region, column) + 1 - skipped);
    return range_between(0, region->rows);
}

struct region region_block(const struct region *region, struct range rows, struct range columns) {
    return (struct region){.data = region->data +
                                   (rows.first + columns.first * region->ld) * region->element_size,
                           .ld = region->ld,
                           .rows = rows.count,
                           .columns = columns.count,
                           .element_size = region->element_size};
}

bool regions_overlap(const struct region *a, const struct region *b) {
    if (a->rows == 0 || a->columns == 0 || b->rows == 0 || b->columns == 0)
        return false;
    bool a_first = (uintptr_t)a->data <= (uintptr_t)b->data;
    const struct region *low = a_first ? a : b;
    const struct region *high = a_first ? b : a;
    int64_t gap = (int64_t)((uintptr_t)high->data - (uintptr_t)low->data) / low->element_size;
    if (gap >= span_of(low->rows, low->columns, low->ld))
        return false;
    if (low->ld != high->ld)
        return true;
    /* Blocks of one array, as LAPACK passes them: `high` starts inside a column of `low`, or
     * starts in the space between two and reaches the next. */
    int64_t row = gap % low->ld;
    return row < low->rows || row + high->rows > low->ld;
}
