/* Hoist's own programs, which are built once for each card and precision. */
#ifndef HOIST_BACKEND_OPENCL_PROGRAM_H
#define HOIST_BACKEND_OPENCL_PROGRAM_H

#include "backend/opencl/device.h"

enum program { PROGRAM_BLAS, PROGRAM_FUSED, PROGRAM_COUNT };

/* Does nothing if `*kernel` is there already. */
hoist_status need_kernel(struct opencl_device *device, enum program program, enum element_type type,
                         const char *name, ocl_kernel *kernel);

#endif
