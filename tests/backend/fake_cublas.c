/* A stand-in for cuBLAS: it queues each call in the fake driver, to be run by the host back end. */
#include <dlfcn.h>
#include <stdlib.h>

#include "backend/backend.h"
#include "backend/cuda/cublas.h"
#include "backend/fake_cuda.h"
#include "base/lapack_abi.h"

#define DECLARE(symbol, ...) EXPORTED int symbol(__VA_ARGS__);
DRIVER_FUNCTIONS(DECLARE)
CUBLAS_FUNCTIONS(DECLARE)
EXPORTED const char *cublasGetStatusString(int status);

enum { EXECUTION_FAILED = 13 };

struct cublasContext {
    cuda_stream stream;
    int math_mode;
};

static struct device *host;
static int *openblas_threads;

struct device *fake_cublas_host(void) {
    if (!host && host_backend.open(0, &host) != HOIST_OK)
        abort();
    openblas_threads = dlsym(dlopen("libblas.so.3", RTLD_LAZY), "blas_cpu_number");
    return host;
}

int cublasCreate_v2(cublas_handle *handle) {
    if (fake_cuda_begin_call())
        return BLAS_ALLOC_FAILED;
    fake_cublas_host();
    *handle = calloc(1, sizeof **handle);
    return 0;
}

int cublasDestroy_v2(cublas_handle handle) {
    free(handle);
    return 0;
}

int cublasSetStream_v2(cublas_handle handle, cuda_stream stream) {
    handle->stream = stream;
    return fake_cuda_begin_call() ? EXECUTION_FAILED : 0;
}

int cublasSetMathMode(cublas_handle handle, int mode) {
    handle->math_mode = mode;
    return fake_cuda_begin_call() ? EXECUTION_FAILED : 0;
}

int cublasGetProperty(int property, int *value) {
    *value = property == PROPERTY_MAJOR ? 99 : property;
    return 0;
}

const char *cublasGetStatusString(int status) {
    (void)status;
    return "injected failure";
}

struct arguments {
    int trans_a, trans_b, side, uplo, diag, m, n, k, lda, ldb, ldc;
    const void *alpha, *beta;
    void *a, *b, *c;
};

void fake_cublas_run_alone(void (*run)(const void *data), const void *data) {
    int threads = openblas_threads ? *openblas_threads : 0;
    if (openblas_threads)
        *openblas_threads = 1;
    run(data);
    if (openblas_threads)
        *openblas_threads = threads;
}

static void compute(const void *call) {
    host_backend.level3(host, 0, call);
}

static void run_call(const void *call) {
    fake_cublas_run_alone(compute, call);
}

static struct scalar scalar_in(const void *address, enum element_type type, bool is_real) {
    return address ? scalar_at(is_real ? real_type(type) : type, address, 0)
                   : (struct scalar){0, 0};
}

static int enqueue(cublas_handle handle, enum routine routine, bool real_alpha, bool real_beta,
                   struct arguments given) {
    struct level3_call call = level3_blank(routine);
    call.trans_a = "NTC"[given.trans_a];
    call.trans_b = "NTC"[given.trans_b];
    call.side = "LR"[given.side];
    call.uplo = "LU"[given.uplo];
    call.diag = "NU"[given.diag];
    call.m = given.m;
    call.n = given.n;
    call.k = given.k;
    call.alpha = scalar_in(given.alpha, call.type, real_alpha);
    call.beta = scalar_in(given.beta, call.type, real_beta);
    call.matrices[OPERAND_A] = (struct matrix){given.a, given.lda};
    call.matrices[OPERAND_B] = (struct matrix){given.b, given.ldb};
    level3_complete(&call);
    if (given.c)
        call.matrices[OPERAND_C] = (struct matrix){given.c, given.ldc};
    bool would_use_tf32 = !is_double(call.type) && handle->math_mode != BLAS_PEDANTIC_MATH &&
                          getenv("NVIDIA_TF32_OVERRIDE");
    if (would_use_tf32 || !level3_is_valid(&call))
        abort();
    return fake_cuda_enqueue(handle->stream, run_call, &call, sizeof call) ? EXECUTION_FAILED : 0;
}

