#include "algorithms/workspace.h"

#include <math.h>
#include <stdlib.h>

enum { ALIGNMENT = 256 };

void reserve_bytes(struct workspace *space, char **array, int64_t bytes) {
    space->reservations[space->count++] = (struct reservation){array, space->bytes};
    space->bytes += round_up(larger(bytes, 1), ALIGNMENT);
}

void reserve_reals(struct workspace *space, char **array, int64_t count) {
    reserve_bytes(space, array, count * element_size(space->request->type));
}

/* As one of the context's arrays, so that a callback can be given views of it, and so that closing
 * the context frees it if the callback never returns. */
void workspace_open(struct workspace *space) {
    struct request *request = space->request;
    start_part_for(request, PART_FUSED);
    char *memory = scratch(request, space->bytes / element_size(request->type));
    struct allocation *allocation = NULL;
    if (memory)
        request->status = allocation_add(&request->context->allocations, &allocation);
    if (!allocation)
        return;
    struct link *link = request->context->link;
    *allocation = (struct allocation){allocation->name, memory, (int64_t)link->arena_bytes, true};
    link->arena = NULL;
    link->arena_bytes = 0;
    space->allocation = allocation->name;
    for (int i = 0; i < space->count; i++)
        *space->reservations[i].array = memory + space->reservations[i].offset;
}

void workspace_close(struct workspace *space) {
    struct request *request = space->request;
    hoist_context *context = request->context;
    wait_for_work(request);
    if (!space->allocation || !request->has_entered)
        return;
    struct allocation *allocation = allocation_named(&context->allocations, space->allocation);
    if (context->link->arena) {
        settle(request);
        link_release_arena(context->link);
    }
    context->link->arena = allocation->data;
    context->link->arena_bytes = (size_t)allocation->bytes;
    allocation_remove(&context->allocations, allocation);
}

int64_t groups_at_once(const struct request *request) {
    return RESIDENT_GROUPS_A_UNIT * (int64_t)request->context->device->info.units;
}

int64_t groups_for(const struct request *request, int64_t elements) {
    /* A core runs a group's members in turn, and needs more of them to be worth waking. */
    int64_t each = GROUP_SIZE * (request->context->device->info.is_gpu ? 1L : 16L);
    return smaller(divide_up(larger(elements, 1), each), groups_at_once(request));
}

int64_t team_within(int64_t most) {
    int64_t team = 1;
    while (2 * team <= smaller(most, LARGEST_TEAM))
        team *= 2;
    return team;
}

void launch(struct request *request, enum fused_kernel kernel, int64_t groups, const void *job) {
    ON_DEVICE(request, fused, &(struct fused_call){kernel, request->type, groups, job});
}

void clear_reals(struct request *request, char *array, int64_t count) {
    if (count > 0)
        ON_DEVICE(request, clear, array, (size_t)(count * element_size(request->type)));
}

void *host_memory(struct request *request, int64_t bytes) {
    void *memory = is_live(request) ? calloc((size_t)larger(bytes, 1), 1) : NULL;
    if (!memory)
        STOP_WITH(request, HOIST_NO_MEMORY, "out of host memory");
    return memory;
}

void write_reals(struct request *request, char *array, const double *numbers, int64_t count) {
    int64_t bytes = count * element_size(request->type);
    char *native = host_memory(request, bytes);
    for (int64_t i = 0; native && i < count; i++)
        set_real(request->type, native, i, numbers[i]);
    move_bytes(request, TO_DEVICE, native, array, (size_t)bytes);
    free(native);
}

void read_reals(struct request *request, char *array, double *numbers, int64_t count) {
    int64_t bytes = count * element_size(request->type);
    char *native = host_memory(request, bytes);
    move_bytes(request, FROM_DEVICE, native, array, (size_t)bytes);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = is_live(request) ? real_at(request->type, native, i) : 0;
    free(native);
}

int exponent_of(enum element_type type, double magnitude) {
    int most = largest_exponent(type);
    return magnitude > 0 ? (int)larger(smaller(ilogb(magnitude), most), -most) : 0;
}
