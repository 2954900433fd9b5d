/* The iterative methods, for the sanitizers: refusals, ways out, and a small run of each. Their
 * accuracy is tested in tests/algorithms. */
#include <math.h>

#include "api/refusals.h"

/* ---- Operators with known answers ------------------------------------------------------------ */

enum { SIZE = 24, POINTS = 6000, DIMENSION = 3, CLUSTERS = 4 };
typedef enum { DENSE, SPARSE, CALLBACK, KINDS } operator_kind;
typedef enum { CG, LSQR, TRACE, LOGDET, METHODS } method;

static hoist_context *device;

static double identity(double eigenvalue, void *data) {
    (void)data;
    return eigenvalue;
}

static hoist_status by_sparse(hoist_context *on, hoist_trans trans, hoist_matrix from,
                              hoist_matrix to, void *data) {
    return hoist_spmm(on, trans, hoist_real(1), data, from, hoist_real(0), to);
}

/* 4 on the diagonal and -1 beside it. Closing the context frees it. */
static hoist_operator tridiagonal(hoist_context *on, operator_kind kind) {
    double full[SIZE][SIZE] = {{0}};
    double values[3 * SIZE];
    int32_t rows[3 * SIZE];
    int32_t columns[3 * SIZE];
    int count = 0;
    for (int i = 0; i < SIZE; i++)
        for (int j = i ? i - 1 : 0; j <= i + 1 && j < SIZE; j++, count++) {
            values[count] = full[i][j] = i == j ? 4 : -1;
            rows[count] = i;
            columns[count] = j;
        }
    if (kind == DENSE) {
        hoist_matrix dense;
        assert_ok(hoist_matrix_create(on, HOIST_DOUBLE, SIZE, SIZE, &dense));
        assert_ok(hoist_matrix_upload(on, dense, full, SIZE));
        return hoist_dense_operator(dense);
    }
    hoist_sparse_arrays triplets = {HOIST_TRIPLETS, HOIST_DOUBLE, HOIST_INT32, SIZE,    SIZE,
                                    count,          NULL,         rows,        columns, values};
    hoist_sparse *stored;
    assert_ok(hoist_sparse_create(on, &triplets, &stored));
    return kind == SPARSE ? hoist_sparse_operator(stored)
                          : hoist_callback_operator(HOIST_DOUBLE, SIZE, SIZE, by_sparse, stored);
}

static hoist_vector zeros(hoist_context *on, int64_t length) {
    hoist_vector made;
    assert_ok(hoist_vector_create(on, HOIST_DOUBLE, length, &made));
    return made;
}

static void assert_near(double value, double expected, double tolerance) {
    if (!(fabs(value - expected) <= tolerance))
        fail_with("%.17g is not within %g of %.17g", value, tolerance, expected);
}

/* The solution is all ones. */
static hoist_status checked_solve(hoist_context *on, method which, hoist_operator op) {
    double elements[SIZE];
    for (int i = 0; i < SIZE; i++)
        elements[i] = i == 0 || i == SIZE - 1 ? 3 : 2;
    hoist_vector right = zeros(on, SIZE);
    hoist_vector solution = slice_of(zeros(on, SIZE), SIZE - 1, SIZE, -1);
    assert_ok(hoist_vector_upload(on, right, elements));
    hoist_cg_options options = hoist_cg_defaults();
    options.jacobi = !op.multiply;
    hoist_solve_result result;
    HOIST_TRY(which == CG ? hoist_cg(on, op, right, solution, &options, &result)
                          : hoist_lsqr(on, op, right, solution, NULL, &result));
    assert_int_equal(result.stop, HOIST_STOP_SOLVED);
    assert_in_range(result.iterations, 2, SIZE);
    assert_near(result.residual, 0, 2e-4);
    assert_ok(hoist_vector_download(on, solution, elements));
    for (int i = 0; i < SIZE; i++)
        assert_near(elements[i], 1, 1e-4);
    return HOIST_OK;
}

