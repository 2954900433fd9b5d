/* The CUDA back end: lanes are streams, and markers are events. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "backend/cuda/describe.h"
#include "backend/cuda/modules.h"
#include "backend/cuda/nvrtc.h"
#include "backend/cuda/search.h"

static int newest_for_driver(void) {
    return driver.library ? (int)smaller(driver.version / 1000, NEWEST_CUDA) : NEWEST_CUDA;
}

/* The libraries that come from cuBLAS's installation. */
static const struct {
    const char *name, *remedy;
    hoist_status (*load)(void **library);
    void (*version)(char *version, size_t size);
} companions[] = {
    {"cuSOLVER", "LAPACK needs it: install the CUDA toolkit, or `pip install nvidia-cusolver-cu12`",
     cusolver_load, cusolver_version},
    {"cuSPARSE", "the C API's sparse matrices need it: it comes with cuSOLVER", cusparse_load,
     cusparse_version},
    {"NVRTC", "the C API's iterative methods need it: `pip install nvidia-cuda-nvrtc-cu12`",
     nvrtc_load, nvrtc_version},
};

static int survey(struct library_info libraries[MAX_LIBRARIES]) {
    struct library_info *info = &libraries[0];
    *info =
        (struct library_info){.name = "driver", .remedy = "install NVIDIA's driver, 525 or later"};
    hoist_status status = driver_load();
    library_info_set(info, status, driver.library);
    snprintf(info->version, sizeof info->version, "CUDA %d.%d", driver.version / 1000,
             driver.version % 1000 / 10);

    info = &libraries[1];
    *info = (struct library_info){
        .name = "cuBLAS",
        .remedy = "install the CUDA toolkit, or `pip install nvidia-cublas-cu12` beside NumPy"};
    void *library = NULL;
    status = cublas_load(newest_for_driver(), &library);
    library_info_set(info, status, library);
    if (status == HOIST_OK)
        cublas_version(info->version, sizeof info->version);

    for (size_t i = 0; i < COUNT_OF(companions); i++) {
        info = &libraries[2 + i];
        *info =
            (struct library_info){companions[i].name, companions[i].remedy, .is_optional = true};
        status = libraries[1].path ? companions[i].load(&library)
                                   : FAIL(HOIST_NO_LIBRARY, "it is looked for beside cuBLAS");
        library_info_set(info, status, library);
        if (status == HOIST_OK)
            companions[i].version(info->version, sizeof info->version);
    }
    return 2 + COUNT_OF(companions);
}

static hoist_status count_devices(int *count) {
    TRY(driver_load());
    TRY(DRIVER(cuInit, 0));
    TRY(DRIVER(cuDeviceGetCount, count));
    return *count > 0 ? HOIST_OK : FAIL(HOIST_NO_DEVICE, "the NVIDIA driver has no device");
}

static hoist_status enter(struct device *device) {
    struct cuda_device *cuda = cuda_of(device);
    /* cudaDeviceReset keeps the context's handle, but destroys all that was made in it. */
    unsigned long long id = 0;
    TRY(DRIVER(cuCtxGetId, cuda->context, &id));
    if (id != cuda->context_id)
        return FAIL(HOIST_CUDA_ERROR, "the program has reset its CUDA context");
    TRY(DRIVER(cuCtxPushCurrent_v2, cuda->context));
    /* Otherwise an allocation here would spoil a graph that the program is capturing. */
    cuda->callers_capture_mode = CAPTURE_RELAXED;
    driver.cuThreadExchangeStreamCaptureMode(&cuda->callers_capture_mode);
    return HOIST_OK;
}

static void leave(struct device *device) {
    cuda_context popped = NULL;
    driver.cuThreadExchangeStreamCaptureMode(&cuda_of(device)->callers_capture_mode);
    driver.cuCtxPopCurrent_v2(&popped);
}

static hoist_status create_lanes(struct cuda_device *cuda) {
    for (int lane = 0; lane < LANE_COUNT; lane++)
        TRY(DRIVER(cuStreamCreate, &cuda->streams[lane], STREAM_NON_BLOCKING));
    return HOIST_OK;
}

