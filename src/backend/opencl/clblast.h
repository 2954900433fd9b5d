/* The part of CLBlast that Hoist uses, declared here so that it builds without it.
 *
 * That is its products, which it tunes for each card. It compiles each other routine apart, for
 * seconds at its first call, and its trsm inverts blocks, which loses accuracy. */
#ifndef HOIST_BACKEND_OPENCL_CLBLAST_H
#define HOIST_BACKEND_OPENCL_CLBLAST_H

#include "backend/opencl/device.h"

/* The parameters of each routine, given the type of a scalar. Its flags have CBLAS's values. */
#define CLBLAST_SHAPE                                                                         \
    VENDOR_ENUM(CLBlastLayout), VENDOR_ENUM(CLBlastTranspose), VENDOR_ENUM(CLBlastTranspose), \
        size_t, size_t, size_t
#define CLBLAST_MATRIX ocl_memory, size_t, size_t
#define CLBLAST_TEMP_SIZE \
    CLBLAST_SHAPE, size_t, size_t, size_t, size_t, size_t, size_t, ocl_queue *, size_t *
#define CLBLAST_GEMM(S)                                                                            \
    CLBLAST_SHAPE, S, CLBLAST_MATRIX, CLBLAST_MATRIX, S, CLBLAST_MATRIX, ocl_queue *, ocl_event *, \
        ocl_memory
#define CLBLAST_BATCHED(S)                                                                       \
    CLBLAST_SHAPE, S, CLBLAST_MATRIX, size_t, CLBLAST_MATRIX, size_t, S, CLBLAST_MATRIX, size_t, \
        size_t, ocl_queue *, ocl_event *

/* These are passed by value, so they must be built as OpenCL's own are. */
union clblast_complex_float {
    _Alignas(8) float parts[2];
    float vector __attribute__((vector_size(8)));
};

union clblast_complex_double {
    _Alignas(16) double parts[2];
    double vector __attribute__((vector_size(16)));
};

hoist_status clblast_load(void **library);

hoist_status clblast_gemm(struct lane lane, const struct level3_call *call);

/* Only its kernel for small sizes is fit for a batch. The other ignores offsets and strides. */
hoist_status clblast_can_batch(struct lane lane, const struct level3_call *call, bool *can);
hoist_status clblast_batched_gemm(struct lane lane, const struct level3_call *call,
                                  const struct batch *batch);

#endif
