/* The OpenCL back end: lanes are in-order queues, and markers are events. */
#include <stdlib.h>

#include "backend/opencl/clblast.h"
#include "backend/opencl/memory.h"

static int survey(struct library_info libraries[MAX_LIBRARIES]) {
    libraries[0] = (struct library_info){
        .name = "loader", .remedy = "install ocl-icd-libopencl1, and the card's OpenCL driver"};
    hoist_status status = opencl_load();
    library_info_set(&libraries[0], status, ocl.library);
    libraries[1] = (struct library_info){.name = "CLBlast", .remedy = "install libclblast1"};
    void *library = NULL;
    status = clblast_load(&library);
    library_info_set(&libraries[1], status, library);
    return 2;
}

/* Without CLBlast, no driver need be loaded. */
static hoist_status count_devices(int *count) {
    void *library = NULL;
    TRY(clblast_load(&library));
    return cards_count(count);
}

static void release_kernels(const ocl_kernel *kernels, int count) {
    for (int i = 0; i < count; i++)
        if (kernels[i])
            ocl.clReleaseKernel(kernels[i]);
}

static void close_device(struct device *device) {
    struct opencl_device *opencl = opencl_of(device);
    if (cards_check_process() != HOIST_OK)
        return;
    for (int lane = 0; lane < LANE_COUNT && opencl->queues[lane]; lane++) {
        ocl.clFinish(opencl->queues[lane]);
        forget_event(&opencl->latest_copies[lane]);
        ocl.clReleaseCommandQueue(opencl->queues[lane]);
    }
    for (int marker = 0; marker < MARKER_COUNT; marker++)
        forget_event(&opencl->events[marker]);
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++)
        release_kernels(opencl->kernels[kernel], TYPE_COUNT);
    for (enum fused_kernel kernel = 0; kernel < FUSED_COUNT; kernel++)
        release_kernels(opencl->fused_kernels[kernel], FUSED_TYPES);
    release_all_buffers(opencl);
    free(opencl);
}

static hoist_status start(struct opencl_device *opencl) {
    TRY(card_describe(opencl->index, &opencl->device.info));
    TRY(card_open(opencl->index, &opencl->card));
    for (int lane = 0; lane < LANE_COUNT; lane++)
        TRY_MAKE(opencl->queues[lane], clCreateCommandQueue, opencl->card->context,
                 opencl->card->id, 0);
    return HOIST_OK;
}

static hoist_status open_device(int index, struct device **device) {
    struct opencl_device *opencl = calloc(1, sizeof *opencl);
    if (!opencl)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    opencl->device.backend = &opencl_backend;
    opencl->index = index;
    hoist_status status = start(opencl);
    if (status == HOIST_OK)
        *device = &opencl->device;
    else
        close_device(&opencl->device);
    return status;
}

static hoist_status enter(struct device *device) {
    (void)device;
    return cards_check_process();
}

/* A driver may hold work back until it is flushed. */
static void leave(struct device *device) {
    ocl.clFlush(queue_of(main_lane(device)));
}

static void *native_stream(struct device *device) {
    return queue_of(main_lane(device));
}

static hoist_status mark(struct device *device, int lane, int marker) {
    struct opencl_device *opencl = opencl_of(device);
    ocl_event *event = &opencl->events[marker];
    forget_event(event);
    /* A marker of its own would leave a gap between one copy and the next. */
    *event = opencl->latest_copies[lane];
    opencl->latest_copies[lane] = NULL;
    if (!*event)
        TRY(OPENCL(clEnqueueMarkerWithWaitList, opencl->queues[lane], 0, NULL, event));
    return OPENCL(clFlush, opencl->queues[lane]);
}

static hoist_status poll_marker(struct device *device, int marker, bool *reached) {
    int state = 0;
    TRY(OPENCL(clGetEventInfo, opencl_of(device)->events[marker],
               OCL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    *reached = state == OCL_COMPLETE;
    return OPENCL_CODE(state < 0 ? state : 0, "queued work");
}

static hoist_status finish(struct device *device, int lane) {
    return OPENCL(clFinish, opencl_of(device)->queues[lane]);
}

const struct backend opencl_backend = {
    .name = "opencl",
    .start_seconds = 0.45,
    .compile_seconds = 4,
    .sparse = &opencl_sparse,
    .survey = survey,
    .count_devices = count_devices,
    .describe = card_describe,
    .open = open_device,
    .close = close_device,
    .enter = enter,
    .leave = leave,
    .free_memory = opencl_free_memory,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .release_scratch = opencl_release_scratch,
    .allocate_pinned = opencl_allocate_pinned,
    .release_pinned = opencl_release_pinned,
    .native_stream = native_stream,
    .adopt = opencl_adopt,
    .locate = opencl_locate,
    .upload = opencl_upload,
    .download = opencl_download,
    .clear = opencl_clear,
    .copy = opencl_copy,
    .vector = opencl_vector,
    .level3 = opencl_level3,
    .batched_gemm = opencl_batched_gemm,
    .fused = opencl_fused,
    .factor_panel = opencl_factor_panel,
    .swap_rows = opencl_swap_rows,
    .mark = mark,
    .poll = poll_marker,
    .finish = finish,
};
