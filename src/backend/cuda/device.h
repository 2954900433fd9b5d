/* What the files of the CUDA back end share. */
#ifndef HOIST_BACKEND_CUDA_DEVICE_H
#define HOIST_BACKEND_CUDA_DEVICE_H

#include "backend/cuda/cusolver.h"
#include "backend/cuda/cusparse.h"

/* cuSOLVER's latest answer for one family, which takes it microseconds to give. */
struct known_sizes {
    int64_t question[12];
    size_t device_bytes, host_bytes;
};

struct cuda_device {
    struct device device;
    int ordinal;
    cuda_context context;
    unsigned long long context_id;
    int callers_capture_mode;
    cuda_stream streams[LANE_COUNT];

    /* The rest is made on first use. */
    cuda_event events[MARKER_COUNT];
    /* cuBLAS repeats its bits from run to run only if concurrent streams have a handle each. */
    cublas_handle handles[COMPUTE_LANES];
    struct cusolver_handles solver;
    char *pinned_info;
    struct known_sizes solver_sizes[FAMILY_COUNT];
    struct cusparse_handles sparse;
    any_function vector_routines[VECTOR_OPERATION_COUNT][TYPE_COUNT];
    any_function batched_gemms[TYPE_COUNT];
    struct module *modules;
    cuda_function fused_kernels[FUSED_COUNT][FUSED_TYPES];
};

static inline struct cuda_device *cuda_of(struct device *device) {
    return (struct cuda_device *)device;
}

/* As in struct backend. */
hoist_status cuda_copy(struct device *device, char trans, double factor,
                       const struct device_matrix *from, const struct device_matrix *to);
hoist_status cuda_vector(struct device *device, const struct vector_call *call,
                         struct vector_result *result);
hoist_status cuda_level3(struct device *device, int lane, const struct level3_call *call);
hoist_status cuda_batched_gemm(struct device *device, const struct level3_call *call,
                               const struct batch *batch);
hoist_status cuda_start_fused(void);
hoist_status cuda_fused(struct device *device, const struct fused_call *call);
extern const struct screen cuda_screen;
extern const struct solver cuda_solver;
extern const struct sparse_routines cuda_sparse;

#endif
