/* The argument lists of LAPACK, under the names that a call record has for them.
 *
 * Each applies F to its flags, I to the integers that it reads, and P to everything else. C wraps
 * what only the complex routine takes, and R what only the real one does. */
#ifndef HOIST_BASE_LAPACK_ABI_H
#define HOIST_BASE_LAPACK_ABI_H

#include "base/blas_abi.h"

// clang-format off
#define GETRF_ARGUMENTS(F, I, P, C, R) I(m) I(n) P(a) I(lda) P(pivots) P(info)
#define GESV_ARGUMENTS(F, I, P, C, R) I(n) I(nrhs) P(a) I(lda) P(pivots) P(b) I(ldb) P(info)
#define GETRS_ARGUMENTS(F, I, P, C, R) F(trans) GESV_ARGUMENTS(F, I, P, C, R)
#define GETRI_ARGUMENTS(F, I, P, C, R) I(n) P(a) I(lda) P(pivots) P(work) I(lwork) P(info)
#define POTRF_ARGUMENTS(F, I, P, C, R) F(uplo) I(n) P(a) I(lda) P(info)
#define POTRS_ARGUMENTS(F, I, P, C, R) F(uplo) I(n) I(nrhs) P(a) I(lda) P(b) I(ldb) P(info)
#define POSV_ARGUMENTS POTRS_ARGUMENTS
#define POTRI_ARGUMENTS POTRF_ARGUMENTS
#define TRTRS_ARGUMENTS(F, I, P, C, R) \
    F(uplo) F(trans) F(diag) I(n) I(nrhs) P(a) I(lda) P(b) I(ldb) P(info)
#define TRTRI_ARGUMENTS(F, I, P, C, R) F(uplo) F(diag) I(n) P(a) I(lda) P(info)
#define GEQRF_ARGUMENTS(F, I, P, C, R) I(m) I(n) P(a) I(lda) P(tau) P(work) I(lwork) P(info)
#define ORGQR_ARGUMENTS(F, I, P, C, R) I(m) I(n) I(k) P(a) I(lda) P(tau) P(work) I(lwork) P(info)
#define ORMQR_ARGUMENTS(F, I, P, C, R) \
    F(side) F(trans) I(m) I(n) I(k) P(a) I(lda) P(tau) P(b) I(ldb) P(work) I(lwork) P(info)
#define GELS_ARGUMENTS(F, I, P, C, R) \
    F(trans) I(m) I(n) I(nrhs) P(a) I(lda) P(b) I(ldb) P(work) I(lwork) P(info)
#define GELSD_ARGUMENTS(F, I, P, C, R) \
    I(m) I(n) I(nrhs) P(a) I(lda) P(b) I(ldb) P(values) P(rcond) P(found) \
    P(work) I(lwork) C(P(rwork)) P(iwork) P(info)
#define SYEV_ARGUMENTS(F, I, P, C, R) \
    F(job) F(uplo) I(n) P(a) I(lda) P(values) P(work) I(lwork) C(P(rwork)) P(info)
#define SIZED_WORKSPACES(I, P, C) P(work) I(lwork) C(P(rwork) I(lrwork)) P(iwork) I(liwork)
#define SYEVD_ARGUMENTS(F, I, P, C, R) \
    F(job) F(uplo) I(n) P(a) I(lda) P(values) SIZED_WORKSPACES(I, P, C) P(info)
#define SYEVR_ARGUMENTS(F, I, P, C, R) \
    F(job) F(range) F(uplo) I(n) P(a) I(lda) P(lower) P(upper) I(first) I(last) P(tolerance) \
    P(found) P(values) P(v) I(ldv) P(supports) SIZED_WORKSPACES(I, P, C) P(info)
#define SYGVD_ARGUMENTS(F, I, P, C, R) \
    I(problem) F(job) F(uplo) I(n) P(a) I(lda) P(b) I(ldb) P(values) \
    SIZED_WORKSPACES(I, P, C) P(info)
#define SVD_CORE(I, P, C) \
    I(m) I(n) P(a) I(lda) P(values) P(u) I(ldu) P(v) I(ldv) P(work) I(lwork) C(P(rwork))
#define GESDD_ARGUMENTS(F, I, P, C, R) F(job) SVD_CORE(I, P, C) P(iwork) P(info)
#define GESVD_ARGUMENTS(F, I, P, C, R) F(job_u) F(job_v) SVD_CORE(I, P, C) P(info)
#define EIGEN_CORE(I, P, R) I(n) P(a) I(lda) P(values) R(P(imaginary)) P(u) I(ldu) P(v) I(ldv)
#define GEEV_ARGUMENTS(F, I, P, C, R) \
    F(job_u) F(job_v) EIGEN_CORE(I, P, R) P(work) I(lwork) C(P(rwork)) P(info)
#define GEEVX_ARGUMENTS(F, I, P, C, R) \
    F(balance) F(job_u) F(job_v) F(sense) EIGEN_CORE(I, P, R) P(ilo) P(ihi) P(scales) P(norm) \
    P(rconde) P(rcondv) P(work) I(lwork) C(P(rwork)) R(P(iwork)) P(info)
#define GEBAL_ARGUMENTS(F, I, P, C, R) F(balance) I(n) P(a) I(lda) P(ilo) P(ihi) P(scales) P(info)

#define KEEP(...) __VA_ARGS__
#define DROP(...)
#define REAL_ARGUMENTS(family, F, I, P) family##_ARGUMENTS(F, I, P, DROP, KEEP)
#define COMPLEX_ARGUMENTS(family, F, I, P) family##_ARGUMENTS(F, I, P, KEEP, DROP)
// clang-format on

/* `domain` is REAL or COMPLEX. L is applied to each flag again, for its hidden length. */
#define LAPACK_ARGUMENTS(family, domain, F, I, P, L)  \
    WITHOUT_COMMA(domain##_ARGUMENTS(family, F, I, P) \
                      domain##_ARGUMENTS(family, L, AS_NOTHING, AS_NOTHING))
#define LAPACK_PARAMETERS(family, domain) \
    LAPACK_ARGUMENTS(family, domain, AS_POINTER, AS_POINTER, AS_POINTER, AS_LENGTH)
#define LAPACK_NAMES(family, domain) \
    LAPACK_ARGUMENTS(family, domain, AS_NAME, AS_NAME, AS_NAME, AS_LENGTH_NAME)

#endif
