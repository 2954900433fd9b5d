/* Stochastic Lanczos quadrature. Each probe z gives an estimate of z' f(a) z, whose mean is the
 * trace. */
#include <math.h>
#include <stdlib.h>

#include "algorithms/lanczos.h"
#include "algorithms/quadrature.h"

enum { FIRST_DEGREE = 16, LAST_DEGREE = 1000, LARGEST_DEGREE = 100000 };

struct estimator {
    struct request *request;
    struct lanczos lanczos;
    double (*f)(double eigenvalue, void *data); /* null for the logarithm */
    void *data;
    hoist_trace_options options;
};

/* Over some probes. All but the first two are means. */
struct tally {
    int64_t probes, degree;
    double value, squared_deviation, rounding;
    double last_change, change_before; /* from half the degree, and to that from a quarter */
};

/* One probe's coefficients, and room for a rule of their length. */
struct recurrence {
    const double *coefficients;
    int64_t stride, length;
    double norm;
    bool is_exact; /* it has exhausted an invariant subspace */
    double *room;
};

static double evaluate(struct estimator *estimator, double node) {
    struct request *request = estimator->request;
    double eigenvalue = ldexp(node, estimator->lanczos.a_exponent);
    if (!estimator->f && eigenvalue <= 0)
        STOP_WITH(request, HOIST_NOT_DEFINITE,
                  "'a' is not positive definite: to working precision it has an eigenvalue of %.3g "
                  "or less",
                  eigenvalue);
    if (!is_live(request))
        return 0;
    double value = estimator->f ? estimator->f(eigenvalue, estimator->data) : log(eigenvalue);
    if (!isfinite(value))
        STOP_WITH(request, HOIST_NOT_FINITE, "'f' gives %g at %.17g", value, eigenvalue);
    return value;
}

/* If `rounding` is not null, it gets what errors in the last places of the nodes and weights make.
 */
static double integrate(struct estimator *estimator, const struct recurrence *probe, int64_t degree,
                        double *rounding) {
    double *nodes = probe->room;
    double *beside = nodes + degree;
    double *weights = beside + degree;
    for (int64_t i = 0; i < degree; i++) {
        nodes[i] = probe->coefficients[2 * i * probe->stride];
        beside[i] = probe->coefficients[(2 * i + 1) * probe->stride];
    }
    if (is_live(estimator->request) && !find_gauss_rule(degree, nodes, beside, weights))
        STOP_WITH(estimator->request, HOIST_NOT_FINITE,
                  "the quadrature's nodes could not be found");
    double last_places = 8 * unit_roundoff(estimator->request->type);
    double sum = 0;
    for (int64_t i = 0; i < degree && is_live(estimator->request); i++) {
        double node = fabs(nodes[i]) > last_places * probe->norm ? nodes[i] : 0;
        double value = evaluate(estimator, node);
        sum += weights[i] * value;
        if (rounding)
            *rounding += weights[i] *
                         (last_places * fabs(value) +
                          fabs(evaluate(estimator, node + last_places / 2 * probe->norm) - value));
    }
    return sum;
}

/* What follows an exhausted subspace is noise, and need not even be finite. */
static void find_length(struct request *request, struct recurrence *probe, int64_t steps) {
    for (double before = 0; probe->length < steps && !probe->is_exact; probe->length++) {
        double diagonal = probe->coefficients[2 * probe->length * probe->stride];
        double after = probe->coefficients[(2 * probe->length + 1) * probe->stride];
        if (!isfinite(diagonal + after))
            STOP_WITH(request, HOIST_NOT_FINITE,
                      "NaN or Inf in a product with 'a', or an overflow");
        probe->norm = fmax(probe->norm, before + fabs(diagonal) + after);
        probe->is_exact = after <= 32 * unit_roundoff(request->type) * probe->norm;
        before = after;
    }
}

/* Welford's update. */
static void add_probe(struct estimator *estimator, struct recurrence probe, struct tally *tally) {
    find_length(estimator->request, &probe, estimator->lanczos.job.step);
    double rounding = 0;
    double value = integrate(estimator, &probe, probe.length, &rounding);
    double at_half = probe.is_exact ? value : integrate(estimator, &probe, probe.length / 2, NULL);
    double at_quarter = probe.is_exact || probe.length < 4
                            ? at_half
                            : integrate(estimator, &probe, probe.length / 4, NULL);
    double share = 1 / (double)++tally->probes;
    double deviation = value - tally->value;
    tally->degree = larger(tally->degree, probe.length);
    tally->value += share * deviation;
    tally->squared_deviation =
        (1 - share) * (tally->squared_deviation + share * deviation * deviation);
    tally->rounding += share * (rounding - tally->rounding);
    tally->last_change += share * (fabs(value - at_half) - tally->last_change);
    tally->change_before += share * (fabs(at_half - at_quarter) - tally->change_before);
}

