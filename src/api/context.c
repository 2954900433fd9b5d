/* Listing devices, and opening and closing contexts. */
#include "api/context.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "api/request.h"
#include "backend/host/host.h"
#include "base/signals.h"

static const struct backend *const backends[] = {
    [HOIST_CUDA] = &cuda_backend, [HOIST_OPENCL] = &opencl_backend, [HOIST_HOST] = &host_backend};

/* A library's table is filled by one thread at a time. The threads that a vendor starts meanwhile
 * inherit the mask, and so leave the program's signals to it. */
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static sigset_t begin_loading(void) {
    pthread_mutex_lock(&loading);
    return block_all_signals();
}

static void end_loading(const sigset_t *before) {
    restore_signals(before);
    pthread_mutex_unlock(&loading);
}

const char *hoist_backend_name(hoist_backend backend) {
    if (backend >= HOIST_CUDA && backend <= HOIST_HOST)
        return backends[backend]->name;
    return backend == HOIST_BEST ? "best" : "unknown";
}

static hoist_device described(hoist_backend backend, int index, const struct device_info *info) {
    hoist_device device = {backend,
                           index,
                           "",
                           info->capability_major,
                           info->capability_minor,
                           info->memory,
                           info->is_gpu,
                           info->has_fp64};
    memcpy(device.name, info->name, sizeof device.name);
    return device;
}

/* Where HOIST_BEST looks, in order. */
static const struct tier {
    hoist_backend backend;
    bool is_gpu;
} tiers[] = {{HOIST_CUDA, true}, {HOIST_OPENCL, true}, {HOIST_HOST, false}, {HOIST_OPENCL, false}};

/* The fastest first. Returns how many there are. */
static int list_tier(struct tier tier, hoist_device listed[MAX_DEVICES]) {
    const struct backend *backend = backends[tier.backend];
    double speeds[MAX_DEVICES];
    int present = 0;
    int count = 0;
    if (backend->count_devices(&present) != HOIST_OK)
        return 0;
    for (int index = 0; index < present && index < MAX_DEVICES; index++) {
        struct device_info info = {0};
        if (backend->describe(index, &info) != HOIST_OK || info.is_gpu != tier.is_gpu)
            continue;
        int at = count++;
        for (; at > 0 && speeds[at - 1] < info.speed.single_flops; at--) {
            listed[at] = listed[at - 1];
            speeds[at] = speeds[at - 1];
        }
        listed[at] = described(tier.backend, index, &info);
        speeds[at] = info.speed.single_flops;
    }
    return count;
}

hoist_status hoist_list_devices(hoist_device *devices, int capacity, int *count) {
    struct request request = {.function = __func__};
    REQUIRE(&request, capacity >= 0, "'capacity' is %d", capacity);
    REQUIRE(&request, devices || capacity == 0, "'devices' is null");
    if (!given(&request, "count", count))
        return request_end(&request);
    *count = 0;
    sigset_t before = begin_loading();
    for (size_t tier = 0; tier < COUNT_OF(tiers); tier++) {
        hoist_device listed[MAX_DEVICES];
        for (int i = 0, found = list_tier(tiers[tier], listed); i < found; i++, ++*count)
            if (*count < capacity)
                devices[*count] = listed[i];
    }
    end_loading(&before);
    return HOIST_OK;
}

static hoist_status open_on(hoist_backend backend, int index, hoist_context *context) {
    struct options which = {.devices = {index}, .device_count = 1};
    TRY(backend_open(backends[backend], &which, &context->device));
    context->description = described(backend, index, &context->device->info);
    return link_open(context->device, usable_cores() - 1, USUAL_CHUNK_BYTES, &context->link);
}

static hoist_status open_best(hoist_context *context) {
    for (size_t tier = 0; tier < COUNT_OF(tiers); tier++) {
        hoist_device listed[MAX_DEVICES];
        for (int i = 0, found = list_tier(tiers[tier], listed); i < found; i++)
            if (open_on(listed[i].backend, listed[i].index, context) == HOIST_OK)
                return HOIST_OK;
    }
    /* For the reason why not even that works. */
    return open_on(HOIST_HOST, 0, context);
}

static hoist_status open_context(hoist_backend backend, int index, hoist_context **context) {
    hoist_context *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    sigset_t before = begin_loading();
    hoist_status status = backend == HOIST_BEST ? open_best(made) : open_on(backend, index, made);
    end_loading(&before);
    if (status == HOIST_OK)
        *context = made;
    else
        free(made);
    return status;
}