static hoist_status checked_run(hoist_context *on, method which, hoist_operator op) {
    if (which == CG || which == LSQR)
        return checked_solve(on, which, op);
    hoist_trace_options options = hoist_trace_defaults();
    options.probes = 17;
    hoist_trace_result result;
    HOIST_TRY(which == TRACE ? hoist_trace(on, op, identity, NULL, &options, &result)
                             : hoist_logdet(on, op, &options, &result));
    double logdet = (SIZE + 1) * log(2 + sqrt(3)) - log(2 * sqrt(3));
    double exact = which == TRACE ? 4 * SIZE : logdet;
    assert_near(result.estimate, exact, 3 * result.standard_error);
    assert_near(result.standard_error, 0, exact / 20);
    return HOIST_OK;
}

/* ---- Runs, on the back end that is named ----------------------------------------------------- */

static void each_method_with_each_operator(void **state) {
    (void)state;
    for (operator_kind kind = DENSE; kind < KINDS; kind++)
        for (method which = CG; which < METHODS; which++)
            assert_ok(checked_run(device, which, tridiagonal(device, kind)));
}

/* Point i is 1 from (100 (i % CLUSTERS), 0, 0), to each side as often. */
static hoist_matrix clustered_points(void) {
    static float coordinates[POINTS][DIMENSION];
    for (int i = 0; i < POINTS; i++) {
        coordinates[i][0] = (float)(100 * (i % CLUSTERS));
        coordinates[i][DIMENSION - 1] = i / CLUSTERS % 2 ? 1 : -1;
    }
    return hoist_host_matrix(HOIST_FLOAT, coordinates, DIMENSION, POINTS, DIMENSION);
}

static void check_kmeans(hoist_matrix points, const hoist_kmeans_options *options) {
    /* The last cluster starts empty from centroids. */
    float means[CLUSTERS][DIMENSION] = {{0}, {100}, {240}, {-1e4F}};
    hoist_matrix centroids = hoist_host_matrix(HOIST_FLOAT, means, DIMENSION, CLUSTERS, DIMENSION);
    int32_t labels[POINTS];
    int32_t assigned[POINTS];
    for (int i = 0; i < POINTS; i++)
        labels[i] = i % CLUSTERS;
    hoist_kmeans_result result;
    double inertia;
    assert_ok(hoist_kmeans(device, points, centroids, labels, options, &result));
    assert_ok(hoist_kmeans_assign(device, points, centroids, assigned, &inertia));
    assert_memory_equal(assigned, labels, sizeof labels);
    assert_near(result.inertia, POINTS, 0.01);
    assert_near(inertia, POINTS, 0.01);
    for (int i = 0; i < POINTS; i++) {
        assert_in_range(labels[i], 0, CLUSTERS - 1);
        assert_near(means[labels[i]][0], 100 * (i % CLUSTERS), 1e-3);
    }
}

static void kmeans_from_each_start_and_place(void **state) {
    (void)state;
    hoist_matrix points = clustered_points();
    hoist_matrix uploaded;
    assert_ok(hoist_matrix_create(device, HOIST_FLOAT, DIMENSION, POINTS, &uploaded));
    assert_ok(hoist_matrix_upload(device, uploaded, points.data, DIMENSION));
    check_kmeans(points, NULL);
    hoist_kmeans_options options = hoist_kmeans_defaults();
    for (; options.start <= HOIST_FROM_LABELS; options.start++) {
        options.memory_limit = 0;
        check_kmeans(uploaded, &options);
        options.memory_limit = sizeof(float) * DIMENSION * POINTS - 1;
        check_kmeans(points, &options);
    }
}