/* cuBLAS keeps BLAS's order of arguments, and gives trmm an output of its own. */
#define OUTPUT_OF(list, I, M) list##_OUTPUT(I, M)
#define GEMM_OUTPUT(I, M)
#define SYMM_OUTPUT(I, M)
#define SYRK_OUTPUT(I, M)
#define SYR2K_OUTPUT(I, M)
#define TRSM_OUTPUT(I, M)
#define TRMM_OUTPUT(I, M) M(c) I(ldc)
#define FIELD(name) .name = (name),
#define IS_REAL(type) _Generic((type)0, by_address: false, default: true)

#define ROUTINE(name, vendor, operation, type, list, alpha_type, beta_type, ...)               \
    EXPORTED int cublas##vendor##_v2(                                                          \
        cublas_handle handle list##_LIST(AS_ENUM, AS_ENUM, AS_by_address, AS_by_address,       \
                                         AS_POINTER) OUTPUT_OF(list, AS_ENUM, AS_POINTER)) {   \
        return enqueue(handle, ROUTINE_##name, IS_REAL(alpha_type), IS_REAL(beta_type),        \
                       (struct arguments){ALL_OF(list, FIELD) OUTPUT_OF(list, FIELD, FIELD)}); \
    }
LEVEL3_ROUTINES(ROUTINE, )

#define BATCHED(letter, routine)                                                                  \
    EXPORTED int cublas##letter##gemmStridedBatched(                                              \
        cublas_handle handle, int trans_a, int trans_b, int m, int n, int k, const void *alpha,   \
        char *a, int lda, long long step_a, char *b, int ldb, long long step_b, const void *beta, \
        char *c, int ldc, long long step_c, int count) {                                          \
        int64_t size = element_size(TYPE_##letter);                                               \
        int code = 0;                                                                             \
        for (int i = 0; i < count && code == 0; i++)                                              \
            code = routine(handle, trans_a, trans_b, m, n, k, alpha, a + i * step_a * size, lda,  \
                           b + i * step_b * size, ldb, beta, c + i * step_c * size, ldc);         \
        return code;                                                                              \
    }
BATCHED(S, cublasSgemm_v2)
BATCHED(D, cublasDgemm_v2)
BATCHED(C, cublasCgemm_v2)
BATCHED(Z, cublasZgemm_v2)

struct matrix_copy {
    char trans;
    double factor;
    struct device_matrix from, to;
};

static void run_copy(const void *data) {
    const struct matrix_copy *copy = data;
    host_backend.copy(host, copy->trans, copy->factor, &copy->from, &copy->to);
}

#define GEAM(letter, type)                                                                         \
    EXPORTED int cublas##letter##geam(cublas_handle handle, int trans_a, int trans_b, int m,       \
                                      int n, const void *alpha, void *a, int lda,                  \
                                      const void *beta, void *b, int ldb, void *c, int ldc) {      \
        if (trans_b != BLAS_PLAIN || !is_zero(scalar_at(type, beta, 0)) || b != c || ldb != ldc || \
            (a == c && trans_a != BLAS_PLAIN))                                                     \
            abort();                                                                               \
        struct matrix_copy copy = {"NTC" [trans_a],                                                \
                                   real_at(type, alpha, 0),                                        \
                                   { type, a, lda, 0, 0 },                                         \
                                   {type, c, ldc, m, n}};                                          \
        return fake_cuda_enqueue(handle->stream, run_copy, &copy, sizeof copy) ? EXECUTION_FAILED  \
                                                                               : 0;                \
    }
GEAM(S, TYPE_S)
GEAM(D, TYPE_D)
GEAM(C, TYPE_C)
GEAM(Z, TYPE_Z)

static void run_vector(const void *call) {
    host_backend.vector(host, call, &(struct vector_result){0});
}

