/* OpenCL's buffers have no addresses, so each is given one that is never dereferenced: its slot in
 * the high bits, and an offset in the low ones. */
#ifndef HOIST_BACKEND_OPENCL_MEMORY_H
#define HOIST_BACKEND_OPENCL_MEMORY_H

#include "backend/opencl/device.h"

struct place {
    ocl_memory memory;
    size_t offset; /* in bytes */
};

struct place place_of(const struct opencl_device *device, const char *address);

/* Does not keep the contents, but work that is under way keeps the old memory. */
hoist_status scratch_grow(struct opencl_device *device, struct scratch *scratch, size_t bytes);

/* The same for the lane's scratch for Hoist's own kernels. */
hoist_status own_scratch(struct lane lane, int64_t bytes, char **memory);

void release_all_buffers(struct opencl_device *device);

/* As in struct backend. */
hoist_status opencl_free_memory(struct device *device, size_t *bytes);
hoist_status opencl_allocate(struct device *device, size_t bytes, char **memory);
void opencl_release(struct device *device, char *memory);
void opencl_release_scratch(struct device *device);
hoist_status opencl_allocate_pinned(struct device *device, size_t bytes, char **host);
void opencl_release_pinned(struct device *device, char *host, size_t bytes);
hoist_status opencl_adopt(struct device *device, void *native, size_t bytes, char **memory);
void opencl_locate(struct device *device, const char *memory, void **native, size_t *offset);
hoist_status opencl_upload(struct device *device, struct strided_copy copy);
hoist_status opencl_download(struct device *device, struct strided_copy copy);
hoist_status opencl_clear(struct device *device, char *memory, size_t bytes);

#endif
