#include "algorithms/probe.h"

#include <math.h>
#include <stdlib.h>

#include "algorithms/quadrature.h"

struct rule {
    const struct integrand *integrand;
    struct probe probe;
    double resolution; /* a node that is no farther from zero is zero */
    int64_t degree;
    double *nodes, *beside, *weights;
    double *values; /* of f, at the nodes of the last Gauss rule */
};

static double diagonal_at(struct probe probe, int64_t step) {
    return probe.coefficients[2 * step * probe.stride];
}

static double beside_at(struct probe probe, int64_t step) {
    return probe.coefficients[(2 * step + 1) * probe.stride];
}

static double f_at(const struct integrand *integrand, double node) {
    double eigenvalue = ldexp(node, integrand->a_exponent);
    if (!is_live(integrand->request))
        return 0;
    return integrand->f ? integrand->f(eigenvalue, integrand->data) : log(eigenvalue);
}

static double checked_f_at(const struct integrand *integrand, double node) {
    double eigenvalue = ldexp(node, integrand->a_exponent);
    if (!integrand->f && eigenvalue <= 0)
        STOP_WITH(integrand->request, HOIST_NOT_DEFINITE,
                  "'a' is not positive definite in %s precision: it has an eigenvalue of %.3g or "
                  "less, but for rounding",
                  is_double(integrand->request->type) ? "double" : "single", eigenvalue);
    double value = f_at(integrand, node);
    if (!isfinite(value))
        STOP_WITH(integrand->request, HOIST_NOT_FINITE, "'f' gives %g at %.17g", value, eigenvalue);
    return value;
}

/* `last` is the last diagonal element. */
static void find_rule(struct rule *rule, int64_t degree, double last) {
    for (int64_t i = 0; i + 1 < degree; i++) {
        rule->nodes[i] = diagonal_at(rule->probe, i);
        rule->beside[i] = beside_at(rule->probe, i);
    }
    rule->nodes[degree - 1] = last;
    rule->degree = degree;
    if (!find_gauss_rule(degree, rule->nodes, rule->beside, rule->weights))
        STOP_WITH(rule->integrand->request, HOIST_NOT_FINITE,
                  "the quadrature's nodes could not be found");
}

static double by_gauss(struct rule *rule, int64_t degree) {
    find_rule(rule, degree, diagonal_at(rule->probe, degree - 1));
    double sum = 0;
    for (int64_t i = 0; i < degree; i++) {
        if (fabs(rule->nodes[i]) <= rule->resolution)
            rule->nodes[i] = 0;
        rule->values[i] = checked_f_at(rule->integrand, rule->nodes[i]);
        sum += rule->weights[i] * rule->values[i];
    }
    return sum;
}

/* With one more node, fixed as low as an eigenvalue can be. For the logarithm, the truth lies
 * between this and Gauss's rule. */
static double by_radau(struct rule *rule) {
    double lowest = rule->resolution;
    double taken = 0;
    for (int64_t i = 0; i < rule->degree; i++)
        taken = pow(beside_at(rule->probe, i), 2) / (diagonal_at(rule->probe, i) - lowest - taken);
    find_rule(rule, rule->degree + 1, lowest + taken);
    double sum = 0;
    for (int64_t i = 0; i < rule->degree; i++)
        sum += rule->weights[i] * f_at(rule->integrand, fmax(rule->nodes[i], lowest));
    return sum;
}

/* What errors in the last places of the nodes and weights make. */
static double rounding_of(const struct rule *rule) {
    double last_places = 8 * unit_roundoff(rule->integrand->request->type);
    double sum = 0;
    for (int64_t i = 0; i < rule->degree; i++) {
        double value = rule->values[i];
        double moved = checked_f_at(rule->integrand, rule->nodes[i] + rule->resolution / 2);
        sum += rule->weights[i] * (last_places * fabs(value) + fabs(moved - value));
    }
    return sum;
}

