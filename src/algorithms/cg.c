/* Conjugate gradients. The steps' own residual drifts from the true one, so it only says when to
 * look. If the true one is still too large, they start again from it. */
#include <math.h>

#include "algorithms/krylov.h"

struct cg {
    struct request *request;
    struct linear_system system;
    struct vector_argument diagonal; /* has no data unless it is given */
    struct cg_job job;
    int64_t groups;
    int a_exponent;
};

static void step(void *method, int64_t index) {
    struct cg *cg = method;
    struct cg_job *job = &cg->job;
    job->step = index;
    if (!job->is_first)
        job->product_parts = apply(&cg->system.a, (struct product){'N', job->p, job->q, 1, true});
    launch(cg->request, FUSED_cg_residual, cg->groups, job);
    launch(cg->request, FUSED_cg_direction, cg->groups, job);
}

static double true_residual(struct cg *cg) {
    struct cg_job *job = &cg->job;
    copy_vector(cg->request, job->n, cg->system.b.vector, adjacent(job->r));
    apply_with(&cg->system.a, -1, 1, (struct product){'N', job->x, job->r, 1, false});
    finite_norm(cg->request, job->x, job->n, "'x'");
    return finite_norm(cg->request, job->r, job->n, "'a'");
}

static void invert_diagonal(struct cg *cg) {
    struct request *request = cg->request;
    struct cg_job *job = &cg->job;
    const char *source = cg->diagonal.vector.data ? "'diagonal'" : "the diagonal of 'a'";
    if (cg->diagonal.vector.data)
        copy_vector(request, job->n, cg->diagonal.vector, adjacent(job->inverse_diagonal));
    else
        copy_diagonal(&cg->system.a, job->inverse_diagonal);
    double typical =
        finite_norm(request, job->inverse_diagonal, job->n, source) / sqrt((double)job->n);
    set_states(&cg->system.a,
               (double[STATE_SIZE]){[STATE_ALPHA] = ldexp(1, -exponent_of(request->type, typical))},
               1);
    launch(request, FUSED_invert_diagonal, cg->groups, job);
    if (finite_norm(request, job->sums, cg->groups, source) > 0)
        STOP_WITH(request, HOIST_NOT_DEFINITE, "%s has an element that is not positive", source);
}

/* Sets p, and the state's sums, from r. */
static void set_out(struct cg *cg, const double state[STATE_SIZE]) {
    struct cg_job *job = &cg->job;
    set_states(&cg->system.a, state, 1);
    clear_reals(cg->request, job->p, job->n);
    clear_reals(cg->request, job->q, job->n);
    job->is_first = true;
    step(cg, 0);
    job->is_first = false;
}

/* Scales the preconditioner and a by what they do to a residual of about 1. Their norms would
 * mislead where some rows have a huge penalty on the diagonal. */
static void gauge(struct cg *cg) {
    struct request *request = cg->request;
    struct cg_job *job = &cg->job;
    if (job->is_preconditioned) {
        invert_diagonal(cg);
        set_out(cg, (double[STATE_SIZE]){0});
        int exponent =
            exponent_of(request->type, finite_norm(request, job->p, job->n, "the diagonal"));
        scale_exactly(request, job->inverse_diagonal, job->n, -exponent);
        scale_exactly(request, job->p, job->n, -exponent);
    }
    apply_with(&cg->system.a, 1, 0,
               (struct product){'N', job->is_preconditioned ? job->p : job->r, job->q, 1, false});
    cg->a_exponent = exponent_of(request->type, finite_norm(request, job->q, job->n, "'a'"));
}

static void descend(struct cg *cg, struct stepper *stepper, double residual, double goal) {
    struct request *request = cg->request;
    struct cg_job *job = &cg->job;
    int exponent = exponent_of(request->type, residual);
    scale_exactly(request, job->r, job->n, -exponent);
    if (stepper->taken == 0)
        gauge(cg);
    goal = fmax(ldexp(goal, -exponent), unit_roundoff(request->type) * ldexp(residual, -exponent));
    set_out(cg, (double[STATE_SIZE]){[STATE_ALPHA] = ldexp(1, -cg->a_exponent),
                                     [CG_GOAL] = goal,
                                     [CG_UNIT] = ldexp(1, exponent - cg->a_exponent)});
    if (take_steps(stepper) == STOPPED_NOT_DEFINITE)
        STOP_WITH(request, HOIST_NOT_DEFINITE,
                  "'a' is not positive definite: a step found a direction p where p' a p <= 0");
}

