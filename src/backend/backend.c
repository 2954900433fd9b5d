#include "backend/backend.h"

#include "base/library.h"

hoist_status backend_for(enum backend_choice choice, const struct backend **backend) {
    if (choice == BACKEND_OPENCL)
        return FAIL(HOIST_NO_DEVICE, "this version of Hoist has no OpenCL back end");
    *backend = choice == BACKEND_HOST ? &host_backend : &cuda_backend;
    return HOIST_OK;
}

static hoist_status check_index(const struct backend *backend, int index) {
    int count = 0;
    TRY(backend->count_devices(&count));
    if (index >= count)
        return FAIL(HOIST_NO_DEVICE, "there is no %s device %d: the last is %d", backend->name,
                    index, count - 1);
    return HOIST_OK;
}

hoist_status backend_check_devices(const struct backend *backend, const struct options *options) {
    hoist_status status = HOIST_NO_DEVICE;
    for (int i = 0; i < options->device_count && status != HOIST_OK; i++)
        status = check_index(backend, options->devices[i]);
    return status;
}

hoist_status backend_open(const struct backend *backend, const struct options *options,
                          struct device **device) {
    hoist_status status = HOIST_NO_DEVICE;
    for (int i = 0; i < options->device_count && status != HOIST_OK; i++) {
        status = check_index(backend, options->devices[i]);
        if (status == HOIST_OK)
            status = backend->open(options->devices[i], device);
    }
    return status;
}

void library_info_set(struct library_info *info, hoist_status status, void *library) {
    if (status == HOIST_OK)
        info->path = library_path(library);
    else
        info->error = *last_error();
}
