#include "backend/backend.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/library.h"

const struct backend *backend_for(enum backend_choice choice) {
    if (choice == BACKEND_OPENCL)
        return &opencl_backend;
    return choice == BACKEND_HOST ? &host_backend : &cuda_backend;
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

static hoist_status open_opencl_gpu(const struct options *options, struct device **device) {
    TRY(backend_open(&opencl_backend, options, device));
    if ((*device)->info.is_gpu)
        return HOIST_OK;
    hoist_status status = FAIL(HOIST_NO_DEVICE, "%s is not a GPU", (*device)->info.name);
    opencl_backend.close(*device);
    return status;
}

hoist_status backend_open_chosen(const struct options *options, struct device **device) {
    hoist_status status = backend_open(backend_for(options->backend), options, device);
    if (options->backend != BACKEND_AUTO || status == HOIST_OK || status == HOIST_NO_MEMORY)
        return status;
    hoist_error of_cuda = *last_error();
    if (open_opencl_gpu(options, device) == HOIST_OK)
        return HOIST_OK;
    return FAIL_WITH_CODE(status, of_cuda.vendor_code, "%s; OpenCL: %s", of_cuda.message,
                          last_error()->message);
}

hoist_status device_drain(struct device *device) {
    for (int lane = 0; lane < LANE_COUNT; lane++)
        TRY(device->backend->finish(device, lane));
    return HOIST_OK;
}

hoist_status map_for_pinning(size_t bytes, char **host) {
    char *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return FAIL_WITH_CODE(HOIST_NO_MEMORY, errno, "no staging memory: %s", strerror(errno));
    /* Huge pages pin faster. After a fork, copy-on-write would take the pages from
     * under the device. */
    madvise(mapped, bytes, MADV_HUGEPAGE);
    madvise(mapped, bytes, MADV_DONTFORK);
    *host = mapped;
    return HOIST_OK;
}

void library_info_set(struct library_info *info, hoist_status status, void *library) {
    if (status == HOIST_OK)
        info->path = library_path(library);
    else
        info->error = *last_error();
}
