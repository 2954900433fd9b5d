#include "backend/cuda/driver.h"

#include "base/library.h"

struct driver driver;

hoist_status driver_load(void) {
    if (driver.library)
        return HOIST_OK;
    void *library = NULL;
    if (library_open("libcuda.so.1", &library) != HOIST_OK)
        return FAIL(HOIST_NO_LIBRARY, "no NVIDIA driver on the loader's path (%s)",
                    last_error()->message);
#define LOAD(symbol, ...) TRY(library_function(library, #symbol, (any_function *)&driver.symbol));
    DRIVER_FUNCTIONS(LOAD)
    TRY(DRIVER(cuDriverGetVersion, &driver.version));
    driver.library = library;
    return HOIST_OK;
}

hoist_status driver_failure(int code, const char *call, const char *function, const char *file,
                            int line) {
    const char *text = NULL;
    driver.cuGetErrorString(code, &text);
    hoist_status status = code == DRIVER_OUT_OF_MEMORY ? HOIST_NO_MEMORY : HOIST_CUDA_ERROR;
    record_error(status, code, function, file, line, "%s: %s (CUDA error %d)", call,
                 text ? text : "unknown error", code);
    return status;
}
