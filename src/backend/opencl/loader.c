#include "backend/opencl/loader.h"

struct opencl_loader ocl;

hoist_status opencl_load(void) {
    if (ocl.library)
        return HOIST_OK;
    void *library = NULL;
    TRY(library_open("libOpenCL.so.1", &library));
#define LOAD(symbol, ...) TRY(library_function(library, #symbol, (any_function *)&ocl.symbol));
    OPENCL_FUNCTIONS(LOAD)
    ocl.library = library;
    return HOIST_OK;
}

static const char *name_of(int code) {
#define NAME_CASE(name, vendor_name, value) \
    case name:                              \
        return #vendor_name;
    switch (code) {
        OPENCL_FAILURES(NAME_CASE)
    default:
        return "failed";
    }
}

hoist_status opencl_failure(hoist_status kind, int code, const char *call, const char *function,
                            const char *file, int line) {
    bool lacks_memory = code == OCL_MEM_OBJECT_ALLOCATION_FAILURE ||
                        code == OCL_OUT_OF_HOST_MEMORY || code == OCL_INVALID_BUFFER_SIZE;
    hoist_status status = lacks_memory ? HOIST_NO_MEMORY : kind;
    record_error(status, code, function, file, line, "%s: %s (%s %d)", call, name_of(code),
                 kind == HOIST_CLBLAST_ERROR ? "CLBlast status" : "OpenCL error", code);
    return status;
}