static void run_vector_alone(const void *call) {
    fake_cublas_run_alone(run_vector, call);
}

struct vector_job {
    struct vector_call call;
    void *number;
    int64_t *index;
};

static void reduce(const void *data) {
    const struct vector_job *job = data;
    enum vector_operation operation = job->call.operation;
    struct vector_result result;
    host_backend.vector(host, &job->call, &result);
    bool is_real = operation == VECTOR_NRM2 || operation == VECTOR_ASUM;
    if (job->number)
        set_scalar(is_real ? real_type(job->call.type) : job->call.type, job->number, 0,
                   result.number);
    else
        *job->index = result.index + 1;
}

struct given_vectors {
    int trans, uplo, diag;
    int64_t m, n, lda, incx, incy;
    const void *alpha, *beta, *a, *x, *y;
    void *number;
    int64_t *index;
};

static struct vector vector_at(const void *lowest, int64_t step, int64_t length, int64_t size) {
    int64_t span = (length - 1) * labs(step) * size;
    if (lowest && !fake_cuda_is_on_device(lowest, (size_t)(span + size)))
        abort();
    return (struct vector){step < 0 ? (char *)lowest + span : (char *)lowest, step};
}

static int enqueue_vector(cublas_handle handle, enum vector_operation operation,
                          enum element_type type, struct given_vectors given) {
    bool has_real_scalars = operation == VECTOR_ROT || operation == VECTOR_HER;
    struct vector_job job = {
        {operation, type, "NTC"[given.trans], "LU"[given.uplo], "NU"[given.diag],
         given.m ? given.m : given.n, given.n, scalar_in(given.alpha, type, has_real_scalars),
         scalar_in(given.beta, type, has_real_scalars), .a = {(char *)given.a, given.lda}},
        given.number,
        given.index};
    job.call.x = vector_at(given.x, given.incx, vector_x_length(&job.call), element_size(type));
    job.call.y = vector_at(given.y, given.incy, vector_y_length(&job.call), element_size(type));
    if (!job.number && !job.index)
        return fake_cuda_enqueue(handle->stream, run_vector_alone, &job.call, sizeof job.call)
                   ? EXECUTION_FAILED
                   : 0;
    if (cuStreamSynchronize(handle->stream))
        return EXECUTION_FAILED;
    fake_cublas_run_alone(reduce, &job);
    return 0;
}

#define NOTHING_RESULT(X)
#define ELEMENT_RESULT(X) X(number)
#define REAL_RESULT(X) X(number)
#define INDEX_RESULT(X) X(index)
#define VECTOR_ROUTINE(operation, list, result, type, vendor)                                  \
    EXPORTED int cublas##vendor##_v2_64(cublas_handle handle list##_VECTORS(                   \
        AS_ENUM, AS_INT64, AS_POINTER, AS_POINTER, AS_POINTER) result##_RESULT(AS_POINTER)) {  \
        return enqueue_vector(handle, VECTOR_##operation, type,                                \
                              (struct given_vectors){list##_VECTORS(                           \
                                  FIELD, FIELD, FIELD, FIELD, FIELD) result##_RESULT(FIELD)}); \
    }

/* In real precisions, dotc and gerc are dot and ger again. */
#define SKIP_DOTC ~, DROP
#define SKIP_GERC ~, DROP
#define SECOND(first, second, ...) second
#define UNLESS_SKIPPED(...) SECOND(__VA_ARGS__, KEEP, )
#define VECTOR_ROUTINES(operation, list, result, s, d, c, z)                                 \
    UNLESS_SKIPPED(SKIP_##operation)(VECTOR_ROUTINE(operation, list, result, TYPE_S, s)      \
                                         VECTOR_ROUTINE(operation, list, result, TYPE_D, d)) \
        VECTOR_ROUTINE(operation, list, result, TYPE_C, c)                                   \
            VECTOR_ROUTINE(operation, list, result, TYPE_Z, z)
VECTOR_OPERATIONS(VECTOR_ROUTINES)