static struct tally with_block(struct estimator *estimator, struct tally tally) {
    const struct lanczos_job *job = &estimator->lanczos.job;
    double *coefficients = lanczos_coefficients(&estimator->lanczos);
    double *room = host_memory(estimator->request, 3 * job->step * (int64_t)sizeof *room);
    for (int64_t column = 0; column < job->columns && is_live(estimator->request); column++)
        add_probe(estimator, (struct recurrence){coefficients + column, job->columns, .room = room},
                  &tally);
    free(room);
    free(coefficients);
    return tally;
}

/* What all the probes will leave, judging by those so far. */
static double sampling_error(const struct estimator *estimator, const struct tally *tally) {
    double probes = (double)tally->probes;
    return sqrt(tally->squared_deviation * probes / fmax(probes - 1, 1) /
                (double)estimator->options.probes);
}

/* What is left if each doubling of the degree keeps shrinking the change as the last one did. That
 * is right while the rule converges like a power of the degree, and too much once it is faster. */
static double degree_error(const struct tally *tally) {
    double slowing = tally->change_before - tally->last_change;
    double factor = slowing > 0 ? fmin(fmax(tally->last_change / slowing, 1.0 / 32), 4) : 4;
    return factor * tally->last_change;
}

static struct tally add_block(struct estimator *estimator, struct range probes,
                              struct tally before) {
    int64_t given = estimator->options.degree;
    lanczos_begin(&estimator->lanczos, probes);
    int64_t degree = given ? given : larger(FIRST_DEGREE, before.degree);
    for (;; degree = smaller(degree * 3 / 2, LAST_DEGREE)) {
        lanczos_advance(&estimator->lanczos, degree);
        struct tally tally = with_block(estimator, before);
        if (given || degree == LAST_DEGREE || !is_live(estimator->request) ||
            degree_error(&tally) <= fmax(sampling_error(estimator, &tally) / 10, tally.rounding))
            return tally;
    }
}

static hoist_status estimate(struct estimator *estimator, hoist_operator a,
                             const hoist_trace_options *given, hoist_trace_result *result) {
    struct request *request = estimator->request;
    struct workspace space = {.request = request};
    hoist_trace_options options = estimator->options = given ? *given : hoist_trace_defaults();
    estimator->lanczos.a = take_operator(&space, a);
    require_square(request, &estimator->lanczos.a.shape);
    REQUIRE(request, options.probes >= 2, "'probes' is %ld, but must be at least 2",
            options.probes);
    REQUIRE(request,
            options.degree == 0 || (options.degree >= 2 && options.degree <= LARGEST_DEGREE),
            "'degree' is %ld, but must be 0, or from 2 to %d", options.degree, LARGEST_DEGREE);
    double order = (double)estimator->lanczos.a.shape.matrix.rows;
    struct tally tally = {0};
    if (is_live(request) && order > 0) {
        int64_t most = lanczos_open(&estimator->lanczos, &options,
                                    options.degree ? options.degree : LAST_DEGREE);
        while (is_live(request) && tally.probes < options.probes)
            tally = add_block(
                estimator,
                (struct range){tally.probes, smaller(most, options.probes - tally.probes)}, tally);
        workspace_close(&space);
    }
    double unavoidable = order * hypot(sampling_error(estimator, &tally), tally.rounding);
    double from_degree = order * degree_error(&tally);
    hoist_trace_result found = {order * tally.value, hypot(unavoidable, from_degree), tally.degree};
    if (!isfinite(found.estimate + found.standard_error))
        STOP_WITH(request, HOIST_NOT_FINITE, "the trace or its error overflows");
    if (is_live(request) && result)
        *result = found;
    if (from_degree > unavoidable)
        STOP_WITH(request, HOIST_NOT_CONVERGED,
                  "a degree of %ld leaves an error of about %.3g, where the probes leave %.3g",
                  tally.degree, from_degree, unavoidable);
    return request_end(request);
}

hoist_status hoist_trace(hoist_context *context, hoist_operator a,
                         double (*f)(double eigenvalue, void *data), void *data,
                         const hoist_trace_options *options, hoist_trace_result *result) {
    struct request request = request_begin(context, __func__);
    REQUIRE(&request, f, "'f' is null");
    return estimate(&(struct estimator){&request, .f = f, .data = data}, a, options, result);
}

hoist_status hoist_logdet(hoist_context *context, hoist_operator a,
                          const hoist_trace_options *options, hoist_trace_result *result) {
    struct request request = request_begin(context, __func__);
    return estimate(&(struct estimator){.request = &request}, a, options, result);
}
