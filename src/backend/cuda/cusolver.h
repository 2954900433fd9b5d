/* The part of cuSOLVER that Hoist uses, declared here so that it builds without the toolkit. */
#ifndef HOIST_BACKEND_CUDA_CUSOLVER_H
#define HOIST_BACKEND_CUDA_CUSOLVER_H

#include "backend/cuda/cublas.h"

typedef struct cusolverDnContext *cusolver_handle;
typedef struct cusolverDnParams *cusolver_params;

#define CUSOLVER_CONSTANTS(X)                               \
    X(SOLVER_ALLOC_FAILED, CUSOLVER_STATUS_ALLOC_FAILED, 2) \
    X(SOLVER_VALUES_ONLY, CUSOLVER_EIG_MODE_NOVECTOR, 0)    \
    X(SOLVER_VECTORS, CUSOLVER_EIG_MODE_VECTOR, 1)          \
    X(DATA_S, CUDA_R_32F, 0)                                \
    X(DATA_D, CUDA_R_64F, 1)                                \
    X(DATA_C, CUDA_C_32F, 4)                                \
    X(DATA_Z, CUDA_C_64F, 5)

enum { CUSOLVER_CONSTANTS(VENDOR_CONSTANT) };

/* Most routines come as a pair that differs only at the end: one sizes the workspace, one takes it.
 * Q is `const` in the first. */
#define SOLVER_DATA VENDOR_ENUM(cudaDataType)
#define SOLVER_JOB VENDOR_ENUM(cusolverEigMode_t)
#define SOLVER_HANDLES cusolver_handle, cusolver_params
#define SOLVER_VECTOR(Q) SOLVER_DATA, Q void *
#define SOLVER_MATRIX(Q) SOLVER_VECTOR(Q), int64_t
#define SOLVER_SIZES SOLVER_DATA, size_t *, size_t *
#define SOLVER_BUFFERS SOLVER_DATA, void *, size_t, void *, size_t, int *

#define SOLVER_GETRF(Q) SOLVER_HANDLES, int64_t, int64_t, SOLVER_MATRIX(Q)
#define SOLVER_POTRF(Q) SOLVER_HANDLES, CUBLAS_UPLO, int64_t, SOLVER_MATRIX(Q)
#define SOLVER_GEQRF(Q) SOLVER_GETRF(Q), SOLVER_VECTOR(Q)
#define SOLVER_SYEVD(Q) \
    SOLVER_HANDLES, SOLVER_JOB, CUBLAS_UPLO, int64_t, SOLVER_MATRIX(Q), SOLVER_VECTOR(Q)
#define SOLVER_SPECTRUM(Q) \
    int64_t, SOLVER_MATRIX(Q), SOLVER_VECTOR(Q), SOLVER_MATRIX(Q), SOLVER_MATRIX(Q)
#define SOLVER_GESVD(Q) SOLVER_HANDLES, signed char, signed char, int64_t, SOLVER_SPECTRUM(Q)
#define SOLVER_GESVDP(Q) SOLVER_HANDLES, SOLVER_JOB, int, int64_t, SOLVER_SPECTRUM(Q)
#define SOLVER_GEEV(Q) SOLVER_HANDLES, SOLVER_JOB, SOLVER_JOB, SOLVER_SPECTRUM(Q)

