/* The CUDA back end's sparse routines. */
#include "backend/cuda/cusparse.h"

#include <stdlib.h>

#include "backend/cuda/device.h"
#include "backend/cuda/search.h"
#include "base/library.h"

#define MEMBER(symbol, ...) int (*symbol)(__VA_ARGS__);
static struct {
    CUSPARSE_FUNCTIONS(MEMBER)
    CUSPARSE_OPTIONAL_FUNCTIONS(MEMBER)
    SPARSE_DESCRIPTION_FUNCTIONS(MEMBER)
    SPARSE_SOLVER_FUNCTIONS(MEMBER)
    const char *(*cusparseGetErrorString)(int);
    any_function solves[2][2]; /* by whether the matrix is complex, then definite */
    void *library;
    bool has_solvers;
} cusparse;

static const char *const solve_symbols[2][2] = {{"cusolverSpDcsrlsvqr", "cusolverSpDcsrlsvchol"},
                                                {"cusolverSpZcsrlsvqr", "cusolverSpZcsrlsvchol"}};

/* SpMV's buffer belongs to the matrix, since it keeps what preprocessing has found. */
struct prepared {
    struct cusparseSpMatDescr *for_spmv, *for_spmm;
    struct device_buffer spmv_buffer;
    bool is_ready_for_spmv;
};

static hoist_status check(int code, const char *call, const char *function, int line) {
    if (code == 0)
        return HOIST_OK;
    hoist_status status = code == SPARSE_ALLOC_FAILED ? HOIST_NO_MEMORY : HOIST_CUSPARSE_ERROR;
    record_error(status, code, function, __FILE__, line, "%s: %s (cuSPARSE status %d)", call,
                 cusparse.cusparseGetErrorString(code), code);
    return status;
}