static hoist_solve_result solve(struct cg *cg, const hoist_cg_options *options) {
    struct request *request = cg->request;
    struct cg_job *job = &cg->job;
    copy_vector(request, job->n, cg->system.b.vector, adjacent(job->r));
    double b_norm = finite_norm(request, job->r, job->n, "'b'");
    if (b_norm > 0)
        copy_vector(request, job->n, cg->system.x.vector, adjacent(job->x));
    else
        clear_reals(request, job->x, job->n);
    double goal = fmax(options->tolerance * b_norm, options->absolute_tolerance);
    struct stepper stepper = {&cg->system.a, step, cg,
                              .limit =
                                  options->max_iterations ? options->max_iterations : 10 * job->n};
    for (double at_restart = INFINITY;;) {
        double residual = true_residual(cg);
        if (residual <= goal)
            return (hoist_solve_result){HOIST_STOP_SOLVED, stepper.taken, residual, 0};
        if (stepper.taken == stepper.limit)
            return (hoist_solve_result){HOIST_STOP_ITERATION_LIMIT, stepper.taken, residual, 0};
        if (residual > at_restart / 2)
            return (hoist_solve_result){HOIST_STOP_STAGNATED, stepper.taken, residual, 0};
        bool restarts = stepper.taken > 0;
        at_restart = restarts ? residual : INFINITY;
        descend(cg, &stepper, residual, restarts ? goal / 2 : goal);
    }
}

static void take_options(struct cg *cg, const hoist_cg_options *options) {
    struct request *request = cg->request;
    REQUIRE_NOT_NEGATIVE(request, options, tolerance);
    REQUIRE_NOT_NEGATIVE(request, options, absolute_tolerance);
    REQUIRE_NOT_NEGATIVE(request, options, max_iterations);
    REQUIRE(request, options->jacobi || !options->diagonal, "'diagonal' is given without 'jacobi'");
    REQUIRE(request, !options->jacobi || options->diagonal || !cg->system.a.given.multiply,
            "'jacobi' needs 'diagonal', since the operator is a callback");
    if (!options->diagonal)
        return;
    cg->diagonal = take_vector(request, "diagonal", options->diagonal);
    require_length(request, &cg->diagonal, cg->system.x.length, "'a'");
    require_apart(request, vector_footprint(&cg->system.x), vector_footprint(&cg->diagonal));
}

hoist_status hoist_cg(hoist_context *context, hoist_operator a, hoist_vector b, hoist_vector x,
                      const hoist_cg_options *options, hoist_solve_result *result) {
    struct request request = request_begin(context, __func__);
    struct workspace space = {.request = &request};
    hoist_cg_options chosen = options ? *options : hoist_cg_defaults();
    struct cg cg = {&request, .system = take_system(&space, a, &b, &x)};
    require_square(&request, &cg.system.a.shape);
    take_options(&cg, &chosen);
    if (!is_live(&request))
        return request_end(&request);

    struct cg_job *job = &cg.job;
    *job = (struct cg_job){.n = cg.system.x.length, .is_preconditioned = chosen.jacobi};
    cg.groups = groups_for(&request, job->n);
    reserve_for_products(&cg.system.a, 1, false);
    reserve_reals(&space, &job->x, job->n);
    reserve_reals(&space, &job->r, job->n);
    reserve_reals(&space, &job->p, job->n);
    reserve_reals(&space, &job->q, job->n);
    reserve_reals(&space, &job->inverse_diagonal, chosen.jacobi ? job->n : 0);
    reserve_reals(&space, &job->sums, 2 * cg.groups);
    workspace_open(&space);
    job->state = cg.system.a.states;
    job->product_sums = cg.system.a.sums;
    return conclude_solve(&cg.system, job->x, solve(&cg, &chosen), result);
}
