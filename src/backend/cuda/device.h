/* What the files of the CUDA back end share. */
#ifndef HOIST_BACKEND_CUDA_DEVICE_H
#define HOIST_BACKEND_CUDA_DEVICE_H

#include "backend/cuda/cusolver.h"

struct cuda_device {
    struct device device;
    int ordinal;
    cuda_context context;
    unsigned long long context_id;
    int callers_capture_mode;
    cuda_stream streams[LANE_COUNT];
    /* cuBLAS repeats its bits from run to run only if concurrent streams have a handle each. */
    cublas_handle handles[COMPUTE_LANES];
    struct cusolver_handles solver;
    cuda_event events[MARKER_COUNT];
};

static inline struct cuda_device *cuda_of(struct device *device) {
    return (struct cuda_device *)device;
}

extern const struct solver cuda_solver;

#endif
