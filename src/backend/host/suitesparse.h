/* Sparse direct solves by SuiteSparse 5 to 7, declared here so that Hoist builds without it. */
#ifndef HOIST_BACKEND_HOST_SUITESPARSE_H
#define HOIST_BACKEND_HOST_SUITESPARSE_H

#include "backend/backend.h"
#include "base/library.h"

/* X(our name, the vendor's name, value) */
#define SUITESPARSE_CONSTANTS(X)               \
    X(SUITE_LONG, CHOLMOD_LONG, 2)             \
    X(SUITE_REAL, CHOLMOD_REAL, 1)             \
    X(SUITE_COMPLEX, CHOLMOD_COMPLEX, 2)       \
    X(SUITE_DOUBLE, CHOLMOD_DOUBLE, 0)         \
    X(SUITE_SUPERNODAL, CHOLMOD_SUPERNODAL, 2) \
    X(SUITE_WHOLE_SYSTEM, CHOLMOD_A, 0)        \
    X(SUITE_COLAMD, SPQR_ORDERING_COLAMD, 2)

enum { SUITESPARSE_CONSTANTS(VENDOR_CONSTANT) };

/* The members have the vendor's names. Only the start of `common` is the same in every version. */
struct suite_common {
    double dbound, grow0, grow1;
    size_t grow2, maxrank;
    double supernodal_switch;
    int supernodal, finals[6];
    double zrelax[3];
    size_t nrelax[3];
    int preferences[4], print, precise, try_catch;
    any_function error_handler;
    int nmethods;
    char rest[16 * KIB];
};

struct suite_sparse {
    size_t nrow, ncol, nzmax;
    void *p, *i, *nz, *x, *z;
    int stype, itype, xtype, dtype, sorted, packed;
};

struct suite_dense {
    size_t nrow, ncol, nzmax, d;
    void *x, *z;
    int xtype, dtype;
};

/* SPQR, which brings the CHOLMOD that it was built with. */
hoist_status suitesparse_open(void **library);

/* The system is on the host. */
hoist_status suitesparse_solve(const struct sparse_system *system, bool *is_singular);

#endif
