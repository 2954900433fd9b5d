/* Compiles only if Hoist's own declarations of CUDA agree with the toolkit's headers. */
#include <cublas_v2.h>
#include <cuda.h>
#define DISABLE_CUSOLVER_DEPRECATED
#include <cusolverDn.h>
#include <cusolverSp.h>
#include <cusparse.h>
#include <nvrtc.h>

#include "same.h"

#include "backend/cuda/cusparse.h"
#include "backend/cuda/nvrtc.h"

DRIVER_CONSTANTS(SAME_VALUE)
CUBLAS_CONSTANTS(SAME_VALUE)
CUSOLVER_CONSTANTS(SAME_VALUE)
CUSPARSE_CONSTANTS(SAME_VALUE)

#define DRIVER_FUNCTION(...) SAME_TYPE(CUresult, __VA_ARGS__)
#define CUBLAS_FUNCTION(...) SAME_TYPE(cublasStatus_t, __VA_ARGS__)
DRIVER_FUNCTIONS(DRIVER_FUNCTION)
CUBLAS_FUNCTIONS(CUBLAS_FUNCTION)
SAME_TYPE(const char *, cublasGetStatusString, cublasStatus_t)

#define NVRTC_FUNCTION(...) SAME_TYPE(nvrtcResult, __VA_ARGS__)
NVRTC_FUNCTIONS(NVRTC_FUNCTION)
SAME_TYPE(const char *, nvrtcGetErrorString, nvrtcResult)

#define ELEMENT_TYPE_S float
#define ELEMENT_TYPE_D double
#define ELEMENT_TYPE_C cuComplex
#define ELEMENT_TYPE_Z cuDoubleComplex
#define SCALAR_float(element) float
#define SCALAR_double(element) double
#define SCALAR_by_address(element) element
#define ROUTINE(name, vendor, operation, type, list, alpha_type, beta_type, ...)       \
    CUBLAS_FUNCTION(cublas##vendor##_v2,                                               \
                    CUBLAS_##list(ELEMENT_##type, SCALAR_##alpha_type(ELEMENT_##type), \
                                  SCALAR_##beta_type(ELEMENT_##type)))
LEVEL3_ROUTINES(ROUTINE, )

#define EXTENSIONS(letter)                                                    \
    CUBLAS_FUNCTION(cublas##letter##geam, CUBLAS_GEAM(ELEMENT_TYPE_##letter)) \
    CUBLAS_FUNCTION(cublas##letter##gemmStridedBatched, CUBLAS_BATCHED(ELEMENT_TYPE_##letter))
EXTENSIONS(S)
EXTENSIONS(D)
EXTENSIONS(C)
EXTENSIONS(Z)

#define VECTOR(vendor, type, real, list, result)                             \
    {                                                                        \
        typedef ELEMENT_TYPE_##type cublas_element;                          \
        typedef real cublas_real;                                            \
        CUBLAS_FUNCTION(cublas##vendor##_v2_64, CUBLAS_VECTOR(list, result)) \
    }
#define VECTORS(operation, list, result, s, d, c, z) \
    VECTOR(s, S, float, list, result)                \
    VECTOR(d, D, double, list, result)               \
    VECTOR(c, C, float, list, result) VECTOR(z, Z, double, list, result)
void levels_1_and_2(void){VECTOR_OPERATIONS(VECTORS)}

#define CUSPARSE_FUNCTION(...) SAME_TYPE(cusparseStatus_t, __VA_ARGS__)
CUSPARSE_FUNCTIONS(CUSPARSE_FUNCTION) SPARSE_DESCRIPTION_FUNCTIONS(CUSPARSE_FUNCTION)
#if CUSPARSE_VERSION >= 12300
    CUSPARSE_OPTIONAL_FUNCTIONS(CUSPARSE_FUNCTION)
#endif
        SAME_TYPE(const char *, cusparseGetErrorString, cusparseStatus_t)

#define CUSOLVER_FUNCTION(...) SAME_TYPE(cusolverStatus_t, __VA_ARGS__)
            CUSOLVER_FUNCTIONS(CUSOLVER_FUNCTION) CUSOLVER_OPTIONAL_FUNCTIONS(CUSOLVER_FUNCTION)
                SPARSE_SOLVER_FUNCTIONS(CUSOLVER_FUNCTION) CUSOLVER_FUNCTION(cusolverSpDcsrlsvchol,
                                                                             SPARSE_SOLVE(double))
                    CUSOLVER_FUNCTION(cusolverSpDcsrlsvqr, SPARSE_SOLVE(double))
                        CUSOLVER_FUNCTION(cusolverSpZcsrlsvchol, SPARSE_SOLVE(cuDoubleComplex))
                            CUSOLVER_FUNCTION(cusolverSpZcsrlsvqr, SPARSE_SOLVE(cuDoubleComplex))
#define SIZED(symbol, list, element)                                    \
    CUSOLVER_FUNCTION(symbol##_bufferSize, list(element, const), int *) \
    CUSOLVER_FUNCTION(symbol, list(element, ), SOLVER_TYPED_BUFFER(element))
#define TYPED(generate, multiply, type) \
    SIZED(generate, SOLVER_ORGQR, ELEMENT_##type) SIZED(multiply, SOLVER_ORMQR, ELEMENT_##type)
                                CUSOLVER_TYPED_FUNCTIONS(TYPED)

#define SAME_PLACE(ours, theirs) \
    _Static_assert(offsetof(struct cuda_copy, ours) == offsetof(CUDA_MEMCPY2D, theirs), #theirs);
#define SAME_END(ours, theirs)                  \
    SAME_PLACE(ours.memory, theirs##MemoryType) \
    SAME_PLACE(ours.host, theirs##Host)         \
    SAME_PLACE(ours.device, theirs##Device)     \
    SAME_PLACE(ours.pitch, theirs##Pitch)
                                    SAME_END(from, src) SAME_END(to, dst)
                                        SAME_PLACE(width_bytes, WidthInBytes)
                                            SAME_PLACE(height, Height)

    /* Hoist passes every enum as an int. */
    _Static_assert(sizeof(CUresult) == sizeof(int) && sizeof(cublasOperation_t) == sizeof(int),
                   "enums");
