/* A level-3 call in the one form used behind the doors: column-major, with 64-bit sizes. */
#ifndef HOIST_BASE_LEVEL3_H
#define HOIST_BASE_LEVEL3_H

#include "base/element.h"
#include "base/region.h"
#include "base/routines.h"

enum operation {
    OP_GEMM,
    OP_SYMM,
    OP_HEMM,
    OP_SYRK,
    OP_HERK,
    OP_SYR2K,
    OP_HER2K,
    OP_TRMM,
    OP_TRSM,
    OP_COUNT
};

enum operand { OPERAND_A, OPERAND_B, OPERAND_C, OPERAND_COUNT };

/* C is always the m x n output and k the length of the sums, also where BLAS implies them. trmm
 * reads B and writes C, which are one matrix in a program's call; trsm works on C alone. Flags are
 * BLAS's letters in upper case. */
struct level3_call {
    enum operation operation;
    enum element_type type;
    char trans_a, trans_b, side, uplo, diag;
    int64_t m, n, k;
    struct scalar alpha, beta;
    struct matrix matrices[OPERAND_COUNT];
    /* For a call on host arrays: A and B where the device has them already, or else null. */
    struct matrix copies[OPERAND_C];
};

static inline bool is_rank_2k(enum operation operation) {
    return operation == OP_SYR2K || operation == OP_HER2K;
}

/* C is a triangle. */
static inline bool is_rank_update(enum operation operation) {
    return operation == OP_SYRK || operation == OP_HERK || is_rank_2k(operation);
}

static inline bool is_triangular(enum operation operation) {
    return operation == OP_TRMM || operation == OP_TRSM;
}

/* A is a triangle, on the left or the right. */
static inline bool is_sided(enum operation operation) {
    return operation == OP_SYMM || operation == OP_HEMM || is_triangular(operation);
}

static inline bool is_hermitian(enum operation operation) {
    return operation == OP_HEMM || operation == OP_HERK || operation == OP_HER2K;
}

/* The flag that gives the missing half of a symmetric or Hermitian matrix. */
static inline char mirror_flag(enum operation operation) {
    return is_hermitian(operation) ? 'C' : 'T';
}

static inline bool has_no_terms(const struct level3_call *call) {
    return call->k == 0 || is_zero(call->alpha);
}

static inline bool is_on_device(const struct level3_call *call, enum operand operand) {
    return operand < OPERAND_C && call->copies[operand].data;
}

enum routine level3_routine(const struct level3_call *call);

/* A call to `routine` with all else zero. */
struct level3_call level3_blank(enum routine routine);

/* Fills in what BLAS leaves implied, given the flags, sizes and matrices that the routine takes. */
void level3_complete(struct level3_call *call);

/* Whether the reference routine would accept the arguments. */
bool level3_is_valid(const struct level3_call *call);

/* Has no rows if the routine does not take the operand. */
struct region level3_operand(const struct level3_call *call, enum operand operand);

bool level3_reads_output(const struct level3_call *call);
bool level3_output_overlaps_input(const struct level3_call *call);

/* Real floating-point operations. */
double level3_flops(const struct level3_call *call);

#endif
