/* The part of cuBLAS that Hoist uses, declared here so that it builds without the toolkit. */
#ifndef HOIST_BACKEND_CUDA_CUBLAS_H
#define HOIST_BACKEND_CUDA_CUBLAS_H

#include "backend/backend.h"
#include "backend/cuda/driver.h"

typedef struct cublasContext *cublas_handle;

#define CUBLAS_CONSTANTS(X)                             \
    X(BLAS_ALLOC_FAILED, CUBLAS_STATUS_ALLOC_FAILED, 3) \
    X(BLAS_PEDANTIC_MATH, CUBLAS_PEDANTIC_MATH, 2)      \
    X(BLAS_DEFAULT_MATH, CUBLAS_DEFAULT_MATH, 0)        \
    X(BLAS_PLAIN, CUBLAS_OP_N, 0)                       \
    X(BLAS_TRANSPOSED, CUBLAS_OP_T, 1)                  \
    X(BLAS_CONJUGATED, CUBLAS_OP_C, 2)                  \
    X(BLAS_LOWER, CUBLAS_FILL_MODE_LOWER, 0)            \
    X(BLAS_UPPER, CUBLAS_FILL_MODE_UPPER, 1)            \
    X(BLAS_NON_UNIT, CUBLAS_DIAG_NON_UNIT, 0)           \
    X(BLAS_UNIT, CUBLAS_DIAG_UNIT, 1)                   \
    X(BLAS_LEFT, CUBLAS_SIDE_LEFT, 0)                   \
    X(BLAS_RIGHT, CUBLAS_SIDE_RIGHT, 1)                 \
    X(PROPERTY_MAJOR, MAJOR_VERSION, 0)                 \
    X(PROPERTY_MINOR, MINOR_VERSION, 1)                 \
    X(PROPERTY_PATCH, PATCH_LEVEL, 2)

enum { CUBLAS_CONSTANTS(VENDOR_CONSTANT) };

#define CUBLAS_FUNCTIONS(X)                                        \
    X(cublasCreate_v2, cublas_handle *)                            \
    X(cublasDestroy_v2, cublas_handle)                             \
    X(cublasSetStream_v2, cublas_handle, cuda_stream)              \
    X(cublasSetMathMode, cublas_handle, VENDOR_ENUM(cublasMath_t)) \
    X(cublasGetProperty, VENDOR_ENUM(libraryPropertyType), int *)

/* The parameters of each kind of routine, given the types of an element, alpha and beta. */
#define CUBLAS_TRANS VENDOR_ENUM(cublasOperation_t)
#define CUBLAS_UPLO VENDOR_ENUM(cublasFillMode_t)
#define CUBLAS_SIDE VENDOR_ENUM(cublasSideMode_t)
#define CUBLAS_GEMM(E, A, B)                                                             \
    cublas_handle, CUBLAS_TRANS, CUBLAS_TRANS, int, int, int, const A *, const E *, int, \
        const E *, int, const B *, E *, int
#define CUBLAS_SYMM(E, A, B)                                                                      \
    cublas_handle, CUBLAS_SIDE, CUBLAS_UPLO, int, int, const A *, const E *, int, const E *, int, \
        const B *, E *, int
#define CUBLAS_SYRK(E, A, B)                                                                       \
    cublas_handle, CUBLAS_UPLO, CUBLAS_TRANS, int, int, const A *, const E *, int, const B *, E *, \
        int
#define CUBLAS_SYR2K(E, A, B)                                                                      \
    cublas_handle, CUBLAS_UPLO, CUBLAS_TRANS, int, int, const A *, const E *, int, const E *, int, \
        const B *, E *, int
#define CUBLAS_TRIANGLE(E, A)                                                                  \
    cublas_handle, CUBLAS_SIDE, CUBLAS_UPLO, CUBLAS_TRANS, VENDOR_ENUM(cublasDiagType_t), int, \
        int, const A *, const E *, int
#define CUBLAS_TRMM(E, A, B) CUBLAS_TRIANGLE(E, A), const E *, int, E *, int
#define CUBLAS_TRSM(E, A, B) CUBLAS_TRIANGLE(E, A), E *, int
#define CUBLAS_GEAM(E)                                                                         \
    cublas_handle, CUBLAS_TRANS, CUBLAS_TRANS, int, int, const E *, const E *, int, const E *, \
        const E *, int, E *, int

#define CUBLAS_BATCHED(E)                                                                \
    cublas_handle, CUBLAS_TRANS, CUBLAS_TRANS, int, int, int, const E *, const E *, int, \
        long long, const E *, int, long long, const E *, E *, int, long long, int

/* The parameters of levels 1 and 2, for whichever types cublas_element and cublas_real name. */
// clang-format off
#define CUBLAS_FLAG(name) , CUBLAS_FLAG_##name
#define CUBLAS_FLAG_trans CUBLAS_TRANS
#define CUBLAS_FLAG_uplo CUBLAS_UPLO
#define CUBLAS_FLAG_diag VENDOR_ENUM(cublasDiagType_t)
#define CUBLAS_INTEGER(name) , int64_t
#define CUBLAS_READ(name) , const cublas_element *
#define CUBLAS_READ_REAL(name) , const cublas_real *
#define CUBLAS_WRITTEN(name) , cublas_element *
#define CUBLAS_GIVES_NOTHING
#define CUBLAS_GIVES_ELEMENT , cublas_element *
#define CUBLAS_GIVES_REAL , cublas_real *
#define CUBLAS_GIVES_INDEX , int64_t *
#define CUBLAS_VECTOR(list, result) cublas_handle \
    list##_VECTORS(CUBLAS_FLAG, CUBLAS_INTEGER, CUBLAS_READ, CUBLAS_READ_REAL, CUBLAS_WRITTEN) \
    CUBLAS_GIVES_##result
// clang-format on

static inline int cublas_diag(char flag) {
    return flag == 'U' ? BLAS_UNIT : BLAS_NON_UNIT;
}

static inline int cublas_trans(char flag) {
    if (flag == 'N')
        return BLAS_PLAIN;
    return flag == 'T' ? BLAS_TRANSPOSED : BLAS_CONJUGATED;
}

static inline int cublas_side(char flag) {
    return flag == 'L' ? BLAS_LEFT : BLAS_RIGHT;
}

static inline int cublas_uplo(char flag) {
    return flag == 'L' ? BLAS_LOWER : BLAS_UPPER;
}

/* Loads cuBLAS from a CUDA no newer than `newest`, unless it is loaded. */
hoist_status cublas_load(int newest, void **library);
void cublas_version(char *version, size_t size);

hoist_status cublas_open(cuda_stream stream, cublas_handle *handle);
void cublas_close(cublas_handle handle);
hoist_status cublas_level3(cublas_handle handle, const struct level3_call *call);

/* As in struct backend. A `function` that is null is looked up first. */
hoist_status cublas_copy(cublas_handle handle, char trans, double factor,
                         const struct device_matrix *from, const struct device_matrix *to);
hoist_status cublas_vector(cublas_handle handle, any_function *function,
                           const struct vector_call *call, struct vector_result *result);
hoist_status cublas_batched_gemm(cublas_handle handle, any_function *function,
                                 const struct level3_call *call, const struct batch *batch);

/* Writes a vendor's version, given its GetProperty function. */
void vendor_version(int (*get_property)(int, int *), char *version, size_t size);

#endif
