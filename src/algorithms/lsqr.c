/* Paige and Saunders' LSQR, on a and b divided by powers of two. */
#include <math.h>

#include "algorithms/krylov.h"

struct lsqr {
    struct request *request;
    struct linear_system system;
    hoist_lsqr_options options;
    struct lsqr_job job;
    char *u;
    int a_exponent, b_exponent;
    double damping; /* scaled as a is */
};

static void step(void *method, int64_t index) {
    struct lsqr *lsqr = method;
    struct lsqr_job *job = &lsqr->job;
    job->step = index;
    job->product_parts = apply(&lsqr->system.a, (struct product){'N', job->v, lsqr->u, 1, false});
    launch(lsqr->request, FUSED_lsqr_turn, 1, job);
    job->product_parts = apply(&lsqr->system.a, (struct product){'T', lsqr->u, job->v, 1, false});
    launch(lsqr->request, FUSED_lsqr_rotate, 1, job);
    launch(lsqr->request, FUSED_lsqr_update, job->parts, job);
}

static void load_b(struct lsqr *lsqr) {
    const struct vector_argument *b = &lsqr->system.b;
    copy_vector(lsqr->request, b->length, b->vector, adjacent(lsqr->u));
    scale_exactly(lsqr->request, lsqr->u, b->length, -lsqr->b_exponent);
}

/* Sets the exponents, u = b and v = a' u / |u|, and returns the state that has their norms. */
static void begin(struct lsqr *lsqr, double state[STATE_SIZE]) {
    struct request *request = lsqr->request;
    struct linear_operator *a = &lsqr->system.a;
    struct lsqr_job *job = &lsqr->job;
    int64_t rows = lsqr->system.b.length;
    load_b(lsqr);
    double beta = finite_norm(request, lsqr->u, rows, "'b'");
    lsqr->b_exponent = exponent_of(request->type, beta);
    beta = ldexp(beta, -lsqr->b_exponent);
    scale_exactly(request, lsqr->u, rows, -lsqr->b_exponent);
    apply_with(a, beta > 0 ? 1 / beta : 1, 0, (struct product){'T', lsqr->u, job->v, 1, false});
    double alpha = finite_norm(request, job->v, job->n, "'a'");

    /* Alpha says little about a if b is almost orthogonal to its range. A second product does. */
    int v_exponent = exponent_of(request->type, alpha);
    scale_exactly(request, job->v, job->n, -v_exponent);
    apply_with(a, 1, 0, (struct product){'N', job->v, lsqr->u, 1, false});
    double size = fmax(finite_norm(request, lsqr->u, rows, "'a'"), lsqr->options.damping);
    lsqr->a_exponent = exponent_of(request->type, size);
    lsqr->damping = ldexp(lsqr->options.damping, -lsqr->a_exponent);
    scale_exactly(request, job->v, job->n, v_exponent - lsqr->a_exponent);
    load_b(lsqr);
    state[LSQR_B_NORM] = state[LSQR_U_NORM] = state[LSQR_PHI_BAR] = beta;
    state[LSQR_V_NORM] = state[LSQR_RHO_BAR] = ldexp(alpha, -lsqr->a_exponent);
}

static hoist_stop iterate(struct lsqr *lsqr, struct stepper *stepper) {
    struct request *request = lsqr->request;
    const hoist_lsqr_options *options = &lsqr->options;
    double *state = stepper->state;
    double rounding = unit_roundoff(request->type);
    clear_reals(request, lsqr->job.x, lsqr->job.n);
    clear_reals(request, lsqr->job.w, lsqr->job.n);
    begin(lsqr, state);
    double alpha = state[LSQR_V_NORM];
    if (alpha == 0)
        return state[LSQR_B_NORM] == 0 ? HOIST_STOP_SOLVED : HOIST_STOP_LEAST_SQUARES;
    state[STATE_SCALE] = ldexp(1, -lsqr->a_exponent);
    state[STATE_ALPHA] = state[STATE_SCALE] / alpha;
    state[STATE_BETA] = -alpha / state[LSQR_U_NORM];
    state[LSQR_DAMPING] = lsqr->damping;
    state[LSQR_A_TOLERANCE] = fmax(options->a_tolerance, rounding);
    state[LSQR_B_TOLERANCE] = fmax(options->b_tolerance, rounding);
    state[LSQR_CONDITION_LIMIT] =
        options->condition_limit > 0 ? fmin(options->condition_limit, 1 / rounding) : 1 / rounding;
    state[LSQR_X_COSINE] = -1;
    set_states(&lsqr->system.a, state, 1);
    launch(request, FUSED_lsqr_update, lsqr->job.parts, &lsqr->job);
    static const hoist_stop reasons[STOPPED_NOT_FINITE + 1] = {
        [STILL_GOING] = HOIST_STOP_ITERATION_LIMIT,
        [STOPPED_SOLVED] = HOIST_STOP_SOLVED,
        [STOPPED_LEAST_SQUARES] = HOIST_STOP_LEAST_SQUARES,
        [STOPPED_ILL_CONDITIONED] = HOIST_STOP_ILL_CONDITIONED};
    return reasons[take_steps(stepper)];
}

