#include "offload/engine.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/cpu_lapack.h"
#include "offload/caller.h"
#include "offload/lapack/cost.h"
#include "offload/lapack/dispatch.h"
#include "offload/lease.h"
#include "offload/reuse.h"
#include "offload/start_up.h"

static double seconds_on_device(const struct machine *machine, const struct lapack_call *call,
                                bool has_copy) {
    return has_copy ? lapack_seconds_with_copy(machine, call)
                    : lapack_seconds_on_device(machine, call);
}

static bool is_faster(const struct machine *machine, const struct lapack_call *call,
                      bool has_copy) {
    return is_safely_faster(seconds_on_device(machine, call, has_copy),
                            lapack_seconds_on_cores(machine, call, machine->cores));
}

static double saving_on(const struct machine *machine, const struct lapack_call *call,
                        int64_t cores, bool has_copy) {
    return likely_seconds(lapack_seconds_on_cores(machine, call, cores)) -
           seconds_on_device(machine, call, has_copy);
}

/* The signs of vectors depend on the route, and MPI ranks that repeat one decomposition must agree.
 * So neither the process's history nor its share of the cores has a say: the call must repay a
 * start by itself, on a standard machine. Only a card that proves too slow turns it back. */
static enum route weigh_vectors(const struct options *options, const struct lapack_call *call) {
    struct machine machine = {16, 80e9, TYPICAL_DEVICE_SPEED};
    if (saving_on(&machine, call, machine.cores, false) < full_start_seconds(options, true))
        return STAY_TOO_SMALL;
    machine.device = current_machine().device;
    return is_faster(&machine, call, false) ? OFFLOADED : STAY_TOO_SMALL;
}

static enum route weigh(const struct options *options, const struct lapack_call *call,
                        bool has_copy) {
    if (device_lacks(call->type))
        return STAY_NO_FP64;
    /* The program's library is as good at these, and its own calls may still be offloaded. */
    if (!current_backend(options)->solver && call->values)
        return STAY_UNSUPPORTED;
    if (options->offload == OFFLOAD_ALWAYS)
        return OFFLOADED;
    if (lapack_gives_vectors(call))
        return weigh_vectors(options, call);
    struct machine machine = current_machine();
    return is_faster(&machine, call, has_copy) ? OFFLOADED : STAY_TOO_SMALL;
}

static bool is_enough(int64_t given, int64_t least, int64_t best) {
    return given >= smaller(least, best);
}

static bool has_workspace(const struct lapack_call *call, struct workspace_sizes best) {
    struct workspace_sizes least = lapack_least_workspace(call);
    return is_enough(call->lwork, least.lwork, best.lwork) &&
           is_enough(call->lrwork, least.lrwork, best.lrwork) &&
           is_enough(call->liwork, least.liwork, best.liwork);
}

static double saving_over(const struct cpu_blas *library, const struct lapack_call *call,
                          bool has_copy) {
    struct machine machine = current_machine();
    return saving_on(&machine, call, cpu_blas_threads(library, machine.cores), has_copy);
}

static struct claim claim_factor(const struct options *options, const struct cpu_blas *library,
                                 const struct lapack_call *call, struct caller *caller) {
    struct prospect prospect = {lapack_operand(call, LAPACK_A), .needs_solver = true};
    if (!solves_with_factor(call) || !may_be_kept(options, &prospect.matrix) ||
        weigh(options, call, true) != OFFLOADED)
        return (struct claim){.route = STAY_TOO_SMALL};
    prospect.gain = saving_over(library, call, true);
    if (weigh(options, call, false) == OFFLOADED)
        prospect.gain -= saving_over(library, call, false);
    caller_hold_signals(caller);
    struct claim claim = reuse_claim(options, &prospect);
    claim_confirm(&claim);
    return claim;
}

/* A call that would have gone with its factor resident says why that is not. */
static enum route weigh_claimed(const struct options *options, const struct lapack_call *call,
                                const struct claim *claim) {
    enum route route = weigh(options, call, claim->watch);
    return route == STAY_TOO_SMALL && !claim->watch ? claim->route : route;
}

static enum route decide(const struct options *options, const struct cpu_blas *library,
                         const struct lapack_call *call, const struct claim *claim) {
    enum route route = weigh_claimed(options, call, claim);
    if (route == OFFLOADED)
        route = lease_solver_outlook();
    if (route != OFFLOADED || lapack_gives_vectors(call) || claim->watch)
        return route;
    return start_has_paid_off(options, true, saving_over(library, call, false)) ? OFFLOADED
                                                                                : STAY_START_UP;
}

