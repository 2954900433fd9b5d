/* The parts of cuSPARSE and of cuSOLVER's sparse module that Hoist uses, declared here so that it
 * builds without the toolkit. */
#ifndef HOIST_BACKEND_CUDA_CUSPARSE_H
#define HOIST_BACKEND_CUDA_CUSPARSE_H

#include "backend/cuda/cusolver.h"

typedef struct cusparseContext *cusparse_handle;
typedef struct cusolverSpContext *sparse_solver_handle;
struct cusparseSpMatDescr;
struct cusparseDnVecDescr;
struct cusparseDnMatDescr;
struct cusparseMatDescr;

#define CUSPARSE_CONSTANTS(X)                                       \
    X(SPARSE_ALLOC_FAILED, CUSPARSE_STATUS_ALLOC_FAILED, 2)         \
    X(SPARSE_PLAIN, CUSPARSE_OPERATION_NON_TRANSPOSE, 0)            \
    X(SPARSE_TRANSPOSED, CUSPARSE_OPERATION_TRANSPOSE, 1)           \
    X(SPARSE_CONJUGATED, CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE, 2) \
    X(SPARSE_INDEX_32, CUSPARSE_INDEX_32I, 2)                       \
    X(SPARSE_INDEX_64, CUSPARSE_INDEX_64I, 3)                       \
    X(SPARSE_FROM_ZERO, CUSPARSE_INDEX_BASE_ZERO, 0)                \
    X(SPARSE_BY_COLUMNS, CUSPARSE_ORDER_COL, 1)                     \
    X(SPMV_DEFAULT, CUSPARSE_SPMV_ALG_DEFAULT, 0)                   \
    X(SPMM_DEFAULT, CUSPARSE_SPMM_ALG_DEFAULT, 0)

enum { CUSPARSE_CONSTANTS(VENDOR_CONSTANT) };

#define SPARSE_TRANS VENDOR_ENUM(cusparseOperation_t)
#define SPARSE_INDEX VENDOR_ENUM(cusparseIndexType_t)
#define SPARSE_PRODUCT(dense)                                                            \
    const void *, const struct cusparseSpMatDescr *, const struct dense *, const void *, \
        struct dense *, SOLVER_DATA
#define SPARSE_SPMV                                                    \
    cusparse_handle, SPARSE_TRANS, SPARSE_PRODUCT(cusparseDnVecDescr), \
        VENDOR_ENUM(cusparseSpMVAlg_t)
#define SPARSE_SPMM                                                                  \
    cusparse_handle, SPARSE_TRANS, SPARSE_TRANS, SPARSE_PRODUCT(cusparseDnMatDescr), \
        VENDOR_ENUM(cusparseSpMMAlg_t)

#define CUSPARSE_FUNCTIONS(X)                                                                     \
    X(cusparseCreate, cusparse_handle *)                                                          \
    X(cusparseDestroy, cusparse_handle)                                                           \
    X(cusparseSetStream, cusparse_handle, cuda_stream)                                            \
    X(cusparseGetProperty, VENDOR_ENUM(libraryPropertyType), int *)                               \
    X(cusparseCreateCsr, struct cusparseSpMatDescr **, int64_t, int64_t, int64_t, void *, void *, \
      void *, SPARSE_INDEX, SPARSE_INDEX, VENDOR_ENUM(cusparseIndexBase_t), SOLVER_DATA)          \
    X(cusparseDestroySpMat, const struct cusparseSpMatDescr *)                                    \
    X(cusparseCreateDnVec, struct cusparseDnVecDescr **, int64_t, void *, SOLVER_DATA)            \
    X(cusparseDestroyDnVec, const struct cusparseDnVecDescr *)                                    \
    X(cusparseCreateDnMat, struct cusparseDnMatDescr **, int64_t, int64_t, int64_t, void *,       \
      SOLVER_DATA, VENDOR_ENUM(cusparseOrder_t))                                                  \
    X(cusparseDestroyDnMat, const struct cusparseDnMatDescr *)                                    \
    X(cusparseSpMV_bufferSize, SPARSE_SPMV, size_t *)                                             \
    X(cusparseSpMV, SPARSE_SPMV, void *)                                                          \
    X(cusparseSpMM_bufferSize, SPARSE_SPMM, size_t *)                                             \
    X(cusparseSpMM, SPARSE_SPMM, void *)

/* New in CUDA 12.4. */
#define CUSPARSE_OPTIONAL_FUNCTIONS(X) X(cusparseSpMV_preprocess, SPARSE_SPMV, void *)

/* NVIDIA has deprecated the sparse solvers, so all that they need is optional. */
#define SPARSE_DESCRIPTION_FUNCTIONS(X)                   \
    X(cusparseCreateMatDescr, struct cusparseMatDescr **) \
    X(cusparseDestroyMatDescr, struct cusparseMatDescr *)
#define SPARSE_SOLVER_FUNCTIONS(X)              \
    X(cusolverSpCreate, sparse_solver_handle *) \
    X(cusolverSpDestroy, sparse_solver_handle)  \
    X(cusolverSpSetStream, sparse_solver_handle, cuda_stream)
#define SPARSE_SOLVE(E)                                                                \
    sparse_solver_handle, int, int, struct cusparseMatDescr *, const E *, const int *, \
        const int *, const E *, double, int, E *, int *

struct device_buffer {
    char *memory;
    size_t bytes;
};

struct cusparse_handles {
    cusparse_handle handle;
    struct device_buffer spmm_buffer;
    sparse_solver_handle solver;
    struct cusparseMatDescr *description;
};

/* cuBLAS must be loaded. */
hoist_status cusparse_load(void **library);
void cusparse_version(char *version, size_t size);
void cusparse_close(const struct cusparse_handles *handles);

#endif
