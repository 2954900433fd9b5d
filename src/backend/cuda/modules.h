/* Hoist's own kernels on a CUDA device, which are compiled and loaded on first use. */
#ifndef HOIST_BACKEND_CUDA_MODULES_H
#define HOIST_BACKEND_CUDA_MODULES_H

#include "backend/cuda/device.h"

hoist_status find_function(struct cuda_device *cuda, const char *source, const char *definitions,
                           const char *name, cuda_function *function);

/* In the main lane, with the job as its one argument. */
hoist_status launch_function(struct cuda_device *cuda, cuda_function function, int64_t groups,
                             int group_size, const void *job);

void unload_modules(struct cuda_device *cuda);

#endif