static void results_may_be_left_out(void **state) {
    (void)state;
    float mean[DIMENSION];
    hoist_matrix centroid = hoist_host_matrix(HOIST_FLOAT, mean, DIMENSION, 1, DIMENSION);
    assert_ok(hoist_kmeans(device, clustered_points(), centroid, NULL, NULL, NULL));
    assert_near(mean[0], 50 * (CLUSTERS - 1), 1e-3);
    assert_ok(hoist_kmeans_assign(device, clustered_points(), centroid, NULL, NULL));
    hoist_operator op = tridiagonal(device, DENSE);
    assert_ok(hoist_cg(device, op, column_of(op.dense, 0), zeros(device, SIZE), NULL, NULL));
    assert_ok(hoist_lsqr(device, op, column_of(op.dense, 0), zeros(device, SIZE), NULL, NULL));
    assert_ok(hoist_trace(device, op, identity, NULL, NULL, NULL));
    assert_ok(hoist_logdet(device, op, NULL, NULL));
}

static hoist_operator corner_of(hoist_operator op, int64_t rows, int64_t columns) {
    return hoist_dense_operator(block_of(op.dense, 0, 0, rows, columns));
}

static void empty_operators(void **state) {
    (void)state;
    hoist_operator op = tridiagonal(device, DENSE);
    hoist_vector none = zeros(device, 0);
    hoist_solve_result solved = {.iterations = -1, .residual = NAN};
    assert_ok(hoist_cg(device, corner_of(op, 0, 0), none, zeros(device, 0), NULL, &solved));
    assert_true(solved.stop == HOIST_STOP_SOLVED && solved.iterations == 0 && solved.residual == 0);

    double norm;
    hoist_vector column = column_of(tridiagonal(device, DENSE).dense, 0);
    assert_ok(hoist_lsqr(device, corner_of(op, SIZE, 0), column, none, NULL, &solved));
    assert_int_equal(solved.stop, HOIST_STOP_LEAST_SQUARES);
    assert_near(solved.residual, sqrt(17), 1e-14);
    assert_ok(hoist_lsqr(device, corner_of(op, 0, SIZE), none, column, NULL, &solved));
    assert_ok(hoist_nrm2(device, column, &norm));
    assert_true(solved.stop == HOIST_STOP_SOLVED && norm == 0);

    hoist_trace_result traced = {NAN, NAN, -1};
    assert_ok(hoist_logdet(device, corner_of(op, 0, 0), NULL, &traced));
    assert_true(traced.estimate == 0 && traced.standard_error == 0 && traced.degree == 0);
}

static void no_points_or_no_coordinates(void **state) {
    (void)state;
    float means[2][DIMENSION] = {{0}};
    hoist_matrix centroids = hoist_host_matrix(HOIST_FLOAT, means, DIMENSION, 2, DIMENSION);
    hoist_matrix points = clustered_points();
    points.columns = 0;
    double inertia = NAN;
    assert_ok(hoist_kmeans_assign(device, points, centroids, NULL, &inertia));
    assert_true(inertia == 0);
    assert_int_equal(hoist_kmeans(device, points, centroids, NULL, NULL, NULL),
                     HOIST_TOO_FEW_POINTS);

    int32_t labels[] = {-1, -1, -1};
    points.columns = COUNT_OF(labels);
    points.rows = centroids.rows = 0;
    assert_ok(hoist_kmeans_assign(device, points, centroids, labels, NULL));
    assert_true(labels[0] == 0 && labels[1] == 0 && labels[2] == 0);
    assert_int_equal(hoist_kmeans(device, points, centroids, NULL, NULL, NULL),
                     HOIST_TOO_FEW_POINTS);
}

static jmp_buf escape;
static int calls_until_failure;

static void jump_out(const hoist_error *error, void *data) {
    (void)data;
    longjmp(escape, (int)error->status);
}

static hoist_status failing_later(hoist_context *on, hoist_trans trans, hoist_matrix from,
                                  hoist_matrix to, void *data) {
    return by_sparse(on, trans, from, to, calls_until_failure-- ? data : NULL);
}

