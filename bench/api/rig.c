/* Makes and frees what a rig holds. */
#include "rig.h"

void rig_open(struct rig *r) {
    *r = (struct rig){.context = open_backend("cuda")};
    void *stream = NULL;
    must(hoist_native_stream(r->context, &stream));
    r->stream = stream;
    VENDOR(cudaSetDevice(0));
    VENDOR(cublasCreate(&r->blas));
    VENDOR(cublasSetStream(r->blas, r->stream));
    VENDOR(cusolverDnCreate(&r->solver));
    VENDOR(cusolverDnSetStream(r->solver, r->stream));
    VENDOR(cusolverDnCreateParams(&r->params));
    VENDOR(cusparseCreate(&r->sparse));
    VENDOR(cusparseSetStream(r->sparse, r->stream));
    VENDOR(cudaMalloc((void **)&r->device_info, sizeof(int)));
    VENDOR(cudaMallocHost((void **)&r->pinned_info, sizeof(int)));
}

void rig_close(struct rig *r) {
    cudaFree(r->random);
    cudaFreeHost(r->pinned_info);
    cudaFree(r->device_info);
    cusparseDestroy(r->sparse);
    cusolverDnDestroyParams(r->params);
    cusolverDnDestroy(r->solver);
    cublasDestroy(r->blas);
    hoist_close(r->context);
}

hoist_matrix new_matrix(struct rig *r, int64_t rows, int64_t columns) {
    hoist_matrix matrix;
    must(hoist_matrix_create(r->context, r->type, rows, columns, &matrix));
    return matrix;
}

hoist_vector new_vector(struct rig *r, hoist_type type, int64_t length) {
    hoist_vector vector;
    must(hoist_vector_create(r->context, type, length, &vector));
    return vector;
}

void free_operands(struct rig *r) {
    hoist_matrix *matrices[] = {&r->a, &r->b, &r->c, &r->d, &r->e};
    for (size_t i = 0; i < COUNT_OF(matrices); i++) {
        if (matrices[i]->context)
            hoist_matrix_free(r->context, *matrices[i]);
        *matrices[i] = (hoist_matrix){0};
    }
    hoist_vector *vectors[] = {&r->x, &r->y, &r->pivots, &r->tau, &r->values};
    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        if (vectors[i]->context)
            hoist_vector_free(r->context, *vectors[i]);
        *vectors[i] = (hoist_vector){0};
    }
    hoist_sparse_free(r->context, r->poisson.hoist);
    cudaFree(r->poisson.starts);
    cudaFree(r->poisson.columns);
    cudaFree(r->poisson.values);
    r->poisson = (struct sparse_pair){0};
    r->has_operands = false;
}

void reserve_workspace(struct rig *r, size_t device_bytes, size_t host_bytes) {
    struct workspace *work = &r->work;
    if (!work->device || device_bytes > work->device_bytes) {
        VENDOR(cudaFree(work->device));
        work->device = NULL;
        /* Some routines refuse a null workspace even when they need none. */
        VENDOR(cudaMalloc(&work->device, device_bytes ? device_bytes : 1));
        work->device_bytes = device_bytes;
    }
    if (!work->host || host_bytes > work->host_bytes) {
        void *host = allocate(host_bytes);
        free(work->host);
        work->host = host;
        work->host_bytes = host_bytes;
    }
}

void free_workspace(struct rig *r) {
    struct workspace *work = &r->work;
    cudaStreamSynchronize(r->stream);
    if (work->a)
        cusparseDestroySpMat(work->a);
    if (work->x)
        cusparseDestroyDnVec(work->x);
    if (work->y)
        cusparseDestroyDnVec(work->y);
    if (work->b)
        cusparseDestroyDnMat(work->b);
    if (work->c)
        cusparseDestroyDnMat(work->c);
    cudaFree(work->device);
    free(work->host);
    *work = (struct workspace){0};
}