/* A jump or a peak of f between two nodes may change nothing from one degree to another. Each probe
 * looks at another place in each gap. f need not be finite there, as there may be no eigenvalue. */
static double missed_between_nodes(const struct rule *rule) {
    double share = fmod(0.5 + 0.6180339887498949 * (double)rule->probe.number, 1);
    double sum = 0;
    for (int64_t i = 0; i + 1 < rule->degree; i++) {
        double left = rule->values[i];
        double right = rule->values[i + 1];
        double gap = rule->nodes[i + 1] - rule->nodes[i];
        double between = f_at(rule->integrand, rule->nodes[i] + share * gap);
        double beyond = fabs(between - left - share * (right - left));
        /* A smooth f leaves the chord too, but by less than it changes in the gaps on either side.
         */
        double around = fabs(rule->values[larger(i - 1, 0)] - left) +
                        fabs(rule->values[smaller(i + 2, rule->degree - 1)] - right);
        if (isfinite(beyond) && beyond > around)
            sum += 2 * beyond * fmin(rule->weights[i], rule->weights[i + 1]);
    }
    return sum;
}

/* Below a wide gap, the lowest node stands for a whole cluster at many degrees in a row. That
 * matters if the cluster, which is about as wide as the node's residual, may reach towards zero. */
static double missed_in_lowest_cluster(const struct rule *rule) {
    const double *nodes = rule->nodes;
    double log_residual = log(beside_at(rule->probe, 0)) - log(rule->weights[0]) / 2;
    for (int64_t i = 1; i < rule->degree; i++)
        log_residual += log(beside_at(rule->probe, i) / (nodes[i] - nodes[0]));
    double width = fmin(exp(log_residual), nodes[1] - nodes[0]);
    if (!(width > fabs(nodes[0]) / 4))
        return 0;
    double bend = rule->values[0] - 2 * f_at(rule->integrand, nodes[0] + width / 2) +
                  f_at(rule->integrand, nodes[0] + width);
    return isfinite(bend) ? rule->weights[0] * fabs(bend) : 0;
}

static void judge_degree(struct rule *rule, struct quadrature *found) {
    int64_t degree = rule->degree;
    if (!rule->integrand->f) {
        /* So that three standard errors cover the bound. */
        found->doubt = fabs(found->value - by_radau(rule)) / 3;
        return;
    }
    found->doubt = missed_between_nodes(rule) + missed_in_lowest_cluster(rule);
    double at_half = by_gauss(rule, degree / 2);
    found->last_change = fabs(found->value - at_half);
    found->change_before = degree < 4 ? 0 : fabs(at_half - by_gauss(rule, degree / 4));
}

int64_t integrate_probe(const struct integrand *integrand, struct probe probe,
                        struct quadrature *found) {
    struct request *request = integrand->request;
    struct rule rule = {integrand, .probe = probe};
    int64_t degree = 0;
    /* What follows an exhausted subspace is noise, and need not even be finite. */
    bool is_exhausted = false;
    for (double before = 0; degree < probe.steps && !is_exhausted; degree++) {
        double after = beside_at(probe, degree);
        double row = before + fabs(diagonal_at(probe, degree)) + after;
        if (!isfinite(row))
            STOP_WITH(request, HOIST_NOT_FINITE,
                      "NaN or Inf in a product with 'a', or an overflow");
        rule.resolution = fmax(rule.resolution, 8 * unit_roundoff(request->type) * row);
        is_exhausted = after <= 4 * rule.resolution;
        before = after;
    }
    *found = (struct quadrature){0};
    rule.nodes = host_memory(request, 4 * (degree + 1) * (int64_t)sizeof(double));
    if (!rule.nodes)
        return degree;
    rule.beside = rule.nodes + degree + 1;
    rule.weights = rule.beside + degree + 1;
    rule.values = rule.weights + degree + 1;
    found->value = by_gauss(&rule, degree);
    found->rounding = rounding_of(&rule);
    if (!is_exhausted && is_live(request))
        judge_degree(&rule, found);
    free(rule.nodes);
    return degree;
}
