/* The handles and operands on which Hoist's call and the direct one both run. */
#ifndef HOIST_BENCH_API_RIG_H
#define HOIST_BENCH_API_RIG_H

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include "support.h"

enum constant { ZERO, ONE, ALPHA, BETA, COSINE, SINE, TINY, CONSTANT_COUNT };

/* What the direct call of one operation needs. */
struct workspace {
    void *device, *host;
    size_t device_bytes, host_bytes;
    int elements; /* for the routines that count it so */
    cusparseOperation_t trans;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t x, y;
    cusparseDnMatDescr_t b, c;
};

/* One matrix twice, since Hoist does not show where it keeps its own. */
struct sparse_pair {
    hoist_sparse *hoist;
    void *starts, *columns, *values;
    int64_t entries;
};

struct rig {
    hoist_context *context;
    cudaStream_t stream;
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    cusolverDnParams_t params;
    cusparseHandle_t sparse;
    int *device_info, *pinned_info;

    hoist_type type, real_type;
    cudaDataType cuda_type, cuda_real_type;
    hoist_scalar constants[CONSTANT_COUNT];
    cuDoubleComplex native_constants[CONSTANT_COUNT];
    void *random; /* on the device; every operand is filled from it */

    /* A family makes those that it needs. On CUDA, `data` is an array's native pointer. */
    int n;
    bool has_operands;
    hoist_matrix a, b, c, d, e;
    hoist_vector x, y, pivots, tau, values;
    struct sparse_pair poisson;

    struct workspace work;
};

static inline const void *native(const struct rig *r, enum constant constant) {
    return &r->native_constants[constant];
}

/* Calls the one of four functions that has the rig's type. Arrays and scalars go as void pointers,
 * so one list of arguments fits them all. */
#define BY_TYPE(r, s, d, c, z, ...)                            \
    VENDOR((r)->type == HOIST_FLOAT           ? s(__VA_ARGS__) \
           : (r)->type == HOIST_DOUBLE        ? d(__VA_ARGS__) \
           : (r)->type == HOIST_COMPLEX_FLOAT ? c(__VA_ARGS__) \
                                              : z(__VA_ARGS__))
#define BY_NAMES(r, prefix, real, complex, ...)                                          \
    BY_TYPE(r, prefix##S##real, prefix##D##real, prefix##C##complex, prefix##Z##complex, \
            __VA_ARGS__)
#define BLAS_PAIR(r, real, complex, ...) BY_NAMES(r, cublas, real, complex, (r)->blas, __VA_ARGS__)
#define BLAS(r, name, ...) BLAS_PAIR(r, name, name, __VA_ARGS__)

void rig_open(struct rig *r);
void rig_set_type(struct rig *r, hoist_type type);
void rig_close(struct rig *r);

hoist_matrix new_matrix(struct rig *r, int64_t rows, int64_t columns);
hoist_vector new_vector(struct rig *r, hoist_type type, int64_t length);
void free_operands(struct rig *r);

/* Grows the workspace to at least these sizes. */
void reserve_workspace(struct rig *r, size_t device_bytes, size_t host_bytes);
void free_workspace(struct rig *r);

/* These do without Hoist, so that a fault in one of its operations spoils no other case. */
void wait_for_stream(struct rig *r);
void *copy_to_device(struct rig *r, const void *host, size_t bytes);
void copy_matrix(struct rig *r, const hoist_matrix *from, const hoist_matrix *to);
void randomize_matrix(struct rig *r, const hoist_matrix *matrix);
void randomize_inputs(struct rig *r);
void give_a_unit_diagonal(struct rig *r);
/* Then a is positive definite, and thousands of products or solves with it stay finite. */
void bring_a_near_identity(struct rig *r);

#endif