static void jump_out_of(hoist_context *on, method which) {
    hoist_operator op = tridiagonal(on, CALLBACK);
    op.multiply = failing_later;
    calls_until_failure = 1;
    hoist_set_error_handler(jump_out, NULL);
    if (!setjmp(escape))
        checked_run(on, which, op);
    hoist_set_error_handler(NULL, NULL);
    assert_int_equal(calls_until_failure, -1);
    assert_non_null(strstr(hoist_last_error()->message, "hoist_spmm: "));
}

/* LeakSanitizer sees whatever closing does not free. */
static void a_handler_may_jump_out_of_a_callback(void **state) {
    (void)state;
    hoist_device description;
    hoist_context *own;
    assert_ok(hoist_describe(device, &description));
    assert_ok(hoist_open(description.backend, 0, &own));
    for (method which = CG; which < METHODS; which++) {
        jump_out_of(own, which);
        assert_ok(checked_run(own, which, tridiagonal(own, SPARSE)));
    }
    jump_out_of(own, LOGDET);
    hoist_close(own);
}

/* ---- Refusals, which come before any back end ------------------------------------------------ */

/* NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): bad options are the subject. */

/* Outputs in the memory that every refusal checks, past the part that on_host has. */
#define LABELS ((void *)&out.elements[ELEMENTS])
#define RESULT ((void *)&out.elements[ELEMENTS + ORDER])
#define DENSE_A hoist_dense_operator(a)

static void refuse_clustering(const char *names, hoist_matrix points, hoist_matrix centroids) {
    REFUSES(names, kmeans, context, points, centroids, LABELS, NULL, RESULT);
    REFUSES(names, kmeans_assign, context, points, centroids, LABELS, &out.real);
}

static void refuse_solving(const char *names, hoist_operator op, hoist_vector right,
                           hoist_vector solution) {
    REFUSES(names, cg, context, op, right, solution, NULL, RESULT);
    REFUSES(names, lsqr, context, op, right, solution, NULL, RESULT);
}

static void null_pointers(void **state) {
    (void)state;
    REFUSES("context", kmeans, NULL, a, b, LABELS, NULL, RESULT);
    REFUSES("context", kmeans_assign, NULL, a, b, LABELS, &out.real);
    REFUSES("context", cg, NULL, DENSE_A, x, y, NULL, RESULT);
    REFUSES("context", lsqr, NULL, DENSE_A, x, y, NULL, RESULT);
    REFUSES("context", trace, NULL, DENSE_A, identity, NULL, NULL, RESULT);
    REFUSES("context", logdet, NULL, DENSE_A, NULL, RESULT);
    REFUSES("f", trace, context, DENSE_A, NULL, NULL, NULL, RESULT);
}

static void bad_points_and_centroids(void **state) {
    (void)state;
    const hoist_matrix unusable[] = {
        {0},
        freed,
        foreign,
        hoist_host_matrix(HOIST_DOUBLE, NULL, ORDER, ORDER, ORDER),
        hoist_host_matrix(HOIST_DOUBLE, contents, ORDER, ORDER, ORDER - 1),
        hoist_host_matrix(HOIST_DOUBLE, contents, ORDER, -1, ORDER),
    };
    for (size_t i = 0; i < COUNT_OF(unusable); i++) {
        refuse_clustering("points", unusable[i], b);
        refuse_clustering("centroids", a, unusable[i]);
    }
    refuse_clustering("points|centroids", za, zb);
    refuse_clustering("points|centroids", a, singles);
    refuse_clustering("points|centroids", a, block_of(b, 0, 0, ORDER - 1, 2));
    refuse_clustering("centroids", a, block_of(b, 0, 0, ORDER, 0));
    REFUSES("centroids", kmeans, context, a, block_of(a, 0, 1, ORDER, 2), LABELS, NULL, RESULT);
    REFUSES("centroids", kmeans, context, on_host, on_host, LABELS, NULL, RESULT);
    REFUSES("labels|centroids", kmeans, context, a, on_host, on_host.data, NULL, RESULT);
    REFUSES("labels", kmeans_assign, context, on_host, b, on_host.data, &out.real);
}