/* Of the scaled problem. */
struct norms {
    double x, residual, normal_residual;
};

/* Takes x to its true scale, and measures it as that has rounded it. */
static struct norms finish(struct lsqr *lsqr) {
    struct request *request = lsqr->request;
    struct linear_operator *a = &lsqr->system.a;
    struct lsqr_job *job = &lsqr->job;
    double scale = ldexp(1, -lsqr->a_exponent);
    scale_exactly(request, job->x, job->n, lsqr->b_exponent - lsqr->a_exponent);
    copy_vector(request, job->n, adjacent(job->x), adjacent(job->v));
    scale_exactly(request, job->v, job->n, lsqr->a_exponent - lsqr->b_exponent);
    struct norms norms = {.x = finite_norm(request, job->v, job->n, "the solution")};
    load_b(lsqr);
    apply_with(a, -scale, 1, (struct product){'N', job->v, lsqr->u, 1, false});
    norms.residual = finite_norm(request, lsqr->u, lsqr->system.b.length, "'a'");
    apply_with(a, scale, -lsqr->damping * lsqr->damping,
               (struct product){'T', lsqr->u, job->v, 1, false});
    norms.normal_residual = finite_norm(request, job->v, job->n, "'a'");
    return norms;
}

/* The steps' estimates hold only if a callback is linear and its transpose is right, and if x does
 * not underflow. The margins leave room for honest rounding. */
static bool is_borne_out(const struct lsqr *lsqr, const double state[STATE_SIZE],
                         struct norms norms) {
    double rounding = 1000 * unit_roundoff(lsqr->request->type);
    double a_norm = state[LSQR_A_NORM];
    double noise = rounding * (state[LSQR_B_NORM] + a_norm * norms.x);
    double residual = hypot(norms.residual, lsqr->damping * norms.x);
    double a_slack = 4 * state[LSQR_A_TOLERANCE] * a_norm;
    return residual <=
               4 * state[LSQR_B_TOLERANCE] * state[LSQR_B_NORM] + a_slack * norms.x + noise ||
           norms.normal_residual <= a_slack * residual + a_norm * noise;
}

static hoist_solve_result solve(struct lsqr *lsqr) {
    int64_t limit = lsqr->options.max_iterations;
    struct stepper stepper = {&lsqr->system.a, step, lsqr,
                              .limit = limit ? limit : larger(2 * lsqr->job.n, 100)};
    hoist_stop stop = iterate(lsqr, &stepper);
    struct norms norms = finish(lsqr);
    if (stop < HOIST_STOP_ITERATION_LIMIT && !is_borne_out(lsqr, stepper.state, norms))
        stop = HOIST_STOP_STAGNATED;
    return (hoist_solve_result){stop, stepper.taken, ldexp(norms.residual, lsqr->b_exponent),
                                ldexp(norms.normal_residual, lsqr->a_exponent + lsqr->b_exponent)};
}

hoist_status hoist_lsqr(hoist_context *context, hoist_operator a, hoist_vector b, hoist_vector x,
                        const hoist_lsqr_options *options, hoist_solve_result *result) {
    struct request request = request_begin(context, __func__);
    struct workspace space = {.request = &request};
    struct lsqr lsqr = {&request, .system = take_system(&space, a, &b, &x),
                        options ? *options : hoist_lsqr_defaults()};
    REQUIRE_NOT_NEGATIVE(&request, &lsqr.options, damping);
    REQUIRE(&request, isfinite(lsqr.options.damping), "'damping' is infinite");
    REQUIRE_NOT_NEGATIVE(&request, &lsqr.options, a_tolerance);
    REQUIRE_NOT_NEGATIVE(&request, &lsqr.options, b_tolerance);
    REQUIRE_NOT_NEGATIVE(&request, &lsqr.options, condition_limit);
    REQUIRE_NOT_NEGATIVE(&request, &lsqr.options, max_iterations);
    if (!is_live(&request))
        return request_end(&request);

    struct lsqr_job *job = &lsqr.job;
    job->n = lsqr.system.x.length;
    job->parts = groups_for(&request, job->n);
    reserve_for_products(&lsqr.system.a, 1, true);
    reserve_reals(&space, &lsqr.u, lsqr.system.b.length);
    reserve_reals(&space, &job->x, job->n);
    reserve_reals(&space, &job->v, job->n);
    reserve_reals(&space, &job->w, job->n);
    reserve_reals(&space, &job->sums, job->parts);
    workspace_open(&space);
    job->state = lsqr.system.a.states;
    job->product_sums = lsqr.system.a.sums;
    return conclude_solve(&lsqr.system, job->x, solve(&lsqr), result);
}
