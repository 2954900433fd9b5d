#include "backend/opencl/memory.h"

#include <stdlib.h>
#include <string.h>

enum { OFFSET_BITS = 40, MAX_SLOTS = 1 << 22 };

static struct buffer *buffer_at(const struct opencl_device *device, const char *address) {
    return &device->buffers[((uintptr_t)address >> OFFSET_BITS) - 1];
}

struct place place_of(const struct opencl_device *device, const char *address) {
    return (struct place){buffer_at(device, address)->memory,
                          (uintptr_t)address & (((uintptr_t)1 << OFFSET_BITS) - 1)};
}

/* Takes over the reference, and drops it on failure. */
static hoist_status give_address(struct opencl_device *device, ocl_memory memory, size_t bytes,
                                 char **address) {
    size_t slot = device->first_vacant;
    while (slot < device->slot_count && device->buffers[slot].memory)
        slot++;
    if (slot == device->slot_count) {
        size_t count = 2 * slot + 16;
        struct buffer *more =
            count <= MAX_SLOTS ? realloc(device->buffers, count * sizeof *more) : NULL;
        if (!more) {
            ocl.clReleaseMemObject(memory);
            return FAIL(HOIST_NO_MEMORY, "no room for more than %zu buffers", slot);
        }
        memset(more + slot, 0, (count - slot) * sizeof *more);
        device->buffers = more;
        device->slot_count = count;
    }
    device->buffers[slot] = (struct buffer){memory, bytes, NULL};
    device->first_vacant = slot + 1;
    *address = (char *)((slot + 1) << OFFSET_BITS);
    return HOIST_OK;
}

static hoist_status create(struct opencl_device *device, uint64_t flags, size_t bytes,
                           char **address) {
    ocl_memory memory = NULL;
    TRY_MAKE(memory, clCreateBuffer, device->card->context, OCL_MEM_READ_WRITE | flags, bytes,
             NULL);
    return give_address(device, memory, bytes, address);
}

static void vacate(struct opencl_device *device, struct buffer *buffer) {
    ocl.clReleaseMemObject(buffer->memory);
    *buffer = (struct buffer){0};
    device->first_vacant = (size_t)smaller((int64_t)device->first_vacant, buffer - device->buffers);
}

void opencl_release(struct device *device, char *memory) {
    vacate(opencl_of(device), buffer_at(opencl_of(device), memory));
}

void release_all_buffers(struct opencl_device *device) {
    for (size_t slot = 0; slot < device->slot_count; slot++)
        if (device->buffers[slot].memory)
            ocl.clReleaseMemObject(device->buffers[slot].memory);
    free(device->buffers);
}

/* OpenCL does not say what is free. */
hoist_status opencl_free_memory(struct device *device, size_t *bytes) {
    *bytes = device->info.memory;
    return HOIST_OK;
}

hoist_status opencl_clear(struct device *device, char *memory, size_t bytes) {
    static const char zeros[16];
    struct place place = place_of(opencl_of(device), memory);
    size_t pattern = sizeof zeros;
    while ((place.offset | bytes) % pattern)
        pattern /= 2;
    return OPENCL(clEnqueueFillBuffer, queue_of(main_lane(device)), place.memory, zeros, pattern,
                  place.offset, bytes, NO_EVENTS);
}

/* Drivers put off an allocation until its first use, and so its failure too. */
static hoist_status commit(struct device *device, char *memory, size_t bytes) {
    TRY(opencl_clear(device, memory, (size_t)smaller((int64_t)bytes, 16)));
    return OPENCL(clFinish, queue_of(main_lane(device)));
}

hoist_status opencl_allocate(struct device *device, size_t bytes, char **memory) {
    char *made = NULL;
    TRY(create(opencl_of(device), 0, bytes, &made));
    hoist_status status = commit(device, made, bytes);
    if (status == HOIST_OK)
        *memory = made;
    else
        opencl_release(device, made);
    return status;
}

static void scratch_release(struct opencl_device *device, struct scratch *scratch) {
    if (scratch->memory)
        opencl_release(&device->device, scratch->memory);
    *scratch = (struct scratch){0};
}

hoist_status scratch_grow(struct opencl_device *device, struct scratch *scratch, size_t bytes) {
    if (bytes <= scratch->bytes)
        return HOIST_OK;
    scratch_release(device, scratch);
    TRY(create(device, 0, bytes, &scratch->memory));
    scratch->bytes = bytes;
    return HOIST_OK;
}

hoist_status own_scratch(struct lane lane, int64_t bytes, char **memory) {
    struct scratch *scratch = &lane.device->own_scratch[lane.number];
    TRY(scratch_grow(lane.device, scratch, (size_t)bytes));
    *memory = scratch->memory;
    return HOIST_OK;
}

void opencl_release_scratch(struct device *device) {
    for (int lane = 0; lane < COMPUTE_LANES; lane++) {
        scratch_release(opencl_of(device), &opencl_of(device)->own_scratch[lane]);
        scratch_release(opencl_of(device), &opencl_of(device)->clblast_scratch[lane]);
    }
}

