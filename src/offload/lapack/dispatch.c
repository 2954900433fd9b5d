#include "offload/lapack/dispatch.h"

#include <stdlib.h>

#include "offload/lapack/drivers.h"

#define DRIVER_OF(real, complex, family, ...) [FAMILY_##family] = &real##_driver,
static const struct driver_steps *const drivers[] = {LAPACK_FAMILIES(DRIVER_OF, )};

bool driver_takes_form(const struct lapack_call *call) {
    if (call->family == FAMILY_GEEVX && (call->balance != 'B' || call->sense != 'N'))
        return false;
    return call->job_u != 'V';
}

enum route driver_screen(const struct lapack_call *call, const struct cpu_blas *library) {
    const struct driver_steps *driver = drivers[call->family];
    return driver->screen ? driver->screen(call, library) : OFFLOADED;
}

static void drive(void *argument) {
    struct trip *trip = argument;
    drivers[trip->call->family]->run(trip);
}

static void make_room(struct trip *trip, size_t memory_limit) {
    struct link *link = trip->link;
    struct trip rehearsal = {trip->call, trip->library, link, .is_rehearsal = true};
    drive(&rehearsal);
    trip->status = rehearsal.status;
    if (rehearsal.status == HOIST_TOO_LARGE || rehearsal.status == HOIST_NO_LIBRARY) {
        trip->status = HOIST_OK;
        trip_decline(trip, rehearsal.status == HOIST_TOO_LARGE ? STAY_TOO_LARGE : STAY_NO_SOLVER);
    }
    size_t available = link->arena_bytes;
    if (trip_is_live(trip) && rehearsal.peak > available)
        trip->status = link_arena_limit(link, &available);
    if (rehearsal.peak > memory_limit || rehearsal.peak > available)
        trip_decline(trip, STAY_NO_MEMORY);
    if (trip_is_live(trip))
        trip->status = link_grow_arena(link, rehearsal.peak);
}

struct trip driver_run(struct link *link, const struct cpu_blas *library,
                       const struct lapack_call *call, size_t memory_limit,
                       struct thread_pool pool) {
    struct trip trip = {call, library, link, .route = OFFLOADED};
    make_room(&trip, memory_limit);
    if (!trip_is_live(&trip))
        return trip;
    size_t order = (size_t)smaller(call->m, call->n);
    trip.pivots = calloc(order, sizeof *trip.pivots);
    trip.numbers = calloc(order, sizeof(union native_scalar));
    trip.more_numbers = calloc(order, sizeof(union native_scalar));
    if (trip.pivots && trip.numbers && trip.more_numbers) {
        /* syevr's Z may have fewer columns than it seems to. */
        struct region fresh =
            lapack_operand(call, lapack_operand(call, LAPACK_U).columns ? LAPACK_U : LAPACK_V);
        if (fresh.columns > 0 && call->range != 'V' && call->range != 'I')
            copiers_prefault(link->copiers, &fresh);
        copiers_work(link->copiers, pool, drive, &trip);
    } else {
        trip.status = FAIL(HOIST_NO_MEMORY, "out of host memory");
    }
    free(trip.pivots);
    free(trip.numbers);
    free(trip.more_numbers);
    trip.pivots = trip.numbers = trip.more_numbers = NULL;
    /* A decline may leave work in flight. */
    if (trip.status == HOIST_OK && trip.route != OFFLOADED)
        trip.status = link->device->backend->drain(link->device);
    return trip;
}
