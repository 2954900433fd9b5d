/* A device in host memory that computes with the system's BLAS. All its work is synchronous. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/host/host.h"
#include "base/library.h"

static hoist_status open_blas(void **library) {
    if (library_open("libblas.so.3", library) == HOIST_OK ||
        library_open("libopenblas.so.0", library) == HOIST_OK)
        return HOIST_OK;
    return FAIL(HOIST_NO_LIBRARY, "no libblas.so.3 or libopenblas.so.0 on the loader's path");
}

static int survey(struct library_info libraries[MAX_LIBRARIES]) {
    void *library = NULL;
    hoist_status status = open_blas(&library);
    libraries[0] = (struct library_info){.name = "BLAS", .remedy = "install libopenblas0"};
    library_info_set(&libraries[0], status, library);
    const char *(*configuration)(void) =
        library ? (const char *(*)(void))dlsym(library, "openblas_get_config") : NULL;
    char version[16];
    if (configuration && sscanf(configuration(), "OpenBLAS %15s", version) == 1)
        snprintf(libraries[0].version, sizeof libraries[0].version, "OpenBLAS %s", version);

    status = host_open_lapack(&library);
    libraries[1] = (struct library_info){
        .name = "LAPACK", .remedy = "install libopenblas0", .is_optional = true};
    library_info_set(&libraries[1], status, library);
    return 2;
}

static hoist_status count_devices(int *count) {
    void *library = NULL;
    *count = 1;
    return open_blas(&library);
}

static hoist_status describe(int index, struct device_info *info) {
    (void)index;
    /* It poses as a card, so that it is sent the calls that a card would be. */
    *info = (struct device_info){.name = "host memory",
                                 .memory = (size_t)sysconf(_SC_PHYS_PAGES) *
                                           (size_t)sysconf(_SC_PAGESIZE),
                                 .speed = TYPICAL_DEVICE_SPEED};
    return HOIST_OK;
}

hoist_status host_find_routines(void *library, enum routine first, enum routine end,
                                struct cpu_blas *blas) {
    for (enum routine routine = first; routine < end; routine++) {
        char symbol[16];
        snprintf(symbol, sizeof symbol, "%s_", routine_name(routine));
        TRY(library_function(library, symbol, &blas->routines[routine]));
    }
    return HOIST_OK;
}

static hoist_status open_device(int index, struct device **device) {
    struct host_device made = {.device.backend = &host_backend};
    void *library = NULL;
    TRY(open_blas(&library));
    TRY(describe(index, &made.device.info));
    TRY(host_find_routines(library, 0, LEVEL3_COUNT, &made.blas));
    struct host_device *host = malloc(sizeof *host);
    if (!host)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    *host = made;
    *device = &host->device;
    return HOIST_OK;
}

static void close_device(struct device *device) {
    free(device);
}

static hoist_status succeed(struct device *device) {
    (void)device;
    return HOIST_OK;
}

static void leave(struct device *device) {
    (void)device;
}

static hoist_status free_memory(struct device *device, size_t *bytes) {
    /* The program's own matrices share this memory. */
    *bytes = device->info.memory / 8;
    return HOIST_OK;
}

static hoist_status allocate(struct device *device, size_t bytes, char **memory) {
    (void)device;
    *memory = malloc(bytes);
    return *memory ? HOIST_OK : FAIL(HOIST_NO_MEMORY, "cannot allocate %zu bytes", bytes);
}

static void release(struct device *device, char *memory) {
    (void)device;
    free(memory);
}

static hoist_status pin(struct device *device, char *host, size_t bytes) {
    (void)device;
    /* Resident from the start, like pinned memory, so that the footprint does not creep. */
    memset(host, 0, bytes);
    return HOIST_OK;
}

static void unpin(struct device *device, char *host) {
    (void)device, (void)host;
}

static hoist_status move(struct device *device, struct strided_copy copy) {
    (void)device;
    for (size_t run = 0; run < copy.count; run++)
        memcpy(copy.to + run * copy.to_pitch, copy.from + run * copy.from_pitch, copy.bytes);
    return HOIST_OK;
}

static hoist_status level3(struct device *device, int lane, const struct level3_call *call) {
    (void)lane;
    if (call->operation == OP_TRMM) {
        const struct matrix *b = &call->matrices[OPERAND_B];
        const struct matrix *c = &call->matrices[OPERAND_C];
        int64_t size = element_size(call->type);
        for (int64_t column = 0; column < call->n; column++)
            memcpy(c->data + column * c->ld * size, b->data + column * b->ld * size,
                   (size_t)(call->m * size));
    }
    cpu_blas_level3(&((struct host_device *)device)->blas, call);
    return HOIST_OK;
}

static hoist_status mark(struct device *device, int lane, int marker) {
    (void)device, (void)lane, (void)marker;
    return HOIST_OK;
}

static hoist_status poll_marker(struct device *device, int marker, bool *reached) {
    (void)device, (void)marker;
    *reached = true;
    return HOIST_OK;
}

const struct backend host_backend = {
    .name = "host",
    .solver = &host_solver,
    .computes_with_cpu_blas = true,
    .survey = survey,
    .count_devices = count_devices,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .enter = succeed,
    .leave = leave,
    .free_memory = free_memory,
    .allocate = allocate,
    .release = release,
    .pin = pin,
    .unpin = unpin,
    .upload = move,
    .download = move,
    .level3 = level3,
    .mark = mark,
    .poll = poll_marker,
    .drain = succeed,
};
