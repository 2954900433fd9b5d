/* The CUDA back end's BLAS, with a cuBLAS handle for each lane that is used. */
#include "backend/cuda/device.h"

static hoist_status need_handle(struct cuda_device *cuda, int lane) {
    return cuda->handles[lane] ? HOIST_OK : cublas_open(cuda->streams[lane], &cuda->handles[lane]);
}

hoist_status cuda_copy(struct device *device, char trans, double factor,
                       const struct device_matrix *from, const struct device_matrix *to) {
    TRY(need_handle(cuda_of(device), MAIN_LANE));
    return cublas_copy(cuda_of(device)->handles[MAIN_LANE], trans, factor, from, to);
}

hoist_status cuda_vector(struct device *device, const struct vector_call *call,
                         struct vector_result *result) {
    struct cuda_device *cuda = cuda_of(device);
    TRY(need_handle(cuda, MAIN_LANE));
    return cublas_vector(cuda->handles[MAIN_LANE],
                         &cuda->vector_routines[call->operation][call->type], call, result);
}

/* Some of cuBLAS's kernels let a NaN there spread to the real parts. */
static hoist_status clear_imaginary_diagonal(struct device *device, int lane,
                                             const struct level3_call *call) {
    if (!is_rank_update(call->operation) || !is_hermitian(call->operation) || is_zero(call->beta))
        return HOIST_OK;
    struct matrix c = call->matrices[OPERAND_C];
    size_t part = (size_t)element_size(real_type(call->type));
    return DRIVER(cuMemsetD2D32Async, (cuda_address)c.data + part, 2 * part * (size_t)(c.ld + 1), 0,
                  part / 4, (size_t)call->n, cuda_of(device)->streams[lane]);
}

hoist_status cuda_level3(struct device *device, int lane, const struct level3_call *call) {
    TRY(clear_imaginary_diagonal(device, lane, call));
    TRY(need_handle(cuda_of(device), lane));
    return cublas_level3(cuda_of(device)->handles[lane], call);
}

hoist_status cuda_batched_gemm(struct device *device, const struct level3_call *call,
                               const struct batch *batch) {
    struct cuda_device *cuda = cuda_of(device);
    TRY(need_handle(cuda, MAIN_LANE));
    return cublas_batched_gemm(cuda->handles[MAIN_LANE], &cuda->batched_gemms[call->type], call,
                               batch);
}
