/* A stand-in for cuSOLVER, run by the host back end. It has the real one's traps: getrf hides a
 * NaN, and gesvdp gives V and perturbs a matrix that is near singular. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/cusolver.h"
#include "backend/fake_cuda.h"

#define DECLARE(symbol, ...) EXPORTED int symbol(__VA_ARGS__);
DRIVER_FUNCTIONS(DECLARE)
CUSOLVER_FUNCTIONS(DECLARE)
CUSOLVER_OPTIONAL_FUNCTIONS(DECLARE)

enum { EXECUTION_FAILED = 6, DEVICE_BYTES = 1024, HOST_BYTES = 64 };

struct cusolverDnContext {
    cuda_stream stream;
};

struct job {
    struct lapack_call call;
    int *info;
};

static int begin_call(void) {
    return fake_cuda_begin_call() ? EXECUTION_FAILED : 0;
}

int cusolverDnCreate(cusolver_handle *handle) {
    if (begin_call() || host_backend.solver->start(fake_cublas_host()) != HOIST_OK)
        return SOLVER_ALLOC_FAILED;
    *handle = calloc(1, sizeof **handle);
    return 0;
}

int cusolverDnDestroy(cusolver_handle handle) {
    free(handle);
    return 0;
}

int cusolverDnCreateParams(cusolver_params *params) {
    *params = malloc(1);
    return 0;
}

int cusolverDnDestroyParams(cusolver_params params) {
    free(params);
    return 0;
}

int cusolverDnSetStream(cusolver_handle handle, cuda_stream stream) {
    handle->stream = stream;
    return begin_call();
}

int cusolverGetProperty(int property, int *value) {
    *value = property == PROPERTY_MAJOR ? 98 : property;
    return 0;
}

static void swap_neighbours(enum element_type type, char *first, int64_t length, int64_t step,
                            int64_t gap) {
    char *x = first + gap * element_size(type);
    host_backend.vector(fake_cublas_host(),
                        &(struct vector_call){VECTOR_SWAP, type, .n = length, .x = {x, step},
                                              .y = {x + gap * element_size(type), step}},
                        &(struct vector_result){0});
}

/* The real one does this only to values that are close. */
static void disorder_spectrum(const struct lapack_call *call) {
    bool is_svd = call->family == FAMILY_GESDD;
    if (call->n < 4 || !(is_svd || call->family == FAMILY_SYEVD))
        return;
    swap_neighbours(real_type(call->type), call->values, 1, 1, 1);
    if (call->job != 'N')
        swap_neighbours(call->type, is_svd ? call->u : call->a, call->n, 1,
                        is_svd ? call->ldu : call->lda);
    if (call->job != 'N' && is_svd)
        swap_neighbours(call->type, call->v, call->n, call->ldv, 1);
}

static void compute(const void *data) {
    const struct job *job = data;
    const struct lapack_call *call = &job->call;
    int64_t parts = is_complex(call->type) ? 2 : 1;
    for (int64_t i = 0; call->family == FAMILY_GETRF && i < parts * call->m * call->n; i++) {
        int64_t at = i % (parts * call->m) + i / (parts * call->m) * parts * call->lda;
        if (isnan(real_at(call->type, call->a, at)))
            set_real(call->type, call->a, at, 1);
    }
    size_t bytes = 0;
    int64_t info = 0;
    host_backend.solver->workspace(fake_cublas_host(), call, &bytes);
    char *workspace = malloc(bytes);
    host_backend.solver->run(fake_cublas_host(), call, workspace, &info);
    free(workspace);
    disorder_spectrum(call);
    *job->info = (int)info;
}

static void run_job(const void *job) {
    fake_cublas_run_alone(compute, job);
}

static int enqueue(cusolver_handle handle, struct lapack_call call, void *workspace, size_t bytes,
                   int *info) {
    lapack_complete(&call);
    if (!lapack_is_valid(&call) || !fake_cuda_is_on_device(info, sizeof *info) ||
        (workspace && (bytes < DEVICE_BYTES || !fake_cuda_is_on_device(workspace, bytes))))
        abort();
    if (cuStreamSynchronize(handle->stream))
        return EXECUTION_FAILED;
    if (workspace)
        memset(workspace, 0xff, bytes);
    return fake_cuda_enqueue(handle->stream, run_job, &(struct job){call, info}, sizeof(struct job))
               ? EXECUTION_FAILED
               : 0;
}

