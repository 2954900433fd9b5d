#include "api/errors.h"

#include <pthread.h>
#include <stdio.h>

/* Apart from the engine's record, which also sees failures that are got around. */
static _Thread_local hoist_error reported;

static pthread_mutex_t handler_lock = PTHREAD_MUTEX_INITIALIZER;
static struct handler {
    hoist_error_handler function;
    void *data;
} handler;

const char *hoist_version(void) {
    return HOIST_VERSION;
}

const char *hoist_strerror(hoist_status status) {
    switch (status) {
    case HOIST_OK:
        return "success";
    case HOIST_BAD_ARGUMENT:
        return "bad argument";
    case HOIST_NO_MEMORY:
        return "out of memory";
    case HOIST_NO_LIBRARY:
        return "a library is missing";
    case HOIST_NO_DEVICE:
        return "no usable device";
    case HOIST_SYSTEM_ERROR:
        return "a system call failed";
    case HOIST_CUDA_ERROR:
        return "the CUDA driver failed";
    case HOIST_CUBLAS_ERROR:
        return "cuBLAS failed";
    case HOIST_CUSOLVER_ERROR:
        return "cuSOLVER failed";
    case HOIST_TOO_LARGE:
        return "too large for the vendor's library";
    case HOIST_CUSPARSE_ERROR:
        return "cuSPARSE failed";
    case HOIST_OPENCL_ERROR:
        return "OpenCL failed";
    case HOIST_CLBLAST_ERROR:
        return "CLBlast failed";
    case HOIST_NO_FP64:
        return "the device has no double precision";
    case HOIST_SINGULAR:
        return "the matrix is singular";
    case HOIST_NOT_DEFINITE:
        return "the matrix is not positive definite";
    case HOIST_NOT_CONVERGED:
        return "the iteration did not converge";
    case HOIST_NOT_FINITE:
        return "NaN or Inf in the input";
    case HOIST_TOO_FEW_POINTS:
        return "fewer distinct points than clusters";
    case HOIST_NVRTC_ERROR:
        return "NVRTC failed";
    }
    return "unknown status";
}

const hoist_error *hoist_last_error(void) {
    return &reported;
}

void hoist_set_error_handler(hoist_error_handler function, void *data) {
    pthread_mutex_lock(&handler_lock);
    handler = (struct handler){function, data};
    pthread_mutex_unlock(&handler_lock);
}

hoist_status report_failure(const char *function) {
    reported = *last_error();
    snprintf(reported.message, sizeof reported.message, "%.40s: %.720s", function,
             last_error()->message);
    hoist_status status = reported.status;
    pthread_mutex_lock(&handler_lock);
    struct handler current = handler;
    pthread_mutex_unlock(&handler_lock);
    if (current.function)
        current.function(&reported, current.data);
    return status;
}