/* Drivers pin a buffer that they have put on the host, and know its mapping in later copies. */
hoist_status opencl_allocate_pinned(struct device *device, size_t bytes, char **host) {
    char *address = NULL;
    TRY(create(opencl_of(device), OCL_MEM_ALLOC_HOST_PTR, bytes, &address));
    struct buffer *buffer = buffer_at(opencl_of(device), address);
    int code = 0;
    buffer->mapped =
        ocl.clEnqueueMapBuffer(opencl_of(device)->queues[LANE_UPLOAD], buffer->memory, true,
                               OCL_MAP_READ | OCL_MAP_WRITE, 0, bytes, NO_EVENTS, &code);
    if (code == 0)
        *host = buffer->mapped;
    else
        vacate(opencl_of(device), buffer);
    return OPENCL_CODE(code, "clEnqueueMapBuffer");
}

void opencl_release_pinned(struct device *device, char *host, size_t bytes) {
    (void)bytes;
    struct buffer *buffer = opencl_of(device)->buffers;
    while (buffer->mapped != host)
        buffer++;
    ocl_queue queue = opencl_of(device)->queues[LANE_UPLOAD];
    ocl.clEnqueueUnmapMemObject(queue, buffer->memory, host, NO_EVENTS);
    ocl.clFinish(queue);
    vacate(opencl_of(device), buffer);
}

hoist_status opencl_adopt(struct device *device, void *native, size_t bytes, char **memory) {
    ocl_context context = NULL;
    size_t size = 0;
    if (ocl.clGetMemObjectInfo(native, OCL_MEM_CONTEXT, sizeof(ocl_context), &context, NULL) != 0 ||
        context != opencl_of(device)->card->context)
        return FAIL(HOIST_BAD_ARGUMENT, "'native' is not a cl_mem of the queue's cl_context");
    TRY(OPENCL(clGetMemObjectInfo, native, OCL_MEM_SIZE, sizeof size, &size, NULL));
    if (size < bytes)
        return FAIL(HOIST_BAD_ARGUMENT, "'native' has %zu bytes, but needs %zu", size, bytes);
    TRY(OPENCL(clRetainMemObject, native));
    return give_address(opencl_of(device), native, size, memory);
}

void opencl_locate(struct device *device, const char *memory, void **native, size_t *offset) {
    struct place place = place_of(opencl_of(device), memory);
    *native = place.memory;
    *offset = place.offset;
}

static hoist_status enqueue_copy(struct opencl_device *device, int lane, struct strided_copy copy) {
    ocl_queue queue = device->queues[lane];
    ocl_event *event = &device->latest_copies[lane];
    forget_event(event);
    bool up = lane == LANE_UPLOAD;
    struct place place = place_of(device, up ? copy.to : copy.from);
#define RUN queue, place.memory, false, place.offset, copy.bytes *copy.count
    if (is_one_run(copy))
        return up ? OPENCL(clEnqueueWriteBuffer, RUN, copy.from, 0, NULL, event)
                  : OPENCL(clEnqueueReadBuffer, RUN, copy.to, 0, NULL, event);
    const size_t device_origin[] = {place.offset, 0, 0};
    const size_t host_origin[] = {0, 0, 0};
    const size_t size[] = {copy.bytes, copy.count, 1};
#define RECTANGLE queue, place.memory, false, device_origin, host_origin, size
    return up ? OPENCL(clEnqueueWriteBufferRect, RECTANGLE, copy.to_pitch, 0, copy.from_pitch, 0,
                       copy.from, 0, NULL, event)
              : OPENCL(clEnqueueReadBufferRect, RECTANGLE, copy.from_pitch, 0, copy.to_pitch, 0,
                       copy.to, 0, NULL, event);
}

/* NVIDIA's driver wants room in the buffer for a whole pitch after the last run's start. */
static hoist_status move(struct opencl_device *device, int lane, struct strided_copy copy) {
    const char *address = lane == LANE_UPLOAD ? copy.to : copy.from;
    size_t pitch = lane == LANE_UPLOAD ? copy.to_pitch : copy.from_pitch;
    size_t end = place_of(device, address).offset + copy.count * pitch;
    if (is_one_run(copy) || end <= buffer_at(device, address)->bytes)
        return enqueue_copy(device, lane, copy);
    copy.count--;
    TRY(enqueue_copy(device, lane, copy));
    return enqueue_copy(device, lane,
                        plain_copy(copy.to + copy.count * copy.to_pitch,
                                   copy.from + copy.count * copy.from_pitch, copy.bytes));
}

hoist_status opencl_upload(struct device *device, struct strided_copy copy) {
    return move(opencl_of(device), LANE_UPLOAD, copy);
}

hoist_status opencl_download(struct device *device, struct strided_copy copy) {
    return move(opencl_of(device), LANE_DOWNLOAD, copy);
}
