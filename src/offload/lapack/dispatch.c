#include "offload/lapack/dispatch.h"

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

static void direct(void *trip) {
    trip_run(trip);
}

static void make_room(struct trip *trip) {
    struct link *link = trip->link;
    size_t needed = trip_rehearse(trip);
    hoist_status refusal = trip->status;
    if (refusal == HOIST_TOO_LARGE || refusal == HOIST_NO_LIBRARY) {
        trip->status = HOIST_OK;
        trip_decline(trip, refusal == HOIST_TOO_LARGE ? STAY_TOO_LARGE : STAY_NO_SOLVER);
    }
    size_t available = link->arena_bytes;
    if (trip_is_live(trip) && needed > available)
        trip->status = link_arena_limit(link, &available);
    if (needed > available)
        trip_decline(trip, STAY_NO_MEMORY);
    if (trip_is_live(trip))
        trip->status = link_grow_arena(link, needed);
}

static void prefault_vectors(struct link *link, const struct lapack_call *call) {
    struct region fresh =
        lapack_operand(call, lapack_operand(call, LAPACK_U).columns ? LAPACK_U : LAPACK_V);
    /* syevr's Z may have fewer columns than it seems to. */
    if (fresh.columns > 0 && call->range != 'V' && call->range != 'I')
        copiers_prefault(link->copiers, &fresh);
}

struct trip driver_run(struct link *link, const struct cpu_blas *library,
                       const struct lapack_call *call, struct matrix copy_of_a,
                       struct thread_pool pool) {
    /* A factorisation on the CPU needs the pool's threads between the moves. */
    struct trip trip = {call,
                        library,
                        link,
                        drivers[call->family]->run,
                        .copy_of_a = copy_of_a,
                        .pool = pool,
                        .has_copiers = link->device->backend->solver,
                        .route = OFFLOADED};
    make_room(&trip);
    if (!trip_is_live(&trip))
        return trip;
    if (trip.has_copiers) {
        prefault_vectors(link, call);
        copiers_work(link->copiers, pool, direct, &trip);
    } else {
        trip_run(&trip);
    }
    /* A decline may leave work in flight. */
    if (trip.status == HOIST_OK && trip.route != OFFLOADED)
        trip.status = device_drain(link->device);
    return trip;
}
