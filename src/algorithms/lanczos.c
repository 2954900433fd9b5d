#include "algorithms/lanczos.h"

#include <math.h>
#include <stdlib.h>

/* More probes at once would gain nothing. */
enum { MOST_PROBES_AT_ONCE = 128, BLOCKS_OF_VECTORS = 3 };
static const int64_t MOST_BYTES = 2048 * (int64_t)MIB;

static void draw(struct lanczos *lanczos, struct range probes, bool has_signs) {
    struct request *request = lanczos->a.space->request;
    struct lanczos_job *job = &lanczos->job;
    job->first_probe = probes.first;
    job->columns = probes.count;
    job->has_signs = has_signs;
    job->parts = parts_for(request, job->n, job->columns);
    job->step = 0;
    launch(request, FUSED_draw_probes, job->parts * job->columns, job);
}

static double dot(struct request *request, int64_t length, char *x, char *y) {
    return run_vector(request, (struct vector_call){VECTOR_DOT, .n = length, .x = adjacent(x),
                                                    .y = adjacent(y)})
        .number.real;
}

/* For random x and y, x' a y - y' a x is to |a x| about as a - a' is to a. */
static void gauge(struct lanczos *lanczos) {
    struct request *request = lanczos->a.space->request;
    struct lanczos_job *job = &lanczos->job;
    draw(lanczos, (struct range){0, 2}, false);
    apply_with(&lanczos->a, 1, 0, (struct product){'N', job->v, job->w, 2, false});
    if (!is_live(request))
        return;
    int64_t next = job->ld * element_size(request->type);
    double size = fmax(finite_norm(request, job->w, job->n, "'a'"),
                       finite_norm(request, job->w + next, job->n, "'a'"));
    double skew =
        dot(request, job->n, job->v, job->w + next) - dot(request, job->n, job->v + next, job->w);
    REQUIRE(request, fabs(skew) <= 8 * sqrt(unit_roundoff(request->type)) * size,
            "'a' is not symmetric: both of its triangles must be given");
    lanczos->a_exponent = exponent_of(request->type, size / sqrt((double)job->n));
}

int64_t lanczos_open(struct lanczos *lanczos, const hoist_trace_options *options,
                     int64_t most_steps) {
    struct workspace *space = lanczos->a.space;
    struct request *request = space->request;
    struct lanczos_job *job = &lanczos->job;
    int64_t order = lanczos->a.shape.matrix.rows;
    *job = (struct lanczos_job){.n = order, .ld = pitch_for(order), .seed = (long)options->seed};
    int64_t room = smaller(MOST_BYTES, (int64_t)request->context->device->info.memory / 8);
    int64_t columns = room / (BLOCKS_OF_VECTORS * job->ld * element_size(request->type));
    columns = larger(smaller(columns, smaller(options->probes, MOST_PROBES_AT_ONCE)), 2);
    reserve_for_products(&lanczos->a, columns, false);
    reserve_reals(space, &job->v, job->ld * columns);
    reserve_reals(space, &job->w, job->ld * columns);
    reserve_reals(space, &job->sums, larger(groups_at_once(request), columns));
    reserve_reals(space, &job->coefficients, 2 * most_steps * columns);
    workspace_open(space);
    job->state = lanczos->a.states;
    job->product_sums = lanczos->a.sums;
    gauge(lanczos);
    return columns;
}

void lanczos_begin(struct lanczos *lanczos, struct range probes) {
    double scale = ldexp(1, -lanczos->a_exponent);
    double norm = sqrt((double)lanczos->job.n);
    set_states(&lanczos->a,
               (double[STATE_SIZE]){
                   [STATE_SCALE] = scale, [STATE_ALPHA] = scale / norm, [LANCZOS_NORM] = norm},
               probes.count);
    draw(lanczos, probes, true);
}

void lanczos_advance(struct lanczos *lanczos, int64_t steps_in_all) {
    struct request *request = lanczos->a.space->request;
    struct lanczos_job *job = &lanczos->job;
    for (; job->step < steps_in_all && is_live(request); job->step++) {
        job->product_parts =
            apply(&lanczos->a, (struct product){'N', job->v, job->w, job->columns, true});
        launch(request, FUSED_lanczos_project, job->parts * job->columns, job);
        launch(request, FUSED_lanczos_normalize, job->columns, job);
        exchange(&job->v, &job->w);
    }
}

double *lanczos_coefficients(struct lanczos *lanczos) {
    struct request *request = lanczos->a.space->request;
    int64_t count = 2 * lanczos->job.step * lanczos->job.columns;
    double *coefficients = host_memory(request, count * (int64_t)sizeof *coefficients);
    if (coefficients)
        read_reals(request, lanczos->job.coefficients, coefficients, count);
    return coefficients;
}
