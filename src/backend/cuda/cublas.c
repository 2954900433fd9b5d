#include "backend/cuda/cublas.h"

#include <stdio.h>

#include "backend/cuda/search.h"
#include "base/library.h"

#define MEMBER(symbol, ...) int (*symbol)(__VA_ARGS__);
static struct {
    CUBLAS_FUNCTIONS(MEMBER)
    const char *(*cublasGetStatusString)(int);
    any_function routines[ROUTINE_COUNT];
    void *library;
} cublas;

#define SYMBOL(name, vendor, ...) "cublas" #vendor "_v2",
static const char *const routine_symbols[] = {LEVEL3_ROUTINES(SYMBOL, )};

static hoist_status check(int code, const char *call, const char *function, int line) {
    if (code == 0)
        return HOIST_OK;
    hoist_status status = code == BLAS_ALLOC_FAILED ? HOIST_NO_MEMORY : HOIST_CUBLAS_ERROR;
    record_error(status, code, function, __FILE__, line, "%s: %s (cuBLAS status %d)", call,
                 cublas.cublasGetStatusString(code), code);
    return status;
}

#define CUBLAS(symbol, ...) check(cublas.symbol(__VA_ARGS__), #symbol, __func__, __LINE__)

hoist_status cublas_load(int newest, void **library) {
    *library = cublas.library;
    if (*library)
        return HOIST_OK;
    TRY(search_cublas(newest, library));
#define LOAD(symbol, ...) TRY(library_function(*library, #symbol, (any_function *)&cublas.symbol));
    CUBLAS_FUNCTIONS(LOAD)
    LOAD(cublasGetStatusString, )
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++)
        TRY(library_function(*library, routine_symbols[routine], &cublas.routines[routine]));
    cublas.library = *library;
    return HOIST_OK;
}

void cublas_version(char *version, size_t size) {
    int major = 0;
    int minor = 0;
    int patch = 0;
    cublas.cublasGetProperty(PROPERTY_MAJOR, &major);
    cublas.cublasGetProperty(PROPERTY_MINOR, &minor);
    cublas.cublasGetProperty(PROPERTY_PATCH, &patch);
    snprintf(version, size, "%d.%d.%d", major, minor, patch);
}

hoist_status cublas_open(cuda_stream stream, cublas_handle *handle) {
    TRY(CUBLAS(cublasCreate_v2, handle));
    return CUBLAS(cublasSetStream_v2, *handle, stream);
}

void cublas_close(cublas_handle handle) {
    cublas.cublasDestroy_v2(handle);
}

static int trans_of(char flag) {
    if (flag == 'N')
        return BLAS_PLAIN;
    return flag == 'T' ? BLAS_TRANSPOSED : BLAS_CONJUGATED;
}

#define AS(list) ((int (*)(CUBLAS_##list(void, void, void)))function)

static int launch(any_function function, cublas_handle handle, const struct level3_call *call) {
    union native_scalar alpha = native_scalar(call->alpha, call->type);
    union native_scalar beta = native_scalar(call->beta, call->type);
    int trans = trans_of(call->trans_a);
    int side = call->side == 'L' ? BLAS_LEFT : BLAS_RIGHT;
    int uplo = call->uplo == 'L' ? BLAS_LOWER : BLAS_UPPER;
    int diag = call->diag == 'U' ? BLAS_UNIT : BLAS_NON_UNIT;
    int m = (int)call->m;
    int n = (int)call->n;
    int k = (int)call->k;
    const char *a = call->matrices[OPERAND_A].data;
    const char *b = call->matrices[OPERAND_B].data;
    char *c = call->matrices[OPERAND_C].data;
    int lda = (int)call->matrices[OPERAND_A].ld;
    int ldb = (int)call->matrices[OPERAND_B].ld;
    int ldc = (int)call->matrices[OPERAND_C].ld;

    switch (call->operation) {
    case OP_SYMM:
    case OP_HEMM:
        return AS(SYMM)(handle, side, uplo, m, n, &alpha, a, lda, b, ldb, &beta, c, ldc);
    case OP_SYRK:
    case OP_HERK:
        return AS(SYRK)(handle, uplo, trans, n, k, &alpha, a, lda, &beta, c, ldc);
    case OP_SYR2K:
    case OP_HER2K:
        return AS(SYR2K)(handle, uplo, trans, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc);
    case OP_TRMM:
        return AS(TRMM)(handle, side, uplo, trans, diag, m, n, &alpha, a, lda, b, ldb, c, ldc);
    case OP_TRSM:
        return AS(TRSM)(handle, side, uplo, trans, diag, m, n, &alpha, a, lda, c, ldc);
    default:
        return AS(GEMM)(handle, trans, trans_of(call->trans_b), m, n, k, &alpha, a, lda, b, ldb,
                        &beta, c, ldc);
    }
}

hoist_status cublas_level3(cublas_handle handle, const struct level3_call *call) {
    enum routine routine = level3_routine(call);
    /* With NVIDIA_TF32_OVERRIDE=1, the default mode rounds single precision to 10 bits. */
    TRY(CUBLAS(cublasSetMathMode, handle,
               is_double(call->type) ? BLAS_DEFAULT_MATH : BLAS_PEDANTIC_MATH));
    return check(launch(cublas.routines[routine], handle, call), routine_symbols[routine], __func__,
                 __LINE__);
}
