#include "backend/cuda/cublas.h"

#include <stdio.h>

#include "backend/cuda/search.h"
#include "base/blas_abi.h"
#include "base/library.h"

#define MEMBER(symbol, ...) int (*symbol)(__VA_ARGS__);
static struct {
    CUBLAS_FUNCTIONS(MEMBER)
    const char *(*cublasGetStatusString)(int);
    any_function routines[LEVEL3_COUNT];
    any_function geam[TYPE_COUNT];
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
    for (enum routine routine = 0; routine < LEVEL3_COUNT; routine++)
        TRY(library_function(*library, routine_symbols[routine], &cublas.routines[routine]));
    static const char *const geams[] = {"cublasSgeam", "cublasDgeam", "cublasCgeam", "cublasZgeam"};
    for (enum element_type type = 0; type < TYPE_COUNT; type++)
        TRY(library_function(*library, geams[type], &cublas.geam[type]));
    cublas.library = *library;
    return HOIST_OK;
}

void vendor_version(int (*get_property)(int, int *), char *version, size_t size) {
    int major = 0;
    int minor = 0;
    int patch = 0;
    get_property(PROPERTY_MAJOR, &major);
    get_property(PROPERTY_MINOR, &minor);
    get_property(PROPERTY_PATCH, &patch);
    snprintf(version, size, "%d.%d.%d", major, minor, patch);
}

void cublas_version(char *version, size_t size) {
    vendor_version(cublas.cublasGetProperty, version, size);
}

hoist_status cublas_open(cuda_stream stream, cublas_handle *handle) {
    cublas_handle made = NULL;
    TRY(CUBLAS(cublasCreate_v2, &made));
    hoist_status status = CUBLAS(cublasSetStream_v2, made, stream);
    if (status == HOIST_OK)
        *handle = made;
    else
        cublas_close(made);
    return status;
}

void cublas_close(cublas_handle handle) {
    cublas.cublasDestroy_v2(handle);
}

#define AS(list) ((int (*)(CUBLAS_##list(void, void, void)))function)

static int launch(any_function function, cublas_handle handle, const struct level3_call *call) {
    union native_scalar alpha = native_scalar(call->alpha, call->type);
    union native_scalar beta = native_scalar(call->beta, call->type);
    int trans = cublas_trans(call->trans_a);
    int side = cublas_side(call->side);
    int uplo = cublas_uplo(call->uplo);
    int diag = cublas_diag(call->diag);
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
        return AS(GEMM)(handle, trans, cublas_trans(call->trans_b), m, n, k, &alpha, a, lda, b, ldb,
                        &beta, c, ldc);
    }
}

/* With NVIDIA_TF32_OVERRIDE=1, the default mode rounds single precision to 10 bits. */
static hoist_status keep_precision(cublas_handle handle, enum element_type type) {
    return CUBLAS(cublasSetMathMode, handle,
                  is_double(type) ? BLAS_DEFAULT_MATH : BLAS_PEDANTIC_MATH);
}

hoist_status cublas_level3(cublas_handle handle, const struct level3_call *call) {
    enum routine routine = level3_routine(call);
    TRY(keep_precision(handle, call->type));
    return check(launch(cublas.routines[routine], handle, call), routine_symbols[routine], __func__,
                 __LINE__);
}

hoist_status cublas_copy(cublas_handle handle, char trans, double factor,
                         const struct device_matrix *from, const struct device_matrix *to) {
    union native_scalar alpha = native_scalar((struct scalar){factor, 0}, to->type);
    union native_scalar zero = {.doubles = {0}};
    return check(((int (*)(CUBLAS_GEAM(void)))cublas.geam[to->type])(
                     handle, cublas_trans(trans), BLAS_PLAIN, (int)to->rows, (int)to->columns,
                     &alpha, from->data, (int)from->ld, &zero, to->data, (int)to->ld, to->data,
                     (int)to->ld),
                 "cublasXgeam", __func__, __LINE__);
}

hoist_status cublas_batched_gemm(cublas_handle handle, any_function *function,
                                 const struct level3_call *call, const struct batch *batch) {
    static const char *const symbols[] = {"cublasSgemmStridedBatched", "cublasDgemmStridedBatched",
                                          "cublasCgemmStridedBatched", "cublasZgemmStridedBatched"};
    if (!*function)
        TRY(library_function(cublas.library, symbols[call->type], function));
    TRY(keep_precision(handle, call->type));
    union native_scalar alpha = native_scalar(call->alpha, call->type);
    union native_scalar beta = native_scalar(call->beta, call->type);
#define MEMBERS(operand) \
    call->matrices[operand].data, (int)call->matrices[operand].ld, batch->strides[operand]
    return check(((int (*)(CUBLAS_BATCHED(void)))*function)(
                     handle, cublas_trans(call->trans_a), cublas_trans(call->trans_b), (int)call->m,
                     (int)call->n, (int)call->k, &alpha, MEMBERS(OPERAND_A), MEMBERS(OPERAND_B),
                     &beta, MEMBERS(OPERAND_C), (int)batch->count),
                 symbols[call->type], __func__, __LINE__);
}

typedef void cublas_element, cublas_real;

// clang-format off
#define FLAG_VALUE(name) , cublas_##name(given->name)
#define RESULT_NOTHING
#define RESULT_ELEMENT , number
#define RESULT_REAL , number
#define RESULT_INDEX , index
#define VECTOR_CASE(operation, list, result, ...) \
    case VECTOR_##operation: \
        return ((int (*)(CUBLAS_VECTOR(list, result)))function)( \
            handle list##_VECTORS(FLAG_VALUE, VALUE_OF, VALUE_OF, VALUE_OF, VALUE_OF) RESULT_##result);
// clang-format on

static int launch_vector(any_function function, cublas_handle handle,
                         const struct vector_call *call, void *number, int64_t *index) {
    struct vector_arguments *given = &(struct vector_arguments){0};
    vector_arguments(call, given);
    switch (call->operation) {
        VECTOR_OPERATIONS(VECTOR_CASE)
    default:
        return 0;
    }
}

hoist_status cublas_vector(cublas_handle handle, any_function *function,
                           const struct vector_call *call, struct vector_result *result) {
    if (!*function) {
        char symbol[32];
        snprintf(symbol, sizeof symbol, "cublas%s_v2_64", vector_routine_name(call));
        TRY(library_function(cublas.library, symbol, function));
    }
    TRY(keep_precision(handle, call->type));
    union native_scalar number = {.doubles = {0}};
    int64_t position = 0;
    TRY(check(launch_vector(*function, handle, call, &number, &position), vector_routine_name(call),
              __func__, __LINE__));
    *result = (struct vector_result){scalar_at(call->type, &number, 0), position - 1};
    return HOIST_OK;
}
