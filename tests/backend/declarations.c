/* Compiles only if Hoist's own declarations of CUDA agree with the toolkit's headers. */
#include <cublas_v2.h>
#include <cuda.h>
#include <cusolverDn.h>

#define VENDOR_ENUM(name) name
#define VENDOR_STRUCT(name, ours) name
#include "backend/cuda/cusolver.h"

#define SAME_VALUE(name, vendor_name, value) \
    _Static_assert((int)(name) == (int)(vendor_name), #name);
DRIVER_CONSTANTS(SAME_VALUE)
CUBLAS_CONSTANTS(SAME_VALUE)
CUSOLVER_CONSTANTS(SAME_VALUE)

#define SAME_TYPE(result, symbol, ...) \
    _Static_assert(__builtin_types_compatible_p(__typeof__(symbol), result(__VA_ARGS__)), #symbol);
#define DRIVER_FUNCTION(...) SAME_TYPE(CUresult, __VA_ARGS__)
#define CUBLAS_FUNCTION(...) SAME_TYPE(cublasStatus_t, __VA_ARGS__)
DRIVER_FUNCTIONS(DRIVER_FUNCTION)
CUBLAS_FUNCTIONS(CUBLAS_FUNCTION)
SAME_TYPE(const char *, cublasGetStatusString, cublasStatus_t)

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

#define GEAM(letter) CUBLAS_FUNCTION(cublas##letter##geam, CUBLAS_GEAM(ELEMENT_TYPE_##letter))
GEAM(S)
GEAM(D)
GEAM(C)
GEAM(Z)

#define CUSOLVER_FUNCTION(...) SAME_TYPE(cusolverStatus_t, __VA_ARGS__)
CUSOLVER_FUNCTIONS(CUSOLVER_FUNCTION)
CUSOLVER_OPTIONAL_FUNCTIONS(CUSOLVER_FUNCTION)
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
SAME_END(from, src)
SAME_END(to, dst)
SAME_PLACE(width_bytes, WidthInBytes)
SAME_PLACE(height, Height)

/* Hoist passes every enum as an int. */
_Static_assert(sizeof(CUresult) == sizeof(int) && sizeof(cublasOperation_t) == sizeof(int),
               "enums");
