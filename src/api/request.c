#include "api/request.h"

#include "api/errors.h"

bool on_device(struct request *request) {
    if (is_live(request) && !request->has_entered) {
        struct device *device = request->context->device;
        request->status = device->backend->enter(device);
        request->has_entered = is_live(request);
    }
    return is_live(request);
}

void wait_for_work(struct request *request) {
    ON_DEVICE(request, finish, MAIN_LANE);
}

void start_part_for(struct request *request, enum context_part part) {
    if (on_device(request))
        request->status = context_start(request->context, part);
}

char *scratch(struct request *request, int64_t elements) {
    if (on_device(request))
        request->status = link_grow_arena(request->context->link,
                                          (size_t)(elements * element_size(request->type)));
    return is_live(request) ? request->context->link->arena : NULL;
}

/* The drivers that the API shares with `hoist run` decline where they would leave it to the CPU. */
static hoist_status status_of(const struct trip *trip) {
    if (trip->status != HOIST_OK || trip->route == OFFLOADED)
        return trip->status;
    return trip->route == STAY_NO_MEMORY
               ? FAIL(HOIST_NO_MEMORY, "out of host memory")
               : FAIL(HOIST_NOT_CONVERGED, "the iteration did not converge");
}

void travel(struct request *request, void (*drive)(struct trip *trip), const void *job,
            int64_t order) {
    if (!on_device(request))
        return;
    hoist_context *context = request->context;
    struct lapack_call call = {.type = request->type, .integer_bits = 32, .m = order, .n = order};
    struct trip trip = {&call, &context->lapack,       context->link,     drive,
                        job,   context->system_lapack, .route = OFFLOADED};
    size_t needed = trip_rehearse(&trip);
    if (trip_is_live(&trip))
        trip.status = link_grow_arena(context->link, needed);
    if (trip_is_live(&trip))
        trip_run(&trip);
    request->status = status_of(&trip);
}

void settle(struct request *request) {
    hoist_error first = *last_error();
    device_drain(request->context->device);
    restore_error(&first);
}

void leave_device(struct request *request) {
    if (request->has_entered)
        request->context->device->backend->leave(request->context->device);
    request->has_entered = false;
}

hoist_status request_end(struct request *request) {
    /* A failure may have left copies in flight. */
    if (request->has_entered && !is_live(request))
        settle(request);
    leave_device(request);
    return conclude(request->function, request->status);
}
