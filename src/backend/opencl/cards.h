/* The OpenCL devices of all platforms, GPUs first, and what every user of one shares. */
#ifndef HOIST_BACKEND_OPENCL_CARDS_H
#define HOIST_BACKEND_OPENCL_CARDS_H

#include "backend/backend.h"
#include "backend/opencl/loader.h"

/* The context is never released: CLBlast keeps its compiled programs for each that it has seen. */
struct card {
    ocl_device id;
    ocl_context context;
};

hoist_status cards_count(int *count);

/* A forked child lacks the drivers' threads, and would wait for them for ever. */
hoist_status cards_check_process(void);

hoist_status card_describe(int index, struct device_info *info);
hoist_status card_open(int index, const struct card **card);

#endif
