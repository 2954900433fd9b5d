/* The iterative methods on the fake CUDA: every device call fails in turn, and memory runs short.
 */
#include <stdlib.h>

#include "api/testing.h"
#include "backend/fake_cuda.h"

enum { COUNT = 200000, DIMENSION = 4, CLUSTERS = 3, ORDER = 6 };
enum method { SEEDED, FROM_CENTROIDS, FROM_LABELS, STREAMED, CG, LSQR, LOGDET, METHODS };

static float points[COUNT][DIMENSION];
static hoist_context *context;
static hoist_sparse *matrix;
static hoist_vector b, x;

static hoist_status cluster(enum method method, int64_t count, double *inertia) {
    static int32_t labels[COUNT];
    float centroids[CLUSTERS][DIMENSION] = {{0}, {10}, {-1e3F}};
    for (int i = 0; i < count; i++)
        labels[i] = i % CLUSTERS;
    hoist_kmeans_options options = hoist_kmeans_defaults();
    options.start += method % STREAMED;
    options.memory_limit = method == STREAMED ? sizeof *points * (size_t)count - 1 : 0;
    hoist_kmeans_result result;
    HOIST_TRY(
        hoist_kmeans(context, hoist_host_matrix(HOIST_FLOAT, points, DIMENSION, count, DIMENSION),
                     hoist_host_matrix(HOIST_FLOAT, centroids, DIMENSION, CLUSTERS, DIMENSION),
                     labels, &options, &result));
    *inertia = result.inertia;
    return HOIST_OK;
}

static hoist_status run(enum method method, double *outcome) {
    hoist_operator a = hoist_sparse_operator(matrix);
    hoist_cg_options jacobi = hoist_cg_defaults();
    jacobi.jacobi = true;
    hoist_trace_result traced;
    if (method < CG)
        return cluster(method, 60, outcome);
    if (method == LOGDET) {
        HOIST_TRY(hoist_logdet(context, a, &(hoist_trace_options){2, ORDER, 0}, &traced));
        *outcome = traced.estimate;
        return HOIST_OK;
    }
    HOIST_TRY(hoist_copy(context, b, x));
    HOIST_TRY(method == CG ? hoist_cg(context, a, b, x, &jacobi, NULL)
                           : hoist_lsqr(context, a, b, x, NULL, NULL));
    return hoist_nrm2(context, x, outcome);
}

static int open_context(void **state) {
    (void)state;
    static const int32_t places[ORDER] = {0, 1, 2, 3, 4, 5};
    static const double values[ORDER] = {2, 2, 2, 3, 3, 3};
    hoist_sparse_arrays arrays = {HOIST_TRIPLETS, HOIST_DOUBLE, HOIST_INT32, ORDER,  ORDER,
                                  ORDER,          NULL,         places,      places, values};
    return hoist_open(HOIST_CUDA, 0, &context) || hoist_sparse_create(context, &arrays, &matrix) ||
           hoist_vector_create(context, HOIST_DOUBLE, ORDER, &b) ||
           hoist_vector_create(context, HOIST_DOUBLE, ORDER, &x) ||
           hoist_vector_upload(context, b, values);
}

static int close_context(void **state) {
    (void)state;
    hoist_close(context);
    return fake_cuda_bytes_allocated() != 0;
}

static void each_call_fails_in_turn(void **state) {
    (void)state;
    for (enum method method = 0; method < METHODS; method++) {
        double expected = 0;
        double found = 0;
        long nth = 1;
        assert_ok(run(method, &expected));
        for (;; nth++) {
            fake_cuda_fail_at(nth, false);
            hoist_status status = run(method, &found);
            if (!fake_cuda_has_failed())
                break;
            assert_true(status == HOIST_CUDA_ERROR || status == HOIST_CUBLAS_ERROR);
            assert_int_equal(fake_cuda_context_depth(), 0);
        }
        fake_cuda_fail_at(0, false);
        assert_true(nth > 20 && found == expected);
    }
}

static void points_stream_through_what_is_free(void **state) {
    (void)state;
    hoist_vector hog;
    double inertia = 0;
    assert_ok(hoist_vector_create(context, HOIST_FLOAT, 61 * MIB / sizeof(float), &hog));
    assert_ok(cluster(SEEDED, COUNT, &inertia));
    assert_true(inertia > 0.2499 * COUNT && inertia < 0.2501 * COUNT);
}

int main(void) {
    for (int i = 0; i < COUNT; i++) {
        points[i][0] = (float)(10 * (i % CLUSTERS));
        points[i][1] = (float)(i % 2);
    }
    setenv("FAKE_CUDA_MEMORY", "67108864", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_call_fails_in_turn, open_context, close_context),
        cmocka_unit_test_setup_teardown(points_stream_through_what_is_free, open_context,
                                        close_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
