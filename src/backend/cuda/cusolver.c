#include "backend/cuda/cusolver.h"

#include "backend/cuda/search.h"
#include "base/library.h"

struct sized_function {
    any_function size, run;
};

#define MEMBER(symbol, ...) int (*symbol)(__VA_ARGS__);
static struct {
    CUSOLVER_FUNCTIONS(MEMBER)
    CUSOLVER_OPTIONAL_FUNCTIONS(MEMBER)
    struct sized_function orgqr[TYPE_COUNT], ormqr[TYPE_COUNT];
    void *library;
} cusolver;

hoist_status cusolver_check(int code, const char *call, const char *function, const char *file,
                            int line) {
    if (code == 0)
        return HOIST_OK;
    hoist_status status = code == SOLVER_ALLOC_FAILED ? HOIST_NO_MEMORY : HOIST_CUSOLVER_ERROR;
    record_error(status, code, function, file, line, "%s failed (cuSOLVER status %d)", call, code);
    return status;
}

#define CUSOLVER(symbol, ...) \
    cusolver_check(cusolver.symbol(__VA_ARGS__), #symbol, __func__, __FILE__, __LINE__)

static hoist_status load_functions(void *library) {
#define FIND(symbol, ...) library_function(library, #symbol, (any_function *)&cusolver.symbol)
#define LOAD(symbol, ...) TRY(FIND(symbol, ));
#define LOAD_IF_THERE(symbol, ...) FIND(symbol, );
#define LOAD_SIZED(symbol, function)                                       \
    TRY(library_function(library, #symbol "_bufferSize", &function.size)); \
    TRY(library_function(library, #symbol, &function.run));
#define LOAD_TYPED(generate, multiply, type) \
    LOAD_SIZED(generate, cusolver.orgqr[type]) LOAD_SIZED(multiply, cusolver.ormqr[type])
    CUSOLVER_FUNCTIONS(LOAD)
    CUSOLVER_OPTIONAL_FUNCTIONS(LOAD_IF_THERE)
    CUSOLVER_TYPED_FUNCTIONS(LOAD_TYPED)
    return HOIST_OK;
}

hoist_status cusolver_load(void **library) {
    *library = cusolver.library;
    if (*library)
        return HOIST_OK;
    void *cublas = NULL;
    TRY(cublas_load(NEWEST_CUDA, &cublas));
    TRY(search_cusolver(cublas, library));
    TRY(load_functions(*library));
    cusolver.library = *library;
    return HOIST_OK;
}

void cusolver_version(char *version, size_t size) {
    vendor_version(cusolver.cusolverGetProperty, version, size);
}

hoist_status cusolver_open(cuda_stream stream, struct cusolver_handles *handles) {
    if (!handles->params)
        TRY(CUSOLVER(cusolverDnCreateParams, &handles->params));
    if (!handles->handle)
        TRY(CUSOLVER(cusolverDnCreate, &handles->handle));
    return CUSOLVER(cusolverDnSetStream, handles->handle, stream);
}

void cusolver_close(const struct cusolver_handles *handles) {
    if (handles->handle)
        cusolver.cusolverDnDestroy(handles->handle);
    if (handles->params)
        cusolver.cusolverDnDestroyParams(handles->params);
}

static int job_of(char flag) {
    return flag == 'N' ? SOLVER_VALUES_ONLY : SOLVER_VECTORS;
}

static int call_typed(cusolver_handle handle, const struct lapack_call *call,
                      struct cusolver_buffers *buffers) {
    bool generates = call->family == FAMILY_ORGQR;
    struct sized_function function = (generates ? cusolver.orgqr : cusolver.ormqr)[call->type];
    size_t size = (size_t)element_size(call->type);
    int lwork = (int)(buffers->device_bytes / size);
#define REFLECTORS (int)call->m, (int)call->n, (int)call->k, call->a, (int)call->lda, call->tau
#define PRODUCT \
    cublas_side(call->side), cublas_trans(call->trans), REFLECTORS, call->b, (int)call->ldb
    if (buffers->info && generates)
        return ((int (*)(SOLVER_ORGQR(void, ), SOLVER_TYPED_BUFFER(void)))function.run)(
            handle, REFLECTORS, buffers->device, lwork, buffers->info);
    if (buffers->info)
        return ((int (*)(SOLVER_ORMQR(void, ), SOLVER_TYPED_BUFFER(void)))function.run)(
            handle, PRODUCT, buffers->device, lwork, buffers->info);
    int code =
        generates
            ? ((int (*)(SOLVER_ORGQR(void, const), int *))function.size)(handle, REFLECTORS, &lwork)
            : ((int (*)(SOLVER_ORMQR(void, const), int *))function.size)(handle, PRODUCT, &lwork);
    buffers->device_bytes = (size_t)lwork * size;
    return code;
}

#define HANDLES handles->handle, handles->params
#define MATRIX(name) data, call->name, call->ld##name
#define SIZES data, &buffers->device_bytes, &buffers->host_bytes
#define BUFFERS \
    data, buffers->device, buffers->device_bytes, buffers->host, buffers->host_bytes, buffers->info
#define SPECTRUM(value_type) call->n, MATRIX(a), value_type, call->values, MATRIX(u), MATRIX(v)
#define SIZE_OF(symbol, ...) CUSOLVER(symbol##_bufferSize, HANDLES, __VA_ARGS__, SIZES)
#define SIZE_OR_RUN(symbol, ...) \
    (buffers->info ? CUSOLVER(symbol, HANDLES, __VA_ARGS__, BUFFERS) : SIZE_OF(symbol, __VA_ARGS__))

hoist_status cusolver_call(const struct cusolver_handles *handles, const struct lapack_call *call,
                           struct cusolver_buffers *buffers) {
    int data = cuda_data_type(call->type);
    int real = cuda_data_type(real_type(call->type));
    switch (call->family) {
    case FAMILY_GETRF:
        return buffers->info ? CUSOLVER(cusolverDnXgetrf, HANDLES, call->m, call->n, MATRIX(a),
                                        call->pivots, BUFFERS)
                             : SIZE_OF(cusolverDnXgetrf, call->m, call->n, MATRIX(a));
    case FAMILY_GETRS:
        return buffers->info
                   ? CUSOLVER(cusolverDnXgetrs, HANDLES, cublas_trans(call->trans), call->n,
                              call->nrhs, MATRIX(a), call->pivots, MATRIX(b), buffers->info)
                   : HOIST_OK;
    case FAMILY_POTRF:
        return SIZE_OR_RUN(cusolverDnXpotrf, cublas_uplo(call->uplo), call->n, MATRIX(a));
    case FAMILY_GEQRF:
        return SIZE_OR_RUN(cusolverDnXgeqrf, call->m, call->n, MATRIX(a), data, call->tau);
    case FAMILY_SYEVD:
        return SIZE_OR_RUN(cusolverDnXsyevd, job_of(call->job), cublas_uplo(call->uplo), call->n,
                           MATRIX(a), real, call->values);
    case FAMILY_GESVD:
        return SIZE_OR_RUN(cusolverDnXgesvd, call->job_u, call->job_v, call->m, SPECTRUM(real));
    case FAMILY_GESDD:
        return buffers->info
                   ? CUSOLVER(cusolverDnXgesvdp, HANDLES, job_of(call->job), 1, call->m,
                              SPECTRUM(real), BUFFERS, &buffers->perturbation)
                   : SIZE_OF(cusolverDnXgesvdp, job_of(call->job), 1, call->m, SPECTRUM(real));
    case FAMILY_GEEV:
        if (!cusolver.cusolverDnXgeev)
            return FAIL(HOIST_NO_LIBRARY, "geev needs the cuSOLVER of CUDA 12.6 or later");
        return SIZE_OR_RUN(cusolverDnXgeev, SOLVER_VALUES_ONLY, job_of(call->job_v),
                           SPECTRUM(data));
    default:
        return cusolver_check(call_typed(handles->handle, call, buffers),
                              routine_name(lapack_routine(call)), __func__, __FILE__, __LINE__);
    }
}
