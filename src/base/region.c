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

bool regions_are_equal(const struct region *a, const struct region *b) {
    return a->data == b->data && a->ld == b->ld && a->rows == b->rows && a->columns == b->columns &&
           a->element_size == b->element_size && a->part == b->part && a->diagonal == b->diagonal;
}

/* The columns of `part` start at the given element of `whole`, and are `step` apart. */
static bool triangle_holds(const struct region *whole, const struct region *part, int64_t row,
                           int64_t column, int64_t step) {
    if (part->part == whole->part && row == column && step == 1 && part->rows == part->columns)
        return part->diagonal == whole->diagonal || part->diagonal == DIAGONAL_UNIT ||
               whole->diagonal == DIAGONAL_STORED;
    int64_t margin = whole->diagonal != DIAGONAL_STORED;
    return whole->part == PART_LOWER ? row >= column + (part->columns - 1) * step + margin
                                     : row + part->rows - 1 + margin <= column;
}

bool region_find_in_copy(const struct region *whole, struct matrix copy, const struct region *part,
                         struct matrix *found) {
    int64_t size = whole->element_size;
    int64_t offset = (int64_t)((uintptr_t)part->data - (uintptr_t)whole->data);
    if (part->element_size != size || offset < 0 || offset % size != 0)
        return false;
    /* With no gaps on either side, any shape will do. */
    if (whole->part == PART_ALL && whole->ld == whole->rows && copy.ld == whole->rows) {
        if (offset / size + span_of(part->rows, part->columns, part->ld) >
            whole->rows * whole->columns)
            return false;
        *found = (struct matrix){copy.data + offset, part->columns > 1 ? part->ld : part->rows};
        return true;
    }
    int64_t row = offset / size % whole->ld;
    int64_t column = offset / size / whole->ld;
    int64_t step = part->columns > 1 ? part->ld / whole->ld : 1;
    if ((part->columns > 1 && part->ld % whole->ld != 0) || row + part->rows > whole->rows ||
        column + (part->columns - 1) * step >= whole->columns ||
        (whole->part != PART_ALL && !triangle_holds(whole, part, row, column, step)))
        return false;
    *found = (struct matrix){copy.data + (row + column * copy.ld) * size, copy.ld * step};
    return true;
}
