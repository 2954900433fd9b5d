#include "api/equilibrate.h"

#include <limits.h>
#include <math.h>

struct scalar scalar_shifted(struct scalar value, int exponent) {
    return (struct scalar){ldexp(value.real, exponent), ldexp(value.imaginary, exponent)};
}

static double size_of(struct scalar value) {
    return fmax(fabs(value.real), fabs(value.imaginary));
}

static struct scalar entry_at(const struct csr *a, int64_t i, int64_t j) {
    for (int64_t low = csr_start(a, i), high = csr_start(a, i + 1); low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (csr_column(a, middle) == j)
            return scalar_at(a->type, a->values, middle);
        if (csr_column(a, middle) < j)
            low = middle + 1;
        else
            high = middle;
    }
    return (struct scalar){0};
}

static void apply(struct csr *a, struct scales scales) {
    for (int64_t row = 0, at = 0; row < a->rows; row++)
        for (; at < csr_start(a, row + 1); at++)
            set_scalar(a->type, a->values, at,
                       scalar_shifted(scalar_at(a->type, a->values, at),
                                      scales.rows[row] + scales.columns[csr_column(a, at)]));
}

static hoist_status check_hermitian(const struct csr *a, double rounding) {
    for (int64_t row = 0, at = 0; row < a->rows; row++) {
        for (; at < csr_start(a, row + 1); at++) {
            int64_t column = csr_column(a, at);
            struct scalar value = scalar_at(a->type, a->values, at);
            struct scalar mirror = scalar_times(-1, conjugate(entry_at(a, column, row)));
            if (size_of(scalar_sum(value, mirror)) > rounding * fmax(size_of(value), 1))
                return FAIL(
                    HOIST_BAD_ARGUMENT,
                    "'a' is not symmetric or Hermitian at (%ld, %ld): give all of it, or use "
                    "HOIST_SPARSE_QR",
                    row, column);
        }
    }
    return HOIST_OK;
}

hoist_status equilibrate_definite(struct csr *a, double rounding, struct scales scales) {
    int64_t not_positive = -1;
    for (int64_t row = a->rows - 1; row >= 0; row--) {
        double diagonal = entry_at(a, row, row).real;
        if (diagonal <= 0)
            not_positive = row;
        scales.rows[row] = scales.columns[row] = diagonal == 0 ? 0 : -ilogb(diagonal) / 2;
    }
    apply(a, scales);
    TRY(check_hermitian(a, rounding));
    if (not_positive >= 0)
        return FAIL(HOIST_NOT_DEFINITE,
                    "'a' is not positive definite: its diagonal is not positive in row %ld",
                    not_positive);
    return HOIST_OK;
}

static int exponent_at(const struct csr *a, int64_t entry) {
    double size = size_of(scalar_at(a->type, a->values, entry));
    return size == 0 ? INT_MIN : ilogb(size);
}

/* Sets the rows' scales to suit the columns'. Returns a row that has only zeros, or -1. */
static int64_t fit_rows(const struct csr *a, struct scales scales) {
    for (int64_t row = 0; row < a->rows; row++) {
        int64_t largest = INT_MIN;
        for (int64_t at = csr_start(a, row); at < csr_start(a, row + 1); at++)
            if (exponent_at(a, at) != INT_MIN)
                largest = larger(largest, exponent_at(a, at) + scales.columns[csr_column(a, at)]);
        if (largest == INT_MIN)
            return row;
        scales.rows[row] = (int)-largest;
    }
    return -1;
}

/* The reverse. */
static int64_t fit_columns(const struct csr *a, struct scales scales) {
    for (int64_t column = 0; column < a->columns; column++)
        scales.columns[column] = INT_MAX;
    for (int64_t row = 0, at = 0; row < a->rows; row++) {
        for (; at < csr_start(a, row + 1); at++) {
            int *scale = &scales.columns[csr_column(a, at)];
            if (exponent_at(a, at) != INT_MIN)
                *scale = (int)smaller(*scale, -exponent_at(a, at) - scales.rows[row]);
        }
    }
    for (int64_t column = 0; column < a->columns; column++)
        if (scales.columns[column] == INT_MAX)
            return column;
    return -1;
}

/* Each start undoes one kind of bad scaling exactly. */
enum start { FROM_ROWS, FROM_COLUMNS, FROM_DIAGONAL, START_COUNT };

/* Returns the exponent by which the determinant grows. */
static int64_t fit_from(enum start start, const struct csr *a, struct scales scales) {
    for (int64_t i = 0; i < a->rows; i++) {
        double diagonal = start == FROM_DIAGONAL ? size_of(entry_at(a, i, i)) : 0;
        scales.rows[i] = 0;
        scales.columns[i] = diagonal == 0 ? 0 : -ilogb(diagonal) / 2;
    }
    if (start == FROM_COLUMNS)
        fit_columns(a, scales);
    fit_rows(a, scales);
    fit_columns(a, scales);
    int64_t growth = 0;
    for (int64_t i = 0; i < a->rows; i++)
        growth += scales.rows[i] + scales.columns[i];
    return growth;
}

hoist_status equilibrate_general(struct csr *a, struct scales scales) {
    int64_t zero_line = fit_rows(a, scales);
    if (zero_line >= 0)
        return FAIL(HOIST_SINGULAR, "'a' is singular: its row %ld is zero", zero_line);
    zero_line = fit_columns(a, scales);
    if (zero_line >= 0)
        return FAIL(HOIST_SINGULAR, "'a' is singular: its column %ld is zero", zero_line);
    /* With entries of at most about 1, the largest determinant is the farthest from singular. */
    enum start best = FROM_ROWS;
    int64_t most_growth = INT64_MIN;
    for (enum start start = 0; start < START_COUNT; start++) {
        int64_t growth = fit_from(start, a, scales);
        best = growth > most_growth ? start : best;
        most_growth = larger(most_growth, growth);
    }
    fit_from(best, a, scales);
    apply(a, scales);
    return HOIST_OK;
}