static void destroy_lanes(struct cuda_device *cuda) {
    unload_modules(cuda);
    cusparse_close(&cuda->sparse);
    cusolver_close(&cuda->solver);
    if (cuda->pinned_info)
        cuda_backend.release_pinned(&cuda->device, cuda->pinned_info, sizeof(int));
    for (int marker = 0; marker < MARKER_COUNT; marker++)
        if (cuda->events[marker])
            driver.cuEventDestroy_v2(cuda->events[marker]);
    for (int lane = 0; lane < COMPUTE_LANES; lane++)
        if (cuda->handles[lane])
            cublas_close(cuda->handles[lane]);
    for (int lane = 0; lane < LANE_COUNT && cuda->streams[lane]; lane++)
        driver.cuStreamDestroy_v2(cuda->streams[lane]);
}

static void close_device(struct device *device) {
    struct cuda_device *cuda = cuda_of(device);
    if (cuda->context) {
        if (cuda->streams[0] && enter(device) == HOIST_OK) {
            destroy_lanes(cuda);
            leave(device);
        }
        driver.cuDevicePrimaryCtxRelease_v2(cuda->ordinal);
    }
    free(cuda);
}

static hoist_status start(struct cuda_device *cuda, int index) {
    struct device_info *info = &cuda->device.info;
    TRY(cuda_describe(index, info));
    /* CUDA 13 dropped the cards before Turing. */
    bool old_card = info->capability_major * 10 + info->capability_minor < 75;
    void *library = NULL;
    TRY(cublas_load((int)smaller(newest_for_driver(), old_card ? 12 : NEWEST_CUDA), &library));
    TRY(DRIVER(cuDeviceGet, &cuda->ordinal, index));
    TRY(DRIVER(cuDevicePrimaryCtxRetain, &cuda->context, cuda->ordinal));
    TRY(DRIVER(cuCtxGetId, cuda->context, &cuda->context_id));
    TRY(enter(&cuda->device));
    hoist_status status = create_lanes(cuda);
    leave(&cuda->device);
    return status;
}

static hoist_status open_device(int index, struct device **device) {
    struct cuda_device *cuda = calloc(1, sizeof *cuda);
    if (!cuda)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    cuda->device.backend = &cuda_backend;
    hoist_status status = start(cuda, index);
    if (status == HOIST_OK)
        *device = &cuda->device;
    else
        close_device(&cuda->device);
    return status;
}

static hoist_status free_memory(struct device *device, size_t *bytes) {
    (void)device;
    size_t total = 0;
    return DRIVER(cuMemGetInfo_v2, bytes, &total);
}

static hoist_status allocate(struct device *device, size_t bytes, char **memory) {
    (void)device;
    cuda_address address = 0;
    TRY(DRIVER(cuMemAlloc_v2, &address, bytes));
    *memory = (char *)address;
    return HOIST_OK;
}

static void release(struct device *device, char *memory) {
    (void)device;
    driver.cuMemFree_v2((cuda_address)memory);
}

static hoist_status allocate_pinned(struct device *device, size_t bytes, char **host) {
    (void)device;
    char *mapped = NULL;
    TRY(map_for_pinning(bytes, &mapped));
    hoist_status status = DRIVER(cuMemHostRegister_v2, mapped, bytes, 0);
    if (status == HOIST_OK)
        *host = mapped;
    else
        munmap(mapped, bytes);
    return status;
}

static void release_pinned(struct device *device, char *host, size_t bytes) {
    (void)device;
    driver.cuMemHostUnregister(host);
    munmap(host, bytes);
}

static void *native_stream(struct device *device) {
    return cuda_of(device)->streams[MAIN_LANE];
}

