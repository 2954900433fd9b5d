/* Turns the arguments of a Fortran or CBLAS call into a call record. */
#ifndef HOIST_INTERCEPT_DECODE_H
#define HOIST_INTERCEPT_DECODE_H

#include "base/blas_abi.h"
#include "base/level2.h"
#include "base/level3.h"

/* The address of each argument; null for those that the routine does not take. */
struct raw_arguments {
    const int *order; /* null in Fortran */
    const void *trans_a, *trans_b, *side, *uplo, *diag;
    const void *m, *n, *k, *lda, *ldb, *ldc;
    const void *alpha, *beta;
    void *a, *b, *c;
};

/* A Fortran flag in upper case; never zero. */
char read_letter(const void *flag);

/* 0 for null. */
int64_t read_integer(const void *integer, int bits);

/* Invalid arguments give an invalid record. */
struct level3_call decode_level3(enum routine routine, const struct raw_arguments *raw,
                                 int integer_bits);
struct level2_call decode_level2(enum routine routine, const struct raw_arguments *raw,
                                 int integer_bits);

#endif