hoist_status hoist_open(hoist_backend backend, int index, hoist_context **context) {
    struct request request = {.function = __func__};
    REQUIRE(&request, (unsigned)backend <= HOIST_HOST, "'backend' is %d", (int)backend);
    REQUIRE(&request, index == 0 || (index > 0 && backend != HOIST_BEST), "'index' is %d", index);
    if (given(&request, "context", context))
        request.status = open_context(backend, index, context);
    return request_end(&request);
}

void context_release(hoist_context *context, struct allocation *allocation) {
    if (allocation->needs_release)
        context->device->backend->release(context->device, allocation->data);
    allocation_remove(&context->allocations, allocation);
}

void context_release_sparse(hoist_context *context, hoist_sparse *matrix) {
    const struct backend *backend = context->device->backend;
    for (struct csr *csr = matrix->as; csr < matrix->as + COUNT_OF(matrix->as); csr++) {
        if (backend->sparse->forget)
            backend->sparse->forget(context->device, csr);
        if (csr->values)
            backend->release(context->device, csr->values);
    }
    LIST_REMOVE(matrix, siblings);
    free(matrix);
}

void hoist_close(hoist_context *context) {
    if (!context)
        return;
    const struct backend *backend = context->device->backend;
    /* If it cannot be entered, the device's memory is gone already. */
    bool has_entered = backend->enter(context->device) == HOIST_OK;
    if (has_entered)
        device_drain(context->device);
    for (hoist_sparse *next = LIST_FIRST(&context->sparse_matrices); next;) {
        hoist_sparse *matrix = next;
        next = LIST_NEXT(matrix, siblings);
        if (has_entered)
            context_release_sparse(context, matrix);
        else
            free(matrix);
    }
    for (uint32_t slot = 0; has_entered && slot < context->allocations.count; slot++)
        if (context->allocations.slots[slot].name)
            context_release(context, &context->allocations.slots[slot]);
    if (has_entered)
        backend->leave(context->device);
    link_close(context->link);
    free(context->allocations.slots);
    free(context);
}

hoist_status hoist_describe(hoist_context *context, hoist_device *device) {
    struct request request = request_begin(context, __func__);
    if (given(&request, "device", device))
        *device = context->description;
    return request_end(&request);
}

hoist_status hoist_wait(hoist_context *context) {
    struct request request = request_begin(context, __func__);
    wait_for_work(&request);
    return request_end(&request);
}

hoist_status hoist_native_stream(hoist_context *context, void **stream) {
    struct request request = request_begin(context, __func__);
    if (given(&request, "stream", stream))
        *stream = context->device->backend->native_stream(context->device);
    return request_end(&request);
}

static hoist_status start_part(hoist_context *context, enum context_part part) {
    const struct backend *backend = context->device->backend;
    if (part == PART_SPARSE_PRODUCTS)
        return backend->sparse->start_products ? backend->sparse->start_products(context->device)
                                               : HOIST_OK;
    if (part == PART_FUSED)
        return backend->start_fused ? backend->start_fused() : HOIST_OK;
    if (part == PART_SPARSE_SOLVER)
        return backend->sparse->start_solver
                   ? backend->sparse->start_solver(context->device)
                   : FAIL(HOIST_NO_LIBRARY, "no sparse solver of its own");
    if (backend->solver)
        return backend->solver->start(context->device);
    TRY(host_open_lapack(&context->system_lapack));
    return host_find_routines(context->system_lapack, FIRST_LAPACK_ROUTINE, FIRST_HELPER,
                              &context->lapack);
}

hoist_status context_start(hoist_context *context, enum context_part part) {
    if (context->has_started[part])
        return HOIST_OK;
    sigset_t before = begin_loading();
    hoist_status status = start_part(context, part);
    end_loading(&before);
    context->has_started[part] = status == HOIST_OK;
    return status;
}

hoist_status context_allocate(hoist_context *context, size_t bytes, char **memory) {
    struct device *device = context->device;
    hoist_status status = device->backend->allocate(device, bytes, memory);
    if (status != HOIST_NO_MEMORY)
        return status;
    TRY(device->backend->finish(device, MAIN_LANE));
    link_release_arena(context->link);
    return device->backend->allocate(device, bytes, memory);
}