static struct outcome offload(const struct options *options, const struct cpu_blas *library,
                              const struct lapack_call *call, struct claim *claim) {
    struct link *link = NULL;
    enum route route = lease_take(options, current_machine().cores, &link);
    if (route != OFFLOADED)
        return (struct outcome){.route = route};

    struct trip trip = {.status = lease_start_solver(),
                        .route = weigh_claimed(options, call, claim)};
    if (trip_is_live(&trip) &&
        !compiling_has_paid_off(options, call->type, saving_over(library, call, claim->watch)))
        trip.route = STAY_START_UP;
    if (trip_is_live(&trip) && claim->watch) {
        struct region b = lapack_operand(call, LAPACK_B);
        trip.status = claim_place(claim, link, 2 * (size_t)region_bytes(&b), lease_pool(library));
        trip.route = weigh_claimed(options, call, claim);
    }
    if (trip_is_live(&trip))
        trip = driver_run(link, library, call, claim->on_device, lease_pool(library));
    if (trip.status != HOIST_OK && trip.has_overwritten) {
        say("stopping: the device failed while %s was overwriting its input, so no right answer is "
            "left: %s",
            routine_name(lapack_routine(call)), last_error()->message);
        _exit(EXIT_FAILURE);
    }
    route = lease_return(lapack_routine(call), trip.status);
    return (struct outcome){.route = trip.status == HOIST_OK ? trip.route : route,
                            .done = trip_is_live(&trip),
                            .traffic = trip.traffic};
}

/* LAPACK leaves the best size of each workspace at its start. */
static void report_success(const struct lapack_call *call, struct workspace_sizes best) {
    set_integer(call->integer_bits, call->info, 0, 0);
    if (call->lwork > 0)
        set_real(call->type, call->work, 0, (double)best.lwork);
    if (call->lwork > 0 && is_complex(call->type))
        set_real(call->type, call->work, 1, 0);
    if (call->rwork && best.lrwork > 0)
        set_real(call->type, call->rwork, 0, (double)best.lrwork);
    if (call->iwork && best.liwork > 0)
        set_integer(call->integer_bits, call->iwork, 0, best.liwork);
}

static bool has_nothing_to_do(const struct lapack_call *call) {
    bool has_reflectors = call->family == FAMILY_ORGQR || call->family == FAMILY_ORMQR;
    return call->m == 0 || call->n == 0 || (has_reflectors && call->k == 0) ||
           (call->ldb > 0 && lapack_operand(call, LAPACK_B).columns == 0);
}

static bool operands_overlap(const struct lapack_call *call) {
    struct region a = lapack_operand(call, LAPACK_A);
    struct region b = lapack_operand(call, LAPACK_B);
    struct region u = lapack_operand(call, LAPACK_U);
    struct region v = lapack_operand(call, LAPACK_V);
    if (call->range == 'I' || call->range == 'V')
        v.columns = smaller(v.columns, 1);
    return regions_overlap(&a, &b) || (call->job_u != 'O' && regions_overlap(&a, &u)) ||
           (call->job_v != 'O' && regions_overlap(&a, &v));
}

/* The reasons to stay that take no arithmetic to find. */
static enum route screen(const struct options *options, const struct lapack_call *call) {
    if (lapack_is_query(call))
        return STAY_QUERY;
    if (!lapack_is_valid(call))
        return STAY_INVALID;
    if (options->offload == OFFLOAD_NEVER)
        return STAY_DISABLED;
    if (has_nothing_to_do(call))
        return STAY_TRIVIAL;
    if (options->offload == OFFLOAD_AUTO && is_small_matrix(call->m, call->n, SMALLEST_WORK))
        return STAY_TOO_SMALL;
    if (!driver_takes_form(call))
        return STAY_UNSUPPORTED;
    if (operands_overlap(call))
        return STAY_OVERLAP;
    return fegetround() == FE_TONEAREST ? OFFLOADED : STAY_ROUNDING;
}

struct outcome engine_lapack(const struct options *options, const struct cpu_blas *library,
                             const struct lapack_call *call) {
    struct outcome outcome = {.route = screen(options, call)};
    if (outcome.route != OFFLOADED)
        return outcome;

    struct caller caller;
    caller_save(&caller);
    struct workspace_sizes best = {0};
    struct claim claim = claim_factor(options, library, call, &caller);
    outcome.route = decide(options, library, call, &claim);
    if (outcome.route == OFFLOADED) {
        best = cpu_lapack_best_workspace(library, call);
        outcome.route = has_workspace(call, best) ? driver_screen(call, library) : STAY_INVALID;
    }
    if (outcome.route == OFFLOADED) {
        caller_hold_signals(&caller);
        outcome = offload(options, library, call, &claim);
    }
    claim_settle(&claim, outcome.route, &outcome.traffic);
    if (outcome.done)
        report_success(call, best);
    caller_restore(&caller);
    return outcome;
}
