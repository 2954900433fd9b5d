/* What a CUDA device is, and how fast it should be, from its attributes. */
#ifndef HOIST_BACKEND_CUDA_DESCRIBE_H
#define HOIST_BACKEND_CUDA_DESCRIBE_H

#include "backend/backend.h"

hoist_status cuda_describe(int index, struct device_info *info);

#endif
