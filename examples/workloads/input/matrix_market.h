/* NIST's Matrix Market exchange format, for real matrices. */
#ifndef MATRIX_MARKET_H
#define MATRIX_MARKET_H

#include "source.h"

#include <stdbool.h>

/* Both triangles of a symmetric matrix, and no zeros. Entries that repeat a position add up. */
struct triplets {
    int64_t rows, columns, entries;
    int32_t *row_indices, *column_indices; /* from 0 */
    double *values;
};

bool is_matrix_market(const struct source *source);

struct triplets read_matrix_market(struct source *source);

void free_triplets(struct triplets matrix);

#endif
