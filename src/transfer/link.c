#include "transfer/link.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

/* A round takes a microsecond or two. */
enum { IDLE_ROUNDS_BEFORE_YIELD = 100, IDLE_ROUNDS_BEFORE_SLEEP = 3000 };

static hoist_status equip(struct link *link, int copier_count, size_t chunk_bytes) {
    TRY(copiers_create(copier_count, &link->copiers));
    link->up = (struct channel){link->device, link->copiers, TO_DEVICE, .chunk_bytes = chunk_bytes};
    link->down = link->up;
    link->down.direction = FROM_DEVICE;
    return HOIST_OK;
}

hoist_status link_open(struct device *device, int copier_count, size_t chunk_bytes,
                       struct link **link) {
    struct link *made = calloc(1, sizeof *made);
    if (!made) {
        device->backend->close(device);
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    }
    made->device = device;
    made->memory_limit = NO_MEMORY_LIMIT;
    hoist_status status = equip(made, copier_count, chunk_bytes);
    if (status == HOIST_OK)
        *link = made;
    else
        link_close(made);
    return status;
}

void link_close(struct link *link) {
    const struct backend *backend = link->device->backend;
    if (link->copiers)
        copiers_destroy(link->copiers);
    if ((link->up.ring || link->down.ring || link->arena) &&
        backend->enter(link->device) == HOIST_OK) {
        link_release_arena(link);
        residents_release(&link->residents, link->device);
        channel_close(&link->down);
        channel_close(&link->up);
        backend->leave(link->device);
    }
    backend->close(link->device);
    free(link);
}

static size_t bytes_held(const struct link *link) {
    return link->arena_bytes + residents_bytes(&link->residents, false);
}

/* For the arena and the residents together. */
static hoist_status find_budget(struct link *link, size_t *bytes) {
    size_t free_bytes = 0;
    TRY(link->device->backend->free_memory(link->device, &free_bytes));
    int64_t total = (int64_t)(free_bytes + bytes_held(link));
    int64_t reserve = smaller(total / 2, larger(256 * MIB, total / 16));
    int64_t usable = smaller(total - reserve, (int64_t)link->memory_limit);
    if (link->device->info.largest_arena)
        usable = smaller(usable, (int64_t)link->device->info.largest_arena);
    *bytes = (size_t)larger(usable, (int64_t)bytes_held(link));
    return HOIST_OK;
}

hoist_status link_arena_limit(struct link *link, size_t *bytes) {
    TRY(find_budget(link, bytes));
    *bytes -= residents_bytes(&link->residents, true);
    return HOIST_OK;
}

static hoist_status allocate(struct link *link, size_t budget, size_t bytes, char **memory) {
    struct device *device = link->device;
    while (bytes_held(link) + bytes > budget && residents_evict(&link->residents, device)) {
    }
    hoist_status status = device->backend->allocate(device, bytes, memory);
    while (status == HOIST_NO_MEMORY && residents_evict(&link->residents, device))
        status = device->backend->allocate(device, bytes, memory);
    return status;
}

hoist_status link_grow_arena(struct link *link, size_t bytes) {
    if (bytes <= link->arena_bytes)
        return HOIST_OK;
    size_t budget = SIZE_MAX;
    if (link->residents.count > 0)
        TRY(find_budget(link, &budget));
    if (link->arena)
        TRY(link->device->backend->finish(link->device, MAIN_LANE));
    link_release_arena(link);
    TRY(allocate(link, budget, bytes, &link->arena));
    link->arena_bytes = bytes;
    return HOIST_OK;
}

hoist_status link_add_resident(struct link *link, struct resident *copy, size_t spare) {
    struct residents *residents = &link->residents;
    size_t budget = 0;
    TRY(find_budget(link, &budget));
    if (residents_bytes(residents, true) + copy->bytes + spare > budget)
        return FAIL(HOIST_NO_MEMORY, "no room for a resident matrix");
    if (bytes_held(link) + copy->bytes > budget)
        link_release_arena(link);
    if (residents->count == MAX_WATCHES)
        residents_evict(residents, link->device);
    TRY(allocate(link, budget, copy->bytes, &copy->on_device.data));
    copy->last_call = residents->call;
    residents->copies[residents->count++] = *copy;
    return HOIST_OK;
}

void link_release_arena(struct link *link) {
    const struct backend *backend = link->device->backend;
    if (backend->release_scratch)
        backend->release_scratch(link->device);
    if (link->arena)
        backend->release(link->device, link->arena);
    link->arena = NULL;
    link->arena_bytes = 0;
}

void link_end_round(struct link *link, bool advanced, int64_t *idle_rounds) {
    if (advanced || copiers_help(link->copiers))
        *idle_rounds = 0;
    else if (++*idle_rounds < IDLE_ROUNDS_BEFORE_YIELD)
        spin_pause();
    else if (*idle_rounds < IDLE_ROUNDS_BEFORE_SLEEP)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
}
