/* A test's matrix of any element type. */
#ifndef HOIST_TESTS_STORED_MATRIX_H
#define HOIST_TESTS_STORED_MATRIX_H

#include <complex.h>
#include <unistd.h>

#include "base/level3.h"

/* The benchmarks build the support files with OpenMP. */
#ifdef _OPENMP
#define IN_PARALLEL _Pragma("omp parallel for schedule(dynamic)")
#else
#define IN_PARALLEL
#endif

typedef double complex number;

/* glibc defines CMPLX only for GCC. */
#define NUMBER(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))

struct stored_matrix {
    char *data;
    int64_t rows, columns, ld;
    char uplo; /* 0 for a full matrix */
    size_t bytes;
};

static inline number load(const struct stored_matrix *matrix, enum element_type type, int64_t row,
                          int64_t column) {
    int64_t at = row + column * matrix->ld;
    const float *singles = (const float *)matrix->data;
    const double *doubles = (const double *)matrix->data;
    if (is_complex(type))
        return type == TYPE_Z ? NUMBER(doubles[2 * at], doubles[2 * at + 1])
                              : NUMBER(singles[2 * at], singles[2 * at + 1]);
    return type == TYPE_D ? doubles[at] : singles[at];
}

static inline void store(const struct stored_matrix *matrix, enum element_type type, int64_t at,
                         number value) {
    int64_t parts = is_complex(type) ? 2 : 1;
    for (int64_t part = 0; part < parts; part++) {
        if (is_double(type))
            ((double *)matrix->data)[parts * at + part] = part ? cimag(value) : creal(value);
        else
            ((float *)matrix->data)[parts * at + part] =
                (float)(part ? cimag(value) : creal(value));
    }
}

static inline bool is_stored(const struct stored_matrix *matrix, int64_t row, int64_t column) {
    return row < matrix->rows && !(matrix->uplo == 'L' && row < column) &&
           !(matrix->uplo == 'U' && row > column);
}

/* The last column has no padding. */
static inline int64_t column_length(const struct stored_matrix *matrix, int64_t column) {
    return column + 1 < matrix->columns ? matrix->ld : matrix->rows;
}

static inline size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static inline size_t whole_pages(const struct stored_matrix *matrix) {
    return (size_t)round_up((int64_t)matrix->bytes, (int64_t)page_size());
}

static inline char *first_page(const struct stored_matrix *matrix) {
    return matrix->data + matrix->bytes - whole_pages(matrix);
}

#endif
