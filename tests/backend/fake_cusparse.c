/* A stand-in for cuSPARSE's products, run by the host back end. The fake cuSOLVER has no sparse
 * module, like a future real one. */
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/cusparse.h"
#include "backend/fake_cuda.h"

#define DECLARE(symbol, ...) EXPORTED int symbol(__VA_ARGS__);
CUSPARSE_FUNCTIONS(DECLARE)
EXPORTED const char *cusparseGetErrorString(int status);

enum { EXECUTION_FAILED = 6, BUFFER_BYTES = 100 };

struct cusparseContext {
    cuda_stream stream;
};

struct cusparseSpMatDescr {
    struct csr csr;
};

struct cusparseDnMatDescr {
    struct device_matrix matrix;
};

struct cusparseDnVecDescr {
    struct device_matrix matrix;
};

#define ON_HEAP(type, ...) memcpy(malloc(sizeof(type)), &(type){__VA_ARGS__}, sizeof(type))
#define DESTROYER(symbol, type) \
    int symbol(type object) {   \
        free((void *)object);   \
        return 0;               \
    }
DESTROYER(cusparseDestroy, cusparse_handle)
DESTROYER(cusparseDestroySpMat, const struct cusparseSpMatDescr *)
DESTROYER(cusparseDestroyDnVec, const struct cusparseDnVecDescr *)
DESTROYER(cusparseDestroyDnMat, const struct cusparseDnMatDescr *)

int cusparseCreate(cusparse_handle *handle) {
    *handle = calloc(1, sizeof **handle);
    return 0;
}

int cusparseSetStream(cusparse_handle handle, cuda_stream stream) {
    handle->stream = stream;
    return fake_cuda_begin_call() ? EXECUTION_FAILED : 0;
}

int cusparseGetProperty(int property, int *value) {
    *value = property == PROPERTY_MAJOR ? 97 : property;
    return 0;
}

const char *cusparseGetErrorString(int status) {
    (void)status;
    return "injected failure";
}

int cusparseCreateCsr(struct cusparseSpMatDescr **made, int64_t rows, int64_t columns,
                      int64_t entries, void *starts, void *indices, void *values, int start_type,
                      int index_type, int base, int data) {
    if (start_type != index_type || base != SPARSE_FROM_ZERO)
        abort();
    *made = ON_HEAP(struct cusparseSpMatDescr,
                    {type_of(data), index_type == SPARSE_INDEX_32 ? 32 : 64, rows, columns, entries,
                     values, starts, .indices = indices});
    return 0;
}

int cusparseCreateDnVec(struct cusparseDnVecDescr **made, int64_t length, void *values, int data) {
    *made = ON_HEAP(struct cusparseDnVecDescr, {type_of(data), values, length, length, 1});
    return 0;
}

int cusparseCreateDnMat(struct cusparseDnMatDescr **made, int64_t rows, int64_t columns, int64_t ld,
                        void *values, int data, int order) {
    if (order != SPARSE_BY_COLUMNS)
        abort();
    *made = ON_HEAP(struct cusparseDnMatDescr, {type_of(data), values, ld, rows, columns});
    return 0;
}

struct job {
    struct csr a;
    struct sparse_product product;
    int trans;
};

static void run_job(const void *data) {
    struct job job = *(const struct job *)data;
    struct csr transpose = {0};
    if (job.trans != SPARSE_PLAIN &&
        csr_transpose(&job.a, "NTC"[job.trans], &transpose) != HOIST_OK)
        abort();
    job.product.a = job.trans == SPARSE_PLAIN ? &job.a : &transpose;
    if (job.product.a->columns != job.product.b.rows || job.product.a->rows != job.product.c.rows)
        abort();
    host_backend.sparse->multiply(NULL, &job.product);
    csr_free(&transpose);
}

static int enqueue(cusparse_handle handle, int trans, const void *alpha, struct csr a,
                   struct device_matrix b, const void *beta, struct device_matrix c,
                   const void *buffer) {
    if (!fake_cuda_is_on_device(buffer, BUFFER_BYTES))
        abort();
    struct job job = {
        a, {NULL, scalar_at(a.type, alpha, 0), scalar_at(a.type, beta, 0), b, c, 'N'}, trans};
    return fake_cuda_enqueue(handle->stream, run_job, &job, sizeof job) ? EXECUTION_FAILED : 0;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
#define PRODUCT(name, dense, ...)                                                                \
    int name##_bufferSize(cusparse_handle handle, __VA_ARGS__, OPERANDS(dense), size_t *bytes) { \
        *bytes = BUFFER_BYTES;                                                                   \
        return 0;                                                                                \
    }                                                                                            \
    int name(cusparse_handle handle, __VA_ARGS__, OPERANDS(dense), void *buffer) {               \
        return enqueue(handle, trans, alpha, a->csr, b->matrix, beta, c->matrix, buffer);        \
    }
#define OPERANDS(dense)                                                           \
    const void *alpha, const struct cusparseSpMatDescr *a, const struct dense *b, \
        const void *beta, struct dense *c, int data, int algorithm
PRODUCT(cusparseSpMV, cusparseDnVecDescr, int trans)
PRODUCT(cusparseSpMM, cusparseDnMatDescr, int trans, int trans_b)
// NOLINTEND(misc-unused-parameters)
