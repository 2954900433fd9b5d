/* Eigenproblems and SVDs of matrices that are built from their values. */
#include "problems.h"

enum { REFLECTIONS = 3 };

static struct dense diagonal(struct dense values, int64_t rows, int64_t columns) {
    struct dense result = zeros(rows, columns);
    for (int64_t i = 0; i < values.rows; i++)
        AT(result, i, i) = values.elements[i];
    return result;
}

/* (H a)', for the unitary reflection H along v. It overwrites a. */
static struct dense reflected_adjoint(struct dense a, struct dense v) {
    if (v.rows > 0)
        reflect(a, v, 2 / creal(product(adjoint(v), v).elements[0]));
    return adjoint(a);
}

static struct dense with_eigenvalues(struct dense values) {
    struct dense a = diagonal(values, values.rows, values.rows);
    for (int i = 0; i < REFLECTIONS; i++) {
        struct dense v = draw_dense(a.rows, 1);
        a = reflected_adjoint(reflected_adjoint(a, v), v);
    }
    return rounded_dense(a);
}

static struct dense with_singular_values(struct dense values, int64_t rows, int64_t columns) {
    struct dense a = diagonal(values, rows, columns);
    for (int i = 0; i < 2 * REFLECTIONS; i++)
        a = reflected_adjoint(a, draw_dense(a.rows, 1));
    return rounded_dense(a);
}

static struct dense checked_values(struct operand *values, struct dense expected,
                                   struct problem problem, double direction) {
    struct dense found = scaled(1 / problem.scale, fetch(values));
    for (int64_t i = 1; i < found.rows; i++)
        assert_true(direction * creal(found.elements[i] - found.elements[i - 1]) >= 0);
    expect_near(found, solver_slack(expected), times(1, expected));
    return found;
}

/* Of both signs, and some repeat. */
static struct dense draw_eigenvalues(int64_t count) {
    struct dense values = zeros(count, 1);
    double value = -1;
    for (int64_t i = 0; i < count; i++) {
        values.elements[i] = value;
        value += (double)draw_between(0, 5) / (double)count;
    }
    return values;
}

static void symmetric_eigen(void) {
    struct problem problem = draw_problem();
    int64_t n = problem.rows;
    struct form form = {HERMITIAN, draw_uplo()};
    struct dense expected = draw_eigenvalues(n);
    struct dense value = completed(with_eigenvalues(expected), form);
    struct operand *a = place_matrix(scaled(problem.scale, value), form, ON_DEVICE);
    struct operand *values = place_beside(a, real_type());
    assert_ok(hoist_symmetric_eigen(context, form.uplo, a->matrix, values->vector, NULL));
    checked_values(values, expected, problem, 1);
    expect_unchanged(a);

    struct operand *vectors = trial.round % 3 == 1 ? a : place(nans(n, n));
    values = place_beside(a, real_type());
    assert_ok(
        hoist_symmetric_eigen(context, form.uplo, a->matrix, values->vector, &vectors->matrix));
    vectors->form = FULL;
    struct dense v = fetch(vectors);
    struct dense found = checked_values(values, expected, problem, 1);
    expect_orthonormal_columns(v);
    expect_near(value, solver_slack(v), {1, scaled_columns(v, found), adjoint(v)});
}

enum spectrum { EVEN, DEFICIENT, GRADED };
enum vectors { NONE, THIN, SQUARE };

static struct dense singular_values(enum spectrum spectrum, int64_t count) {
    struct dense values = zeros(count, 1);
    for (int64_t i = 0; i < count; i++) {
        double along = (double)i / (double)count;
        if (spectrum == GRADED)
            values.elements[i] = pow(epsilon(), 1.2 * along);
        else if (spectrum == EVEN || along < 0.4)
            values.elements[i] = 1 - along;
    }
    return values;
}

/* Returns the first vectors. Either side's, times the values, have a's Gram matrix. */
static struct dense checked_vectors(struct dense vectors, struct dense a, struct dense values) {
    expect_orthonormal_columns(vectors);
    struct dense thin = block(vectors, 0, 0, vectors.rows, values.rows);
    struct dense weighted = scaled_columns(thin, values);
    expect_near(zeros(a.rows, a.rows), solver_slack(a), {1, a, adjoint(a)},
                {-1, weighted, adjoint(weighted)});
    return thin;
}

static void check_svd(enum spectrum spectrum, enum vectors left, enum vectors right) {
    struct problem problem = draw_problem();
    int64_t m = problem.rows;
    int64_t n = problem.columns;
    struct dense expected = singular_values(spectrum, smaller(m, n));
    struct dense value = with_singular_values(expected, m, n);
    struct operand *a = place(scaled(problem.scale, value));
    struct operand *values = place_beside(a, real_type());
    note(" u %c, vh %c,", "NTS"[left], "NTS"[right]);
    struct operand *u = left ? place(nans(m, left == THIN ? expected.rows : m)) : NULL;
    struct operand *vh = right ? place(nans(right == THIN ? expected.rows : n, n)) : NULL;
    assert_ok(hoist_svd(context, a->matrix, values->vector, u ? &u->matrix : NULL,
                        vh ? &vh->matrix : NULL));
    struct dense found = checked_values(values, expected, problem, -1);
    for (int64_t i = 0; i < found.rows; i++)
        assert_true(creal(found.elements[i]) >= 0);
    struct dense thin_u = {0};
    struct dense thin_v = {0};
    if (u)
        thin_u = checked_vectors(fetch(u), value, found);
    if (vh)
        thin_v = checked_vectors(adjoint(fetch(vh)), adjoint(value), found);
    if (u && vh)
        expect_near(value, solver_slack(value),
                    {1, scaled_columns(thin_u, found), adjoint(thin_v)});
}

static void svd(void) {
    int job = trial.round == 0 ? 4 : (trial.round + 2 * (int)trial.type) % 9;
    check_svd(EVEN, job / 3, job % 3);
}

static void check_hard_svd(enum spectrum spectrum) {
    /* One large problem is enough: these go through tall, wide and square ones after it. */
    trial.round++;
    enum vectors both = draw_bool() ? THIN : SQUARE;
    check_svd(spectrum, both, both);
}

static void svd_of_deficient_rank(void) {
    check_hard_svd(DEFICIENT);
}

static void svd_of_graded_values(void) {
    check_hard_svd(GRADED);
}

const struct check spectrum_checks[] = {
    CHECK(symmetric_eigen, PROBLEM_ROUNDS - 2),
    CHECK(svd, PROBLEM_ROUNDS),
    CHECK(svd_of_deficient_rank, 4),
    CHECK(svd_of_graded_values, 4),
    {0},
};
