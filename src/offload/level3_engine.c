#include "offload/attempt.h"
#include "offload/caller.h"
#include "offload/engine.h"
#include "offload/lease.h"
#include "offload/reuse.h"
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

/* A call, with the inputs that are to stay on the device. One array as both A and B has A's claim.
 */
struct job {
    const struct options *options;
    const struct cpu_blas *blas;
    struct level3_call call;
    struct claim claims[OPERAND_C];
    bool has_twins;
};

static bool has_claims(const struct job *job) {
    return job->claims[OPERAND_A].watch || job->claims[OPERAND_B].watch;
}

/* Until it is placed, a claim stands for its copy with the host's address. */
static void count_on_claims(struct job *job) {
    for (enum operand operand = 0; operand < OPERAND_C; operand++) {
        const struct claim *claim = &job->claims[job->has_twins ? OPERAND_A : operand];
        struct matrix copy = claim->on_device.data ? claim->on_device : job->call.matrices[operand];
        job->call.copies[operand] = claim->watch ? copy : (struct matrix){0};
    }
}

/* Returns OFFLOADED, with the tiling and the likely saving, if the call should go as it stands. */
static enum route assess(const struct job *job, struct tiling *tiling, double *saving) {
    enum route route = weigh(job->options, &job->call, job->options->memory_limit, tiling);
    struct machine machine = current_machine();
    *saving = route == OFFLOADED ? expected_saving(&machine, job->blas, &job->call, tiling) : 0;
    return route;
}

/* `saving` is that of the call with nothing resident. */
static void claim_input(struct job *job, enum operand operand, double saving,
                        struct caller *caller) {
    struct prospect prospect = {.matrix = level3_operand(&job->call, operand)};
    if (!may_be_kept(job->options, &prospect.matrix))
        return;
    struct job supposed = {job->options, job->blas, job->call, .has_twins = job->has_twins};
    supposed.claims[operand].watch = 1;
    count_on_claims(&supposed);
    if (assess(&supposed, &(struct tiling){0}, &prospect.gain) != OFFLOADED)
        return;
    /* A call that goes anyway hides a part of its uploads behind its work. */
    if (saving > 0)
        prospect.gain = (prospect.gain - saving) / 2;
    if (prospect.gain <= 0 && job->options->offload == OFFLOAD_AUTO)
        return;
    caller_hold_signals(caller);
    job->claims[operand] = reuse_claim(job->options, &prospect);
    claim_confirm(&job->claims[operand]);
}

/* For a call that would have gone with a resident input: why it has none. */
static enum route explain(const struct job *job, enum route route) {
    for (enum operand operand = 0; operand < OPERAND_C && route == STAY_TOO_SMALL; operand++)
        if (job->claims[operand].route != OFFLOADED)
            route = job->claims[operand].route;
    return route;
}

static enum route decide(struct job *job, struct caller *caller) {
    double saving = 0;
    enum route route = assess(job, &(struct tiling){0}, &saving);
    struct region a = level3_operand(&job->call, OPERAND_A);
    struct region b = level3_operand(&job->call, OPERAND_B);
    job->has_twins = regions_are_equal(&a, &b);
    claim_input(job, OPERAND_A, saving, caller);
    if (!job->has_twins && !is_triangular(job->call.operation))
        claim_input(job, OPERAND_B, saving, caller);
    count_on_claims(job);
    if (has_claims(job))
        return OFFLOADED;
    if (route == OFFLOADED)
        route = lease_outlook();
    if (route != OFFLOADED)
        return explain(job, route);
    return start_has_paid_off(job->options, false, saving) ? OFFLOADED : STAY_START_UP;
}

/* Only now may it be known which device this is, and what it has room for. */
static hoist_status prepare(struct job *job, struct link *link, struct tiling *tiling,
                            enum route *route) {
    double saving = 0;
    *route = assess(job, tiling, &saving);
    if (*route == OFFLOADED && !compiling_has_paid_off(job->options, job->call.type, saving))
        *route = STAY_START_UP;
    for (enum operand operand = 0; operand < OPERAND_C && *route == OFFLOADED; operand++) {
        if (!job->claims[operand].watch)
            continue;
        TRY(claim_place(&job->claims[operand], link, (size_t)tiling->memory,
                        lease_pool(job->blas)));
        count_on_claims(job);
        *route = explain(job, assess(job, tiling, &saving));
    }
    hoist_status status =
        *route == OFFLOADED ? make_room(job->options, link, &job->call, tiling) : HOIST_OK;
    if (status != HOIST_NO_MEMORY || !has_claims(job))
        return status;
    /* The copies crowd out the rest of the call, which may yet stream through their memory. */
    for (enum operand operand = 0; operand < OPERAND_C; operand++)
        claim_give_up(&job->claims[operand], STAY_NO_MEMORY);
    residents_end_call(&link->residents, link->device);
    count_on_claims(job);
    *route = explain(job, assess(job, tiling, &saving));
    return *route == OFFLOADED ? make_room(job->options, link, &job->call, tiling) : HOIST_OK;
}

static struct outcome offload(struct job *job) {
    struct link *link = NULL;
    enum route route = lease_take(job->options, current_machine().cores, &link);
    if (route != OFFLOADED)
        return (struct outcome){.route = route};

    const struct level3_call *call = &job->call;
    struct tiling tiling;
    struct attempt attempt = {0};
    hoist_status status = prepare(job, link, &tiling, &route);
    if (status == HOIST_OK && route == OFFLOADED)
        status = attempt_run(&attempt, link, call, &tiling, lease_pool(job->blas));
    enum route result = lease_return(level3_routine(call), status);
    return (struct outcome){.route = status == HOIST_OK ? route : result,
                            .traffic = attempt.traffic,
                            .done = attempt_finish(&attempt, call, job->blas)};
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
    struct job job = {options, blas, .call = *call};
    outcome.route = decide(&job, &caller);
    if (outcome.route == OFFLOADED) {
        caller_hold_signals(&caller);
        outcome = offload(&job);
    }
    for (enum operand operand = 0; operand < OPERAND_C; operand++)
        claim_settle(&job.claims[operand], outcome.route, &outcome.traffic);
    caller_restore(&caller);
    return outcome;
}
