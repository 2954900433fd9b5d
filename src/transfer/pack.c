#include "transfer/pack.h"

#include <string.h>

#include "transfer/staging.h"

int64_t packed_ld(int64_t rows, int64_t element_size) {
    /* The fastest kernels need aligned columns, but padding short ones would swell the traffic. */
    return rows < 64 ? rows : round_up(rows, 32 / element_size);
}

static bool is_contiguous(const struct region *region) {
    return region->part == PART_ALL && region->ld == region->rows &&
           region->ld == packed_ld(region->rows, region->element_size);
}

static void make_diagonal_real(const struct region *region, int64_t column, char *packed_column) {
    int64_t half = region->element_size / 2;
    if (region->diagonal == DIAGONAL_REAL)
        memset(packed_column + (2 * region_diagonal_row(region, column) + 1) * half, 0,
               (size_t)half);
}

void pack(const struct region *region, struct range columns, char *packed, bool demotes) {
    int64_t size = region->element_size;
    int64_t stride = region->ld * size;
    int64_t packed_stride = packed_column_bytes(region);
    if (is_contiguous(region)) {
        copy_to_staging(packed, region->data + columns.first * stride, columns.count * stride,
                        demotes);
        finish_copies();
        return;
    }
    for (int64_t column = columns.first; column < range_end(columns); column++) {
        struct range rows = region_rows(region, column);
        const char *from = region->data + column * stride + rows.first * size;
        if (column + 1 < range_end(columns))
            prefetch_start(from + stride, rows.count * size);
        if (region->part != PART_ALL) {
            memset(packed, 0, (size_t)(rows.first * size));
            memset(packed + range_end(rows) * size, 0,
                   (size_t)(packed_stride - range_end(rows) * size));
        }
        copy_to_staging(packed + rows.first * size, from, rows.count * size, demotes);
        make_diagonal_real(region, column, packed);
        packed += packed_stride;
    }
    finish_copies();
}

void unpack(const struct region *region, struct range columns, char *packed, bool demotes) {
    int64_t size = region->element_size;
    int64_t stride = region->ld * size;
    if (is_contiguous(region)) {
        copy_from_staging(region->data + columns.first * stride, packed, columns.count * stride,
                          demotes);
    } else {
        for (int64_t column = columns.first; column < range_end(columns); column++) {
            struct range rows = region_rows(region, column);
            make_diagonal_real(region, column, packed);
            copy_from_staging(region->data + column * stride + rows.first * size,
                              packed + rows.first * size, rows.count * size, demotes);
            packed += packed_column_bytes(region);
        }
    }
    finish_copies();
}
