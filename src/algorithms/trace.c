/* Stochastic Lanczos quadrature. Each probe z gives an estimate of z' f(a) z, whose mean is the
 * trace. */
#include <math.h>
#include <stdlib.h>

#include "algorithms/lanczos.h"
#include "algorithms/probe.h"

enum { FIRST_DEGREE = 16, LAST_DEGREE = 1000, LARGEST_DEGREE = 100000 };

struct estimator {
    struct integrand integrand;
    struct lanczos lanczos;
    hoist_trace_options options;
};

struct tally {
    int64_t probes, degree;
    struct quadrature mean;
    double squared_deviation;
};

/* Welford's update. */
static void add_probe(struct tally *tally, struct quadrature found) {
    struct quadrature *mean = &tally->mean;
    double share = 1 / (double)++tally->probes;
    double deviation = found.value - mean->value;
    tally->squared_deviation =
        (1 - share) * (tally->squared_deviation + share * deviation * deviation);
    mean->value += share * deviation;
    mean->rounding += share * (found.rounding - mean->rounding);
    mean->last_change += share * (found.last_change - mean->last_change);
    mean->change_before += share * (found.change_before - mean->change_before);
    mean->doubt += share * (found.doubt - mean->doubt);
}

static struct tally with_block(struct estimator *estimator, struct tally tally) {
    const struct lanczos_job *job = &estimator->lanczos.job;
    double *coefficients = lanczos_coefficients(&estimator->lanczos);
    for (int64_t column = 0; column < job->columns && is_live(estimator->integrand.request);
         column++) {
        struct probe probe = {coefficients + column, job->columns, job->step, tally.probes};
        struct quadrature found;
        tally.degree = larger(tally.degree, integrate_probe(&estimator->integrand, probe, &found));
        add_probe(&tally, found);
    }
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
static double degree_error(const struct quadrature *mean) {
    double slowing = mean->change_before - mean->last_change;
    double factor = slowing > 0 ? fmin(fmax(mean->last_change / slowing, 1.0 / 32), 4) : 4;
    return factor * mean->last_change + mean->doubt;
}

static struct tally add_block(struct estimator *estimator, struct range probes,
                              struct tally before) {
    int64_t given = estimator->options.degree;
    lanczos_begin(&estimator->lanczos, probes);
    int64_t degree = given ? given : larger(FIRST_DEGREE, before.degree);
    for (;; degree = smaller(degree * 3 / 2, LAST_DEGREE)) {
        lanczos_advance(&estimator->lanczos, degree);
        struct tally tally = with_block(estimator, before);
        /* An f that is zero at every node may not be so at the ends of the spectrum. */
        bool has_seen_f = tally.mean.rounding > 0 || tally.degree < degree;
        double allowed = fmax(sampling_error(estimator, &tally) / 4, tally.mean.rounding);
        if (given || degree == LAST_DEGREE || !is_live(estimator->integrand.request) ||
            (has_seen_f && degree_error(&tally.mean) <= allowed))
            return tally;
    }
}

static hoist_status estimate(struct estimator *estimator, hoist_operator a,
                             const hoist_trace_options *given, hoist_trace_result *result) {
    struct request *request = estimator->integrand.request;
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
        estimator->integrand.a_exponent = estimator->lanczos.a_exponent;
        while (is_live(request) && tally.probes < options.probes)
            tally = add_block(
                estimator,
                (struct range){tally.probes, smaller(most, options.probes - tally.probes)}, tally);
        workspace_close(&space);
    }
    double unavoidable = order * hypot(sampling_error(estimator, &tally), tally.mean.rounding);
    double from_degree = order * degree_error(&tally.mean);
    hoist_trace_result found = {order * tally.mean.value, hypot(unavoidable, from_degree),
                                tally.degree};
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
    return estimate(&(struct estimator){.integrand = {&request, .f = f, .data = data}}, a, options,
                    result);
}

hoist_status hoist_logdet(hoist_context *context, hoist_operator a,
                          const hoist_trace_options *options, hoist_trace_result *result) {
    struct request request = request_begin(context, __func__);
    return estimate(&(struct estimator){.integrand.request = &request}, a, options, result);
}