#define CUSPARSE(symbol, ...) check(cusparse.symbol(__VA_ARGS__), #symbol, __func__, __LINE__)
#define CUSOLVER(symbol, ...) \
    cusolver_check(cusparse.symbol(__VA_ARGS__), #symbol, __func__, __FILE__, __LINE__)
#define FIND(symbol, ...) library_function(*library, #symbol, (any_function *)&cusparse.symbol)
#define LOAD(symbol, ...) TRY(FIND(symbol, ));
#define LOAD_IF_THERE(symbol, ...) FIND(symbol, );

hoist_status cusparse_load(void **library) {
    *library = cusparse.library;
    if (*library)
        return HOIST_OK;
    void *cublas = NULL;
    TRY(cublas_load(NEWEST_CUDA, &cublas));
    TRY(search_cusparse(cublas, library));
    CUSPARSE_FUNCTIONS(LOAD)
    LOAD(cusparseGetErrorString, )
    CUSPARSE_OPTIONAL_FUNCTIONS(LOAD_IF_THERE)
    cusparse.library = *library;
    return HOIST_OK;
}

static hoist_status load_solvers(void) {
    if (cusparse.has_solvers)
        return HOIST_OK;
    void **library = &(void *){NULL};
    TRY(cusparse_load(library));
    SPARSE_DESCRIPTION_FUNCTIONS(LOAD)
    TRY(cusolver_load(library));
    SPARSE_SOLVER_FUNCTIONS(LOAD)
    for (int i = 0; i < 4; i++)
        TRY(library_function(*library, solve_symbols[i / 2][i % 2],
                             &cusparse.solves[i / 2][i % 2]));
    cusparse.has_solvers = true;
    return HOIST_OK;
}

void cusparse_version(char *version, size_t size) {
    vendor_version(cusparse.cusparseGetProperty, version, size);
}

static void release(struct device_buffer buffer) {
    if (buffer.memory)
        driver.cuMemFree_v2((cuda_address)buffer.memory);
}

void cusparse_close(const struct cusparse_handles *handles) {
    if (handles->description)
        cusparse.cusparseDestroyMatDescr(handles->description);
    if (handles->solver)
        cusparse.cusolverSpDestroy(handles->solver);
    release(handles->spmm_buffer);
    if (handles->handle)
        cusparse.cusparseDestroy(handles->handle);
}

static hoist_status start_products(struct device *device) {
    struct cusparse_handles *handles = &cuda_of(device)->sparse;
    void *library = NULL;
    TRY(cusparse_load(&library));
    if (!handles->handle)
        TRY(CUSPARSE(cusparseCreate, &handles->handle));
    return CUSPARSE(cusparseSetStream, handles->handle, cuda_of(device)->streams[MAIN_LANE]);
}

static hoist_status start_solver(struct device *device) {
    struct cusparse_handles *handles = &cuda_of(device)->sparse;
    TRY(load_solvers());
    if (!handles->description)
        TRY(CUSPARSE(cusparseCreateMatDescr, &handles->description));
    if (!handles->solver)
        TRY(CUSOLVER(cusolverSpCreate, &handles->solver));
    return CUSOLVER(cusolverSpSetStream, handles->solver, cuda_of(device)->streams[MAIN_LANE]);
}

static hoist_status grow(struct device *device, struct device_buffer *buffer, size_t bytes) {
    if (bytes <= buffer->bytes)
        return HOIST_OK;
    TRY(cuda_backend.finish(device, MAIN_LANE));
    release(*buffer);
    *buffer = (struct device_buffer){0};
    TRY(cuda_backend.allocate(device, bytes, &buffer->memory));
    buffer->bytes = bytes;
    return HOIST_OK;
}

static hoist_status describe(const struct csr *a, struct cusparseSpMatDescr **description) {
    int index = a->index_bits == 32 ? SPARSE_INDEX_32 : SPARSE_INDEX_64;
    return *description ? HOIST_OK
                        : CUSPARSE(cusparseCreateCsr, description, a->rows, a->columns, a->entries,
                                   a->starts, a->indices, a->values, index, index, SPARSE_FROM_ZERO,
                                   cuda_data_type(a->type));
}

/* A product as cuSPARSE takes it. */
struct operands {
    cusparse_handle handle;
    struct prepared *a;
    union native_scalar alpha, beta;
    int data;
    struct cusparseDnVecDescr *x, *y;
    struct cusparseDnMatDescr *b, *c;
};

static hoist_status spmv(struct device *device, const struct sparse_product *product,
                         struct operands *with) {
    struct prepared *a = with->a;
    TRY(describe(product->a, &a->for_spmv));
    TRY(CUSPARSE(cusparseCreateDnVec, &with->x, product->b.rows, product->b.data, with->data));
    TRY(CUSPARSE(cusparseCreateDnVec, &with->y, product->c.rows, product->c.data, with->data));
#define SPMV                                                                              \
    with->handle, SPARSE_PLAIN, &with->alpha, a->for_spmv, with->x, &with->beta, with->y, \
        with->data, SPMV_DEFAULT
    if (!a->is_ready_for_spmv) {
        size_t bytes = 0;
        TRY(CUSPARSE(cusparseSpMV_bufferSize, SPMV, &bytes));
        TRY(grow(device, &a->spmv_buffer, bytes));
        if (cusparse.cusparseSpMV_preprocess)
            TRY(CUSPARSE(cusparseSpMV_preprocess, SPMV, a->spmv_buffer.memory));
        a->is_ready_for_spmv = true;
    }
    return CUSPARSE(cusparseSpMV, SPMV, a->spmv_buffer.memory);
}

static hoist_status describe_dense(struct device_matrix matrix,
                                   struct cusparseDnMatDescr **description) {
    return CUSPARSE(cusparseCreateDnMat, description, matrix.rows, matrix.columns, matrix.ld,
                    matrix.data, cuda_data_type(matrix.type), SPARSE_BY_COLUMNS);
}

static hoist_status spmm(struct device *device, const struct sparse_product *product,
                         struct operands *with) {
    struct device_buffer *buffer = &cuda_of(device)->sparse.spmm_buffer;
    int trans = product->trans == 'T' ? SPARSE_TRANSPOSED : SPARSE_CONJUGATED;
    if (product->trans == 'N')
        trans = SPARSE_PLAIN;
    TRY(describe(product->a, &with->a->for_spmm));
    TRY(describe_dense(product->b, &with->b));
    TRY(describe_dense(product->c, &with->c));
#define SPMM                                                                                  \
    with->handle, trans, SPARSE_PLAIN, &with->alpha, with->a->for_spmm, with->b, &with->beta, \
        with->c, with->data, SPMM_DEFAULT
    size_t bytes = 0;
    TRY(CUSPARSE(cusparseSpMM_bufferSize, SPMM, &bytes));
    TRY(grow(device, buffer, bytes));
    return CUSPARSE(cusparseSpMM, SPMM, buffer->memory);
}

static hoist_status multiply(struct device *device, const struct sparse_product *product) {
    struct csr *a = product->a;
    if (!a->prepared)
        a->prepared = calloc(1, sizeof(struct prepared));
    if (!a->prepared)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    struct operands with = {cuda_of(device)->sparse.handle, a->prepared,
                            native_scalar(product->alpha, a->type),
                            native_scalar(product->beta, a->type), .data = cuda_data_type(a->type)};
    hoist_status status = (product->c.columns == 1 ? spmv : spmm)(device, product, &with);
    if (with.x)
        cusparse.cusparseDestroyDnVec(with.x);
    if (with.y)
        cusparse.cusparseDestroyDnVec(with.y);
    if (with.b)
        cusparse.cusparseDestroyDnMat(with.b);
    if (with.c)
        cusparse.cusparseDestroyDnMat(with.c);
    return status;
}

static void forget(struct device *device, struct csr *matrix) {
    (void)device;
    struct prepared *prepared = matrix->prepared;
    if (!prepared)
        return;
    if (prepared->for_spmv)
        cusparse.cusparseDestroySpMat(prepared->for_spmv);
    if (prepared->for_spmm)
        cusparse.cusparseDestroySpMat(prepared->for_spmm);
    release(prepared->spmv_buffer);
    free(prepared);
}

static hoist_status solve(struct device *device, const struct sparse_system *system,
                          bool *is_singular) {
    /* Not METIS, which resets the program's signal handlers and rand. */
    enum { MINIMUM_DEGREE = 2 };
    const struct cusparse_handles *handles = &cuda_of(device)->sparse;
    const struct csr *a = &system->a;
    int first_singular = -1;
    int code =
        ((int (*)(SPARSE_SOLVE(void)))cusparse.solves[is_complex(a->type)][system->is_definite])(
            handles->solver, (int)a->rows, (int)a->entries, handles->description, a->values,
            (const int *)a->starts, (const int *)a->indices, system->b, system->least_pivot,
            MINIMUM_DEGREE, system->x, &first_singular);
    TRY(cusolver_check(code, solve_symbols[is_complex(a->type)][system->is_definite], __func__,
                       __FILE__, __LINE__));
    *is_singular = first_singular >= 0;
    return cuda_backend.finish(device, MAIN_LANE);
}

const struct sparse_routines cuda_sparse = {
    start_products, multiply, forget, start_solver, solve, .transposes_for_several_columns = true};