/* A kernel that met an ordinary pointer would ruin the context for the whole process. */
static hoist_status adopt(struct device *device, void *native, size_t bytes, char **memory) {
    (void)device;
    unsigned kind = 0;
    cuda_address first = (cuda_address)native;
    if (driver.cuPointerGetAttribute(&kind, POINTER_MEMORY_TYPE, first) != 0 ||
        driver.cuPointerGetAttribute(&kind, POINTER_MEMORY_TYPE, first + bytes - 1) != 0)
        return FAIL(HOIST_BAD_ARGUMENT, "'native' does not point to %zu bytes of CUDA's memory",
                    bytes);
    *memory = native;
    return HOIST_OK;
}

static hoist_status move(struct device *device, int lane, struct strided_copy copy) {
    cuda_stream stream = cuda_of(device)->streams[lane];
    bool up = lane == LANE_UPLOAD;
    if (is_one_run(copy)) {
        size_t bytes = copy.bytes * copy.count;
        return up ? DRIVER(cuMemcpyHtoDAsync_v2, (cuda_address)copy.to, copy.from, bytes, stream)
                  : DRIVER(cuMemcpyDtoHAsync_v2, copy.to, (cuda_address)copy.from, bytes, stream);
    }
    struct cuda_copy rectangle = {.from = {.memory = up ? MEMORY_HOST : MEMORY_DEVICE,
                                           .host = copy.from,
                                           .device = (cuda_address)copy.from,
                                           .pitch = copy.from_pitch},
                                  .to = {.memory = up ? MEMORY_DEVICE : MEMORY_HOST,
                                         .host = copy.to,
                                         .device = (cuda_address)copy.to,
                                         .pitch = copy.to_pitch},
                                  .width_bytes = copy.bytes,
                                  .height = copy.count};
    return DRIVER(cuMemcpy2DAsync_v2, &rectangle, stream);
}

static hoist_status upload(struct device *device, struct strided_copy copy) {
    return move(device, LANE_UPLOAD, copy);
}

static hoist_status download(struct device *device, struct strided_copy copy) {
    return move(device, LANE_DOWNLOAD, copy);
}

static hoist_status clear(struct device *device, char *memory, size_t bytes) {
    return DRIVER(cuMemsetD8Async, (cuda_address)memory, 0, bytes, native_stream(device));
}

static hoist_status mark(struct device *device, int lane, int marker) {
    struct cuda_device *cuda = cuda_of(device);
    if (!cuda->events[marker])
        TRY(DRIVER(cuEventCreate, &cuda->events[marker], EVENT_WITHOUT_TIMING));
    return DRIVER(cuEventRecord, cuda->events[marker], cuda->streams[lane]);
}

static hoist_status poll_marker(struct device *device, int marker, bool *reached) {
    int code = driver.cuEventQuery(cuda_of(device)->events[marker]);
    *reached = code == 0;
    return driver_check(code == DRIVER_NOT_READY ? 0 : code, "cuEventQuery", __func__, __FILE__,
                        __LINE__);
}

static hoist_status finish(struct device *device, int lane) {
    return DRIVER(cuStreamSynchronize, cuda_of(device)->streams[lane]);
}

const struct backend cuda_backend = {
    .name = "cuda",
    .start_seconds = 0.45,
    .solver = &cuda_solver,
    .sparse = &cuda_sparse,
    .screen = &cuda_screen,
    .survey = survey,
    .count_devices = count_devices,
    .describe = cuda_describe,
    .open = open_device,
    .close = close_device,
    .enter = enter,
    .leave = leave,
    .free_memory = free_memory,
    .allocate = allocate,
    .release = release,
    .allocate_pinned = allocate_pinned,
    .release_pinned = release_pinned,
    .native_stream = native_stream,
    .adopt = adopt,
    .upload = upload,
    .download = download,
    .clear = clear,
    .copy = cuda_copy,
    .vector = cuda_vector,
    .level3 = cuda_level3,
    .batched_gemm = cuda_batched_gemm,
    .start_fused = cuda_start_fused,
    .fused = cuda_fused,
    .mark = mark,
    .poll = poll_marker,
    .finish = finish,
};