static void bad_first_labels(void **state) {
    (void)state;
    hoist_kmeans_options options = hoist_kmeans_defaults();
    options.start = HOIST_FROM_LABELS;
    hoist_matrix two = block_of(b, 0, 0, ORDER, 2);
    REFUSES("labels", kmeans, context, a, two, NULL, &options, RESULT);
    const int32_t out_of_range[] = {-1, 2, INT32_MAX, INT32_MIN};
    for (size_t i = 0; i < COUNT_OF(out_of_range); i++) {
        const int32_t given[ORDER] = {1, 0, 1, out_of_range[i]};
        int32_t labels[ORDER];
        memcpy(labels, given, sizeof labels);
        REFUSES("labels", kmeans, context, a, two, labels, &options, RESULT);
        assert_memory_equal(labels, given, sizeof labels);
    }
}

static void bad_operators(void **state) {
    (void)state;
    hoist_sparse *foreign_sparse;
    hoist_sparse *complex_sparse;
    hoist_sparse_arrays complex_diagonal = diagonal;
    complex_diagonal.type = HOIST_COMPLEX_DOUBLE;
    assert_ok(hoist_sparse_create(other_context, &diagonal, &foreign_sparse));
    assert_ok(hoist_sparse_create(context, &complex_diagonal, &complex_sparse));
    const hoist_operator unusable[] = {
        {.multiply = NULL},
        hoist_dense_operator(freed),
        hoist_dense_operator(foreign),
        hoist_dense_operator(on_host),
        hoist_dense_operator(za),
        hoist_sparse_operator(NULL),
        hoist_sparse_operator(foreign_sparse),
        hoist_sparse_operator(complex_sparse),
        hoist_callback_operator(HOIST_DOUBLE, ORDER, ORDER, NULL, NULL),
        hoist_callback_operator(HOIST_DOUBLE, -1, -1, by_sparse, sparse),
        hoist_callback_operator(HOIST_COMPLEX_DOUBLE, ORDER, ORDER, by_sparse, sparse),
        hoist_callback_operator(HOIST_INT64, ORDER, ORDER, by_sparse, sparse),
        hoist_callback_operator(0, ORDER, ORDER, by_sparse, sparse),
    };
    for (size_t i = 0; i < COUNT_OF(unusable); i++) {
        refuse_solving("a", unusable[i], x, y);
        REFUSES("a", trace, context, unusable[i], identity, NULL, NULL, RESULT);
        REFUSES("a", logdet, context, unusable[i], NULL, RESULT);
    }
    hoist_operator oblong = corner_of(DENSE_A, ORDER - 1, ORDER);
    REFUSES("a", cg, context, oblong, short_vector, y, NULL, RESULT);
    REFUSES("a", trace, context, oblong, identity, NULL, NULL, RESULT);
    REFUSES("a", logdet, context, oblong, NULL, RESULT);
    REFUSES("a", logdet, context, hoist_dense_operator(block_of(a, 0, 1, 3, 3)), NULL, RESULT);
}

static void bad_vectors(void **state) {
    (void)state;
    const hoist_vector unusable[] = {
        {0}, freed_vector, column_of(foreign, 0), short_vector, single_vector, zx, pivots,
    };
    hoist_cg_options options = hoist_cg_defaults();
    options.jacobi = true;
    for (size_t i = 0; i < COUNT_OF(unusable); i++) {
        refuse_solving("b", DENSE_A, unusable[i], y);
        refuse_solving("x", hoist_sparse_operator(sparse), x, unusable[i]);
        options.diagonal = &unusable[i];
        REFUSES("diagonal", cg, context, DENSE_A, x, y, &options, RESULT);
    }
    refuse_solving("x", DENSE_A, x, x);
    refuse_solving("x", DENSE_A, x, slice_of(x, ORDER - 1, ORDER, -1));
    refuse_solving("x", DENSE_A, x, column_of(a, 2));
    options.diagonal = &y;
    REFUSES("x|diagonal", cg, context, DENSE_A, x, y, &options, RESULT);
    options.diagonal = NULL;
    REFUSES("diagonal", cg, context,
            hoist_callback_operator(HOIST_DOUBLE, ORDER, ORDER, by_sparse, sparse), x, y, &options,
            RESULT);
}

