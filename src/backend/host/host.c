/* A device in host memory that computes with the system's BLAS. All its work is synchronous. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/host/host.h"
#include "backend/host/suitesparse.h"
#include "base/library.h"
#include "base/team.h"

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

    status = suitesparse_open(&library);
    libraries[2] = (struct library_info){
        .name = "SPQR",
        .remedy = "the C API's sparse solve needs it outside CUDA: install libsuitesparse-dev",
        .is_optional = true};
    library_info_set(&libraries[2], status, library);
    return 3;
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
                                 .units = MAX_TEAM,
                                 .memory = (size_t)sysconf(_SC_PHYS_PAGES) *
                                           (size_t)sysconf(_SC_PAGESIZE),
                                 .has_fp64 = true,
                                 .speed = TYPICAL_DEVICE_SPEED};
    /* The program's own matrices share this memory. */
    info->largest_arena = info->memory / 8;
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
    TRY(open_blas(&made.library));
    TRY(describe(index, &made.device.info));
    TRY(host_find_routines(made.library, 0, LEVEL3_COUNT, &made.blas));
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
    *bytes = device->info.memory;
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

static hoist_status allocate_pinned(struct device *device, size_t bytes, char **host) {
    (void)device;
    TRY(map_for_pinning(bytes, host));
    /* Resident from the start, like pinned memory, so that the footprint does not creep. */
    memset(*host, 0, bytes);
    return HOIST_OK;
}

static void release_pinned(struct device *device, char *host, size_t bytes) {
    (void)device;
    munmap(host, bytes);
}

static void *native_stream(struct device *device) {
    (void)device;
    return NULL;
}

static hoist_status adopt(struct device *device, void *native, size_t bytes, char **memory) {
    (void)device, (void)bytes;
    *memory = native;
    return HOIST_OK;
}

static hoist_status move(struct device *device, struct strided_copy copy) {
    (void)device;
    for (size_t run = 0; run < copy.count; run++)
        memcpy(copy.to + run * copy.to_pitch, copy.from + run * copy.from_pitch, copy.bytes);
    return HOIST_OK;
}

static hoist_status clear(struct device *device, char *memory, size_t bytes) {
    (void)device;
    memset(memory, 0, bytes);
    return HOIST_OK;
}

/* In squares, so that a transpose reads whole cache lines. */
static void copy_square(char trans, double factor, const struct device_matrix *from,
                        const struct device_matrix *to, struct range rows, struct range columns) {
    for (int64_t column = columns.first; column < range_end(columns); column++) {
        for (int64_t row = rows.first; row < range_end(rows); row++) {
            struct scalar value =
                scalar_at(to->type, from->data,
                          trans == 'N' ? row + column * from->ld : column + row * from->ld);
            set_scalar(to->type, to->data, row + column * to->ld,
                       scalar_times(factor, trans == 'C' ? conjugate(value) : value));
        }
    }
}

static hoist_status copy(struct device *device, char trans, double factor,
                         const struct device_matrix *from, const struct device_matrix *to) {
    enum { SIDE = 32 };
    size_t size = (size_t)element_size(to->type);
    if (trans == 'N' && factor == 1 && from->data != to->data)
        return move(device, (struct strided_copy){to->data, from->data, (size_t)to->ld * size,
                                                  (size_t)from->ld * size, (size_t)to->rows * size,
                                                  (size_t)to->columns});
    for (int64_t column = 0; column < to->columns; column += SIDE)
        for (int64_t row = 0; row < to->rows; row += SIDE)
            copy_square(trans, factor, from, to, range_between(row, smaller(row + SIDE, to->rows)),
                        range_between(column, smaller(column + SIDE, to->columns)));
    return HOIST_OK;
}

static hoist_status level3(struct device *device, int lane, const struct level3_call *call) {
    (void)lane;
    struct matrix b = call->matrices[OPERAND_B];
    struct matrix c = call->matrices[OPERAND_C];
    if (call->operation == OP_TRMM && b.data != c.data)
        copy(device, 'N', 1, &(struct device_matrix){call->type, b.data, b.ld, call->m, call->n},
             &(struct device_matrix){call->type, c.data, c.ld, call->m, call->n});
    cpu_blas_level3(&((struct host_device *)device)->blas, call);
    return HOIST_OK;
}

static hoist_status batched_gemm(struct device *device, const struct level3_call *call,
                                 const struct batch *batch) {
    for (int64_t i = 0; i < batch->count; i++) {
        struct level3_call member = batch_member(call, batch, i);
        level3(device, MAIN_LANE, &member);
    }
    return HOIST_OK;
}

static hoist_status finish(struct device *device, int lane) {
    (void)device, (void)lane;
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
    .sparse = &host_sparse,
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
    .allocate_pinned = allocate_pinned,
    .release_pinned = release_pinned,
    .native_stream = native_stream,
    .adopt = adopt,
    .upload = move,
    .download = move,
    .clear = clear,
    .copy = copy,
    .vector = host_vector,
    .level3 = level3,
    .batched_gemm = batched_gemm,
    .fused = host_fused,
    .mark = mark,
    .poll = poll_marker,
    .finish = finish,
};
