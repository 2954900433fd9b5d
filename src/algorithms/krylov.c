#include "algorithms/krylov.h"

#include <math.h>

const char *hoist_stop_name(hoist_stop stop) {
    switch (stop) {
    case HOIST_STOP_SOLVED:
        return "the residual is within the tolerance";
    case HOIST_STOP_LEAST_SQUARES:
        return "the residual is as small as it can be";
    case HOIST_STOP_ITERATION_LIMIT:
        return "the iteration limit was reached";
    case HOIST_STOP_ILL_CONDITIONED:
        return "the condition number passed its limit";
    case HOIST_STOP_STAGNATED:
        return "the true residual stays above the tolerance";
    }
    return "unknown reason";
}

struct linear_system take_system(struct workspace *space, hoist_operator a, const hoist_vector *b,
                                 const hoist_vector *x) {
    struct request *request = space->request;
    struct linear_system system = {.a = take_operator(space, a)};
    system.b = take_vector(request, "b", b);
    system.x = take_vector(request, "x", x);
    struct matrix_argument *shape = &system.a.shape;
    require_length(request, &system.b, shape->matrix.rows, "'a'");
    require_length(request, &system.x, shape->matrix.columns, "'a'");
    require_apart(request, vector_footprint(&system.x), vector_footprint(&system.b));
    if (shape->matrix.data)
        require_apart(request, vector_footprint(&system.x), matrix_footprint(shape));
    return system;
}

hoist_status conclude_solve(struct linear_system *system, char *x, hoist_solve_result found,
                            hoist_solve_result *result) {
    struct request *request = system->a.space->request;
    copy_vector(request, system->x.length, adjacent(x), system->x.vector);
    workspace_close(system->a.space);
    if (is_live(request) && result)
        *result = found;
    if (found.stop >= HOIST_STOP_ITERATION_LIMIT)
        STOP_WITH(request, HOIST_NOT_CONVERGED, "%s: the residual is %.3g after %ld steps",
                  hoist_stop_name(found.stop), found.residual, found.iterations);
    return request_end(request);
}

double finite_norm(struct request *request, char *vector, int64_t length, const char *sources) {
    double norm =
        run_vector(request, (struct vector_call){VECTOR_NRM2, .n = length, .x = adjacent(vector)})
            .number.real;
    if (!isfinite(norm))
        STOP_WITH(request, HOIST_NOT_FINITE, "NaN or Inf in %s, or an overflow", sources);
    return is_live(request) ? norm : 0;
}

void scale_exactly(struct request *request, char *vector, int64_t length, int exponent) {
    int most = largest_exponent(request->type);
    while (exponent != 0) {
        int part = (int)larger(smaller(exponent, most), -most);
        run_vector(request,
                   (struct vector_call){VECTOR_SCAL, .n = length, .alpha = {ldexp(1, part), 0},
                                        .x = adjacent(vector)});
        exponent -= part;
    }
}

int take_steps(struct stepper *stepper) {
    /* The steps after a stop change nothing, but a product that is not fused still takes its time.
     */
    enum { LEAST_BATCH = 4, LARGEST_BATCH = 32, STEPS_FOR_EACH_WASTED = 8 };
    struct request *request = stepper->a->space->request;
    int stop = STILL_GOING;
    while (is_live(request) && stop == STILL_GOING && stepper->taken < stepper->limit) {
        int64_t count =
            smaller(larger(stepper->taken / STEPS_FOR_EACH_WASTED, LEAST_BATCH), LARGEST_BATCH);
        count = smaller(count, stepper->limit - stepper->taken);
        for (int64_t i = 0; i < count; i++)
            stepper->step(stepper->method, i);
        read_reals(request, stepper->a->states, stepper->state, STATE_SIZE);
        stop = (int)stepper->state[STATE_STOP];
        stepper->taken +=
            stop == STILL_GOING ? count : (int64_t)stepper->state[STATE_LAST_STEP] + 1;
    }
    if (stop == STOPPED_NOT_FINITE)
        STOP_WITH(request, HOIST_NOT_FINITE, "NaN or Inf in a product with 'a', or an overflow");
    return stop;
}
