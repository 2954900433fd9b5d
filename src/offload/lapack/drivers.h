/* The drivers: one for each family of LAPACK routines, made of the solver's few routines. */
#ifndef HOIST_OFFLOAD_LAPACK_DRIVERS_H
#define HOIST_OFFLOAD_LAPACK_DRIVERS_H

#include "base/cpu_blas.h"
#include "offload/lapack/steps.h"

struct driver_steps {
    /* What can be told on the host, before the device is taken; may be null. Returns OFFLOADED if
     * the call may go on. */
    enum route (*screen)(const struct lapack_call *call, const struct cpu_blas *library);
    void (*run)(struct trip *trip);
};

#define DECLARE_DRIVER(real, ...) extern const struct driver_steps real##_driver;
LAPACK_FAMILIES(DECLARE_DRIVER, )

/* What one family's driver lends to others. */

/* Returns OFFLOADED unless a quick look shows that the matrix is not positive definite. */
enum route screen_definite(const struct lapack_call *call, enum lapack_operand which,
                           const struct cpu_blas *library);

/* The Cholesky factor is always kept as L, and copied to U for a caller that wants that. */
struct cholesky {
    struct triangle lower;
    struct device_matrix as_given;
};

struct cholesky factor_cholesky(struct trip *trip, struct region matrix);

struct qr {
    struct device_matrix factors, tau;
};

/* In place. */
struct qr factor_qr(struct trip *trip, struct device_matrix matrix);

/* c = op(Q) c on side L, or c op(Q) on side R. */
void multiply_q(struct trip *trip, char side, char trans, struct qr qr, struct device_matrix c);

static inline struct triangle r_of(struct qr qr) {
    return (struct triangle){corner_of(qr.factors, qr.tau.rows, qr.tau.rows), 'U', 'N'};
}

/* Least squares with Q R, or the least solution with its adjoint. `b` has Q's rows, and what it
 * does not need of them is zero. */
void solve_with_qr(struct trip *trip, struct qr qr, bool of_adjoint, struct device_matrix b);

/* Returns the eigenvalues, and leaves any eigenvectors in `a`, whose elements are about 1. */
struct device_matrix decompose_symmetric(struct trip *trip, char job, char uplo,
                                         struct device_matrix a);

/* The SVD of A, or of its adjoint if A is wide, as Q [u; 0] S vh. A square matrix has no Q. */
struct svd {
    bool is_adjoint, has_q;
    struct qr qr;
    struct device_matrix values, u, vh;
};

/* Spoils `a`, whose elements are about 1. */
struct svd decompose_singular(struct trip *trip, struct device_matrix a, bool with_vectors);

/* The same of the call's A. Leaves the singular values in `trip->numbers`. */
struct svd factor_svd(struct trip *trip, bool with_vectors);

struct singular_vectors {
    struct device_matrix u, vh;
};

/* Of A itself. A count may be 0, and then that side is of no use. */
struct singular_vectors vectors_of(struct trip *trip, const struct svd *svd, int64_t u_columns,
                                   int64_t vh_rows);

#endif