/* The defaults of `kind`, but for one field. The arguments before the options follow. */
#define REFUSES_OPTION(kind, field, value, function, ...)                  \
    {                                                                      \
        hoist_##kind##_options options = hoist_##kind##_defaults();        \
        options.field = value;                                             \
        REFUSES(#field, function, context, __VA_ARGS__, &options, RESULT); \
    }

static void bad_options(void **state) {
    (void)state;
    const double bad_reals[] = {-1e-9, NAN};
    for (size_t i = 0; i < COUNT_OF(bad_reals); i++) {
        REFUSES_OPTION(kmeans, tolerance, bad_reals[i], kmeans, a, b, LABELS);
        REFUSES_OPTION(cg, tolerance, bad_reals[i], cg, DENSE_A, x, y);
        REFUSES_OPTION(cg, absolute_tolerance, bad_reals[i], cg, DENSE_A, x, y);
        REFUSES_OPTION(lsqr, damping, bad_reals[i], lsqr, DENSE_A, x, y);
        REFUSES_OPTION(lsqr, a_tolerance, bad_reals[i], lsqr, DENSE_A, x, y);
        REFUSES_OPTION(lsqr, b_tolerance, bad_reals[i], lsqr, DENSE_A, x, y);
        REFUSES_OPTION(lsqr, condition_limit, bad_reals[i], lsqr, DENSE_A, x, y);
    }
    REFUSES_OPTION(kmeans, start, 0, kmeans, a, b, LABELS);
    REFUSES_OPTION(kmeans, start, HOIST_FROM_LABELS + 1, kmeans, a, b, LABELS);
    REFUSES_OPTION(kmeans, max_iterations, -1, kmeans, a, b, LABELS);
    REFUSES_OPTION(cg, max_iterations, -1, cg, DENSE_A, x, y);
    REFUSES_OPTION(lsqr, max_iterations, -1, lsqr, DENSE_A, x, y);
    for (int64_t count = -1; count <= 1; count += 2) {
        REFUSES_OPTION(trace, probes, count, trace, DENSE_A, identity, NULL);
        REFUSES_OPTION(trace, degree, count, logdet, DENSE_A);
    }
    REFUSES_OPTION(trace, probes, 0, logdet, DENSE_A);
}

static void each_stop_has_its_own_name(void **state) {
    (void)state;
    for (hoist_stop stop = 0; stop <= HOIST_STOP_STAGNATED; stop++)
        for (hoist_stop earlier = 0; earlier < stop; earlier++)
            assert_string_not_equal(hoist_stop_name(stop), hoist_stop_name(earlier));
    assert_non_null(hoist_stop_name(HOIST_STOP_STAGNATED + 1));
}

/* NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange) */

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_method_with_each_operator),
        cmocka_unit_test(kmeans_from_each_start_and_place),
        cmocka_unit_test(results_may_be_left_out),
        cmocka_unit_test(empty_operators),
        cmocka_unit_test(no_points_or_no_coordinates),
        cmocka_unit_test(a_handler_may_jump_out_of_a_callback),
        cmocka_unit_test(null_pointers),
        cmocka_unit_test(bad_points_and_centroids),
        cmocka_unit_test(bad_first_labels),
        cmocka_unit_test(bad_operators),
        cmocka_unit_test(bad_vectors),
        cmocka_unit_test(bad_options),
        cmocka_unit_test(each_stop_has_its_own_name),
    };
    device = open_or_skip(argc, argv);
    int failures = cmocka_run_group_tests(tests, make_arrays, close_contexts);
    hoist_close(device);
    return failures;
}
