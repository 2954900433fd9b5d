/* gemv, symv and hemv read each element once, so they gain only on a matrix that is resident. */
#include "offload/caller.h"
#include "offload/engine.h"
#include "offload/lease.h"
#include "offload/level2_trip.h"
#include "offload/reuse.h"
#include "offload/start_up.h"

/* The reasons to stay that take no arithmetic to find. */
static enum route screen(const struct options *options, const struct level2_call *call) {
    const struct vector_call *product = &call->product;
    if (!level2_is_valid(call))
        return STAY_INVALID;
    if (options->offload == OFFLOAD_NEVER || !options->residency)
        return STAY_DISABLED;
    if (product->m == 0 || product->n == 0 || is_zero(product->alpha))
        return STAY_TRIVIAL;
    if (options->offload == OFFLOAD_AUTO && is_small_face(product->m, product->n, SMALLEST_WORK))
        return STAY_TOO_SMALL;
    if (level2_output_overlaps_input(call))
        return STAY_OVERLAP;
    return fegetround() == FE_TONEAREST ? OFFLOADED : STAY_ROUNDING;
}

static enum route weigh(const struct options *options, const struct cpu_blas *blas,
                        const struct level2_call *call, double *gain) {
    if (device_lacks(call->product.type))
        return STAY_NO_FP64;
    struct machine machine = current_machine();
    *gain = level2_gain(&machine, blas, call);
    return *gain > 0 || options->offload == OFFLOAD_ALWAYS ? OFFLOADED : STAY_TOO_SMALL;
}

static struct outcome offload(const struct options *options, const struct cpu_blas *blas,
                              const struct level2_call *call, struct claim *claim) {
    struct level2_trip trip = {call, claim, .may_upload = options->offload == OFFLOAD_ALWAYS};
    enum route route = lease_take(options, current_machine().cores, &trip.link);
    if (route != OFFLOADED)
        return (struct outcome){.route = route};

    /* Only now may it be known which device this is. */
    double gain = 0;
    route = weigh(options, blas, call, &gain);
    if (route == OFFLOADED && !compiling_has_paid_off(options, call->product.type, gain))
        route = STAY_START_UP;
    hoist_status status = HOIST_OK;
    if (route == OFFLOADED) {
        trip.pool = lease_pool(blas);
        status = level2_run(&trip);
        route = trip.route;
    }
    enum route result = lease_return(call->routine, status);
    route = status == HOIST_OK ? route : result;
    return (struct outcome){route, route == OFFLOADED, trip.traffic};
}

struct outcome engine_level2(const struct options *options, const struct cpu_blas *blas,
                             const struct level2_call *call) {
    struct outcome outcome = {.route = screen(options, call)};
    if (outcome.route != OFFLOADED)
        return outcome;

    struct caller caller;
    caller_save(&caller);
    struct prospect prospect = {.matrix = level2_matrix(call)};
    outcome.route = weigh(options, blas, call, &prospect.gain);
    if (outcome.route == OFFLOADED) {
        caller_hold_signals(&caller);
        struct claim claim = reuse_claim(options, &prospect);
        outcome.route = options->offload == OFFLOAD_ALWAYS ? lease_outlook() : claim.route;
        if (outcome.route == OFFLOADED)
            outcome = offload(options, blas, call, &claim);
        claim_settle(&claim, outcome.route, &outcome.traffic);
    }
    caller_restore(&caller);
    return outcome;
}
