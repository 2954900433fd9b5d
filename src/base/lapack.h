/* A LAPACK call in the one form used behind the doors, and by the back ends. */
#ifndef HOIST_BASE_LAPACK_H
#define HOIST_BASE_LAPACK_H

#include "base/element.h"
#include "base/region.h"
#include "base/routines.h"

/* What the routine does not take is zero. base/lapack_abi.h shows which argument is which. */
struct lapack_call {
    enum family family;
    enum element_type type;
    int integer_bits; /* of the integers behind the pointers */
    char job, job_u, job_v, range, uplo, trans, diag, side, balance, sense;
    int64_t m, n, k, nrhs, problem, first, last;

    /* u and v are the left and right vectors. ormqr's C is b, and syevr's Z is v. */
    void *a, *b, *u, *v;
    int64_t lda, ldb, ldu, ldv;
    void *pivots, *tau, *values, *imaginary;
    void *found; /* gelsd's rank, or syevr's count */
    void *rcond, *lower, *upper, *tolerance, *supports;
    void *ilo, *ihi, *scales, *norm, *rconde, *rcondv;

    void *work, *rwork, *iwork, *info;
    int64_t lwork, lrwork, liwork;
};

struct workspace_sizes {
    int64_t lwork, lrwork, liwork;
};

enum lapack_operand { LAPACK_A, LAPACK_B, LAPACK_U, LAPACK_V };

enum routine lapack_routine(const struct lapack_call *call);

/* Whether the family's routines take lwork. */
bool takes_workspace(enum family family);

/* Fills in m where it is n, and gesdd's job as gesvd would spell it. */
void lapack_complete(struct lapack_call *call);

/* Whether the reference routine would accept the arguments, leaving its workspace aside. */
bool lapack_is_valid(const struct lapack_call *call);

static inline bool lapack_is_query(const struct lapack_call *call) {
    return call->lwork == -1 || call->lrwork == -1 || call->liwork == -1;
}

/* The least workspace that LAPACK's manual allows. */
struct workspace_sizes lapack_least_workspace(const struct lapack_call *call);

/* Has no columns if the call does not use the operand. Job O puts U or V in A's memory. */
struct region lapack_operand(const struct lapack_call *call, enum lapack_operand operand);

/* Whether it gives eigenvectors or singular vectors. */
static inline bool lapack_gives_vectors(const struct lapack_call *call) {
    return call->job == 'V' || (call->job_u && (call->job_u != 'N' || call->job_v != 'N'));
}

#endif
