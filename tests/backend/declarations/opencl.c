/* Compiles only if Hoist's own declarations of OpenCL and CLBlast agree with their headers. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <clblast_c.h>

#include "same.h"

#include "backend/opencl/clblast.h"
#include "base/blas_abi.h"

OPENCL_CONSTANTS(SAME_VALUE)
OPENCL_FAILURES(SAME_VALUE)
#define OPENCL_FUNCTION(symbol, result, ...) SAME_TYPE(result, symbol, __VA_ARGS__)
OPENCL_FUNCTIONS(OPENCL_FUNCTION)

SAME_VALUE(CBLAS_COLUMN_MAJOR, CLBlastLayoutColMajor, )
SAME_VALUE(CBLAS_FIRST_TRANS, CLBlastTransposeNo, )
SAME_VALUE(CBLAS_FIRST_TRANS + 1, CLBlastTransposeYes, )
SAME_VALUE(CBLAS_FIRST_TRANS + 2, CLBlastTransposeConjugate, )

#define ROUTINES(letter, theirs, ours)                                                         \
    SAME_TYPE(CLBlastStatusCode, CLBlast##letter##GemmTempBufferSize, CLBLAST_TEMP_SIZE)       \
    SAME_TYPE(CLBlastStatusCode, CLBlast##letter##gemmWithTempBuffer, CLBLAST_GEMM(theirs))    \
    SAME_TYPE(CLBlastStatusCode, CLBlast##letter##gemmStridedBatched, CLBLAST_BATCHED(theirs)) \
    _Static_assert(sizeof(theirs) == sizeof(ours) && _Alignof(theirs) == _Alignof(ours), #theirs);
ROUTINES(S, float, float)
ROUTINES(D, double, double)
ROUTINES(C, cl_float2, union clblast_complex_float)
ROUTINES(Z, cl_double2, union clblast_complex_double)