/* The sizing functions ignore nearly all that they are given, and the rest their repeated types. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

#define HANDLES cusolver_handle handle, cusolver_params params
#define VECTOR(Q, name) int name##_type, Q void *name
#define MATRIX(Q, name) VECTOR(Q, name), int64_t ld##name
#define SPECTRUM(Q) int64_t n, MATRIX(Q, a), VECTOR(Q, values), MATRIX(Q, u), MATRIX(Q, v)
#define BUFFERS \
    int compute_type, void *workspace, size_t bytes, void *host, size_t host_bytes, int *info
#define SIZES(name, ...)                                                                      \
    int cusolverDnX##name##_bufferSize(HANDLES, __VA_ARGS__, int compute_type, size_t *bytes, \
                                       size_t *host_bytes) {                                  \
        *bytes = DEVICE_BYTES;                                                                \
        *host_bytes = HOST_BYTES;                                                             \
        return begin_call();                                                                  \
    }
#define CALL(family, ...)                                                                 \
    (struct lapack_call) {                                                                \
        FAMILY_##family, type_of(a_type), .n = n, .a = (void *)a, .lda = lda, __VA_ARGS__ \
    }
#define ENQUEUE(...) \
    (memset(host, 0, HOST_BYTES), enqueue(handle, CALL(__VA_ARGS__), workspace, bytes, info))
#define VECTORS .values = values, .u = u, .ldu = ldu, .v = v, .ldv = ldv

SIZES(getrf, int64_t m, int64_t n, MATRIX(const, a))
SIZES(potrf, int uplo, int64_t n, MATRIX(const, a))
SIZES(geqrf, int64_t m, int64_t n, MATRIX(const, a), VECTOR(const, tau))
SIZES(syevd, int job, int uplo, int64_t n, MATRIX(const, a), VECTOR(const, values))
SIZES(gesvd, signed char job_u, signed char job_v, int64_t m, SPECTRUM(const))
SIZES(gesvdp, int job, int economy, int64_t m, SPECTRUM(const))
SIZES(geev, int job_u, int job_v, SPECTRUM(const))

int cusolverDnXgetrf(HANDLES, int64_t m, int64_t n, MATRIX(, a), int64_t *pivots, BUFFERS) {
    return ENQUEUE(GETRF, .m = m, .pivots = pivots);
}

int cusolverDnXgetrs(HANDLES, int trans, int64_t n, int64_t nrhs, MATRIX(const, a),
                     const int64_t *pivots, MATRIX(, b), int *info) {
    return enqueue(handle,
                   CALL(GETRS, .trans = "NTC"[trans], .nrhs = nrhs, .pivots = (void *)pivots,
                        .b = b, .ldb = ldb),
                   NULL, 0, info);
}

int cusolverDnXpotrf(HANDLES, int uplo, int64_t n, MATRIX(, a), BUFFERS) {
    return ENQUEUE(POTRF, .uplo = "LU"[uplo]);
}

int cusolverDnXgeqrf(HANDLES, int64_t m, int64_t n, MATRIX(, a), VECTOR(, tau), BUFFERS) {
    return ENQUEUE(GEQRF, .m = m, .tau = tau);
}

int cusolverDnXsyevd(HANDLES, int job, int uplo, int64_t n, MATRIX(, a), VECTOR(, values),
                     BUFFERS) {
    return ENQUEUE(SYEVD, .job = "NV"[job], .uplo = "LU"[uplo], .values = values);
}

int cusolverDnXgesvd(HANDLES, signed char job_u, signed char job_v, int64_t m, SPECTRUM(),
                     BUFFERS) {
    if (m < n)
        abort();
    return ENQUEUE(GESVD, .m = m, .job_u = (char)job_u, .job_v = (char)job_v, VECTORS);
}

int cusolverDnXgesvdp(HANDLES, int job, int economy, int64_t m, SPECTRUM(), BUFFERS,
                      double *perturbation) {
    if (ENQUEUE(GESDD, .m = m, .job = "NA"[job], VECTORS) || cuStreamSynchronize(handle->stream))
        return EXECUTION_FAILED;
    enum element_type type = type_of(a_type);
    struct device_matrix spoiled = {type, a, lda, n, n};
    struct device_matrix right = {type, v, ldv, n, n};
    host_backend.copy(fake_cublas_host(), 'C', 1, &right, &spoiled);
    host_backend.copy(fake_cublas_host(), 'N', 1, &spoiled, &right);
    double noise = 1e4 * unit_roundoff(type) * real_at(type, values, 0);
    *perturbation = real_at(type, values, n - 1) < noise ? noise : 0;
    for (int64_t i = 0; i < n; i++)
        set_real(type, values, i, real_at(type, values, i) + *perturbation);
    return 0;
}

int cusolverDnXgeev(HANDLES, int job_u, int job_v, SPECTRUM(), BUFFERS) {
    if (job_u != SOLVER_VALUES_ONLY)
        abort();
    return ENQUEUE(GEEV, .job_u = 'N', .job_v = "NV"[job_v], VECTORS,
                   .imaginary = (char *)values + n * element_size(type_of(a_type)));
}

#define REFLECTORS int m, int n, int k, void *a, int lda, void *tau
#define PRODUCT int side, int trans, REFLECTORS, void *c, int ldc
#define TYPED_SIZES(symbol, type, ...)                                                  \
    EXPORTED int symbol##_bufferSize(cusolver_handle handle, __VA_ARGS__, int *lwork) { \
        *lwork = DEVICE_BYTES / (int)element_size(type);                                \
        return begin_call();                                                            \
    }
#define TYPED_ENQUEUE(family, type, ...)                                                \
    enqueue(handle,                                                                     \
            (struct lapack_call){FAMILY_##family, type, .m = m, .n = n, .k = k, .a = a, \
                                 .lda = lda, .tau = tau, __VA_ARGS__},                  \
            work, (size_t)(lwork * element_size(type)), info)
#define TYPED(generate, multiply, type)                                                           \
    TYPED_SIZES(generate, type, REFLECTORS)                                                       \
    TYPED_SIZES(multiply, type, PRODUCT)                                                          \
    EXPORTED int generate(cusolver_handle handle, REFLECTORS, void *work, int lwork, int *info) { \
        return TYPED_ENQUEUE(ORGQR, type, );                                                      \
    }                                                                                             \
    EXPORTED int multiply(cusolver_handle handle, PRODUCT, void *work, int lwork, int *info) {    \
        return TYPED_ENQUEUE(ORMQR, type, .side = "LR"[side], .trans = "NTC"[trans], .b = c,      \
                             .ldb = ldc);                                                         \
    }
CUSOLVER_TYPED_FUNCTIONS(TYPED)

// NOLINTEND(misc-unused-parameters)
