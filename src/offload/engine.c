#include "offload/engine.h"

#include "offload/attempt.h"
#include "offload/caller.h"
#include "offload/lease.h"
#include "offload/start_up.h"

enum { ALLOCATION_TRIES = 4 };

/* Only a tiny memory limit gives more, and the plan would then fill the host's memory. */
static const double MOST_STEPS = 2e6;

/* Returns OFFLOADED, and the tiling, if the call should go to a device with this much memory. */
static enum route weigh(const struct options *options, const struct level3_call *call,
                        size_t memory, struct tiling *tiling) {
    if (device_lacks(call->type))
        return STAY_NO_FP64;
    struct machine machine = current_machine();
    bool fits = tiling_choose(&machine.device, call, memory, tiling) && tiling->steps <= MOST_STEPS;
    if (options->offload == OFFLOAD_ALWAYS)
        return fits ? OFFLOADED : STAY_NO_MEMORY;
    if (fits && device_is_faster(&machine, call, tiling))
        return OFFLOADED;
    if (fits && memory == NO_MEMORY_LIMIT)
        return STAY_TOO_SMALL;
    struct tiling unlimited;
    tiling_choose(&machine.device, call, NO_MEMORY_LIMIT, &unlimited);
    return device_is_faster(&machine, call, &unlimited) ? STAY_NO_MEMORY : STAY_TOO_SMALL;
}

/* Fits the tiling to the memory that the device has now. */
static hoist_status make_room(const struct options *options, struct link *link,
                              const struct level3_call *call, struct tiling *tiling) {
    if (tiling->memory <= (double)link->arena_bytes)
        return HOIST_OK;
    size_t memory = 0;
    TRY(link_arena_limit(link, &memory));
    memory = (size_t)smaller((int64_t)memory, (int64_t)options->memory_limit);
    /* Another process may take the memory first, or it may be in pieces. */
    hoist_status status = HOIST_NO_MEMORY;
    for (int tries = 0; status == HOIST_NO_MEMORY && tries < ALLOCATION_TRIES; tries++) {
        if (weigh(options, call, memory, tiling) != OFFLOADED)
            return FAIL(HOIST_NO_MEMORY, "only %zu MiB of device memory is free", memory / MIB);
        status = link_grow_arena(link, (size_t)tiling->memory);
        memory = (size_t)tiling->memory / 2;
    }
    return status;
}

static enum route decide(const struct options *options, const struct cpu_blas *blas,
                         const struct level3_call *call) {
    struct tiling tiling;
    enum route route = weigh(options, call, options->memory_limit, &tiling);
    if (route == OFFLOADED)
        route = lease_outlook();
    if (route != OFFLOADED)
        return route;
    struct machine machine = current_machine();
    double saving = expected_saving(&machine, blas, call, &tiling);
    return start_has_paid_off(options, false, saving) ? OFFLOADED : STAY_START_UP;
}

/* Only now may it be known which device this is. */
static enum route reconsider(const struct options *options, const struct cpu_blas *blas,
                             const struct level3_call *call, struct tiling *tiling) {
    enum route route = weigh(options, call, options->memory_limit, tiling);
    if (route != OFFLOADED)
        return route;
    struct machine machine = current_machine();
    double saving = expected_saving(&machine, blas, call, tiling);
    return compiling_has_paid_off(options, call->type, saving) ? OFFLOADED : STAY_START_UP;
}

static struct outcome offload(const struct options *options, const struct cpu_blas *blas,
                              const struct level3_call *call) {
    struct link *link = NULL;
    enum route route = lease_take(options, current_machine().cores, &link);
    if (route != OFFLOADED)
        return (struct outcome){.route = route};

    struct tiling tiling;
    struct attempt attempt = {0};
    route = reconsider(options, blas, call, &tiling);
    hoist_status status = route == OFFLOADED ? make_room(options, link, call, &tiling) : HOIST_OK;
    if (status == HOIST_OK && route == OFFLOADED)
        status = attempt_run(&attempt, link, call, &tiling, lease_pool(blas));
    enum route result = lease_return(level3_routine(call), status);
    return (struct outcome){.route = status == HOIST_OK ? route : result,
                            .traffic = attempt.traffic,
                            .done = attempt_finish(&attempt, call, blas)};
}

/* The reasons to stay that take no arithmetic to find. */
static enum route screen(const struct options *options, const struct level3_call *call) {
    if (!level3_is_valid(call))
        return STAY_INVALID;
    if (options->offload == OFFLOAD_NEVER)
        return STAY_DISABLED;
    if (call->m == 0 || call->n == 0 || has_no_terms(call))
        return STAY_TRIVIAL;
    if (options->offload == OFFLOAD_AUTO && is_small_work(call->m, call->n, call->k, SMALLEST_WORK))
        return STAY_TOO_SMALL;
    /* BLAS forbids it, yet a program may rely on what its own library happens to do. */
    if (level3_output_overlaps_input(call))
        return STAY_OVERLAP;
    /* Interval arithmetic gets its bounds this way, and devices round only to nearest. */
    return fegetround() == FE_TONEAREST ? OFFLOADED : STAY_ROUNDING;
}

struct outcome engine_level3(const struct options *options, const struct cpu_blas *blas,
                             const struct level3_call *call) {
    struct outcome outcome = {.route = screen(options, call)};
    if (outcome.route != OFFLOADED)
        return outcome;

    struct caller caller;
    caller_save(&caller);
    outcome.route = decide(options, blas, call);
    if (outcome.route == OFFLOADED) {
        caller_hold_signals(&caller);
        outcome = offload(options, blas, call);
    }
    caller_restore(&caller);
    return outcome;
}

const char *engine_backend_name(const struct options *options) {
    bool in_use = options->backend != BACKEND_AUTO || lease_device();
    return in_use ? current_backend(options)->name : "none";
}