#define CUSOLVER_FUNCTIONS(X)                                                                 \
    X(cusolverDnCreate, cusolver_handle *)                                                    \
    X(cusolverDnDestroy, cusolver_handle)                                                     \
    X(cusolverDnCreateParams, cusolver_params *)                                              \
    X(cusolverDnDestroyParams, cusolver_params)                                               \
    X(cusolverDnSetStream, cusolver_handle, cuda_stream)                                      \
    X(cusolverGetProperty, VENDOR_ENUM(libraryPropertyType), int *)                           \
    X(cusolverDnXgetrf_bufferSize, SOLVER_GETRF(const), SOLVER_SIZES)                         \
    X(cusolverDnXgetrf, SOLVER_GETRF(), int64_t *, SOLVER_BUFFERS)                            \
    X(cusolverDnXgetrs, SOLVER_HANDLES, CUBLAS_TRANS, int64_t, int64_t, SOLVER_MATRIX(const), \
      const int64_t *, SOLVER_MATRIX(), int *)                                                \
    X(cusolverDnXpotrf_bufferSize, SOLVER_POTRF(const), SOLVER_SIZES)                         \
    X(cusolverDnXpotrf, SOLVER_POTRF(), SOLVER_BUFFERS)                                       \
    X(cusolverDnXgeqrf_bufferSize, SOLVER_GEQRF(const), SOLVER_SIZES)                         \
    X(cusolverDnXgeqrf, SOLVER_GEQRF(), SOLVER_BUFFERS)                                       \
    X(cusolverDnXsyevd_bufferSize, SOLVER_SYEVD(const), SOLVER_SIZES)                         \
    X(cusolverDnXsyevd, SOLVER_SYEVD(), SOLVER_BUFFERS)                                       \
    X(cusolverDnXgesvd_bufferSize, SOLVER_GESVD(const), SOLVER_SIZES)                         \
    X(cusolverDnXgesvd, SOLVER_GESVD(), SOLVER_BUFFERS)                                       \
    X(cusolverDnXgesvdp_bufferSize, SOLVER_GESVDP(const), SOLVER_SIZES)                       \
    X(cusolverDnXgesvdp, SOLVER_GESVDP(), SOLVER_BUFFERS, double *)

/* New in CUDA 12.6. */
#define CUSOLVER_OPTIONAL_FUNCTIONS(X)                              \
    X(cusolverDnXgeev_bufferSize, SOLVER_GEEV(const), SOLVER_SIZES) \
    X(cusolverDnXgeev, SOLVER_GEEV(), SOLVER_BUFFERS)

/* These have a name for each type, and 32-bit sizes. X(orgqr, ormqr, type) */
#define CUSOLVER_TYPED_FUNCTIONS(X)               \
    X(cusolverDnSorgqr, cusolverDnSormqr, TYPE_S) \
    X(cusolverDnDorgqr, cusolverDnDormqr, TYPE_D) \
    X(cusolverDnCungqr, cusolverDnCunmqr, TYPE_C) \
    X(cusolverDnZungqr, cusolverDnZunmqr, TYPE_Z)
#define SOLVER_ORGQR(E, Q) cusolver_handle, int, int, int, Q E *, int, const E *
#define SOLVER_ORMQR(E, Q) \
    cusolver_handle, CUBLAS_SIDE, CUBLAS_TRANS, int, int, int, const E *, int, const E *, Q E *, int
#define SOLVER_TYPED_BUFFER(E) E *, int, int *

static inline int cuda_data_type(enum element_type type) {
    static const int types[TYPE_COUNT] = {DATA_S, DATA_D, DATA_C, DATA_Z};
    return types[type];
}

struct cusolver_handles {
    cusolver_handle handle;
    cusolver_params params;
};

struct cusolver_buffers {
    void *device, *host;
    size_t device_bytes, host_bytes;
    int *info;           /* on the device */
    double perturbation; /* what gesvdp added to the matrix */
};

/* cuBLAS must be loaded. */
hoist_status cusolver_load(void **library);
void cusolver_version(char *version, size_t size);

hoist_status cusolver_check(int code, const char *call, const char *function, const char *file,
                            int line);

hoist_status cusolver_open(cuda_stream stream, struct cusolver_handles *handles);
void cusolver_close(const struct cusolver_handles *handles);

/* Launches the call, or just fills in the sizes if `buffers` has no `info`. gesdd is run as gesvdp,
 * which gives V where LAPACK gives its adjoint. */
hoist_status cusolver_call(const struct cusolver_handles *handles, const struct lapack_call *call,
                           struct cusolver_buffers *buffers);

#endif
