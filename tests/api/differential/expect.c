#include "expect.h"

/* As with LAPACK's test ratios, correct results stay near 1. */
static const double RATIO_LIMIT = 16;

char last_difference[200];

static double squared(number value) {
    return creal(value) * creal(value) + cimag(value) * cimag(value);
}

/* The longest of `count` vectors that start `gap` elements apart. */
static double longest(const number *first, int64_t count, int64_t gap, int64_t length,
                      int64_t step) {
    double most = 0;
    for (int64_t vector = 0; vector < count; vector++) {
        double sum = 0;
        for (int64_t i = 0; i < length; i++)
            sum += squared(first[vector * gap + i * step]);
        most = sum > most ? sum : most;
    }
    return sqrt(most);
}

/* Bounds every element of the term, and every partial sum. */
static double magnitude(struct term term) {
    struct dense a = term.left;
    struct dense b = term.right;
    if (!b.elements)
        return cabs(term.factor) * longest(a.elements, a.rows * a.columns, 1, 1, 1);
    return cabs(term.factor) * longest(a.elements, a.rows, 1, a.columns, a.rows) *
           longest(b.elements, b.columns, b.rows, b.rows, 1);
}

/* A large product is compared by its effect on a vector of random signs, in quadratic time. */
static struct dense draw_probe(struct dense actual, struct term first) {
    int64_t depth = first.right.rows;
    if (actual.columns == 1 || depth <= 16 || actual.rows * actual.columns * depth < 400000)
        return (struct dense){0};
    struct dense probe = zeros(actual.columns, 1);
    for (int64_t i = 0; i < probe.rows; i++)
        probe.elements[i] = draw_bool() ? 1 : -1;
    return probe;
}

static struct dense probed(struct dense a, struct dense probe) {
    return probe.elements ? product(a, probe) : a;
}

static bool is_within(struct dense actual, struct dense expected, double tolerance) {
    for (int64_t i = 0; i < actual.rows * actual.columns; i++) {
        number got = actual.elements[i];
        number wanted = expected.elements[i];
        if (got == wanted || (isfinite(tolerance) && cabs(got - wanted) <= tolerance))
            continue;
        snprintf(last_difference, sizeof last_difference,
                 "(%ld, %ld) of %ld x %ld is %.17g%+.17gi, not %.17g%+.17gi within %.2g",
                 i % actual.rows, i / actual.rows, actual.rows, actual.columns, creal(got),
                 cimag(got), creal(wanted), cimag(wanted), tolerance);
        return false;
    }
    return true;
}

bool is_sum(struct dense actual, double slack, const struct term *terms, size_t count) {
    struct dense probe = draw_probe(actual, terms[0]);
    actual = probed(actual, probe);
    struct dense expected = zeros(actual.rows, actual.columns);
    double bound = 0;
    for (const struct term *term = terms; term < terms + count; term++) {
        if (term->factor == 0)
            continue;
        struct dense value = term->right.elements ? product(term->left, probed(term->right, probe))
                                                  : probed(term->left, probe);
        assert_true(value.rows == actual.rows && value.columns == actual.columns);
        for (int64_t i = 0; i < value.rows * value.columns; i++)
            expected.elements[i] += term->factor * value.elements[i];
        bound += magnitude(*term);
    }
    bound *= sqrt((double)larger(1, probe.rows));
    return is_within(actual, expected, RATIO_LIMIT * slack * epsilon() * bound);
}

double solver_slack(struct dense a) {
    return 8 + sqrt((double)larger(a.rows, a.columns));
}

void expect_orthonormal_columns(struct dense q) {
    expect_near(identity(q.columns), solver_slack(q), {1, adjoint(q), q});
}
