#include "hoist.h"

#include "base/status.h"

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
    }
    return "unknown status";
}

const hoist_error *hoist_last_error(void) {
    return last_error();
}
