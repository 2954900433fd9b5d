/* LU, Cholesky and QR, and solves with their factors. */
#include "api/scaling.h"
#include "api/solvers.h"
#include "offload/lapack/drivers.h"

struct job {
    struct device_matrix a, numbers, b;
    char uplo, trans, side;
};

/* In both factorisations, only the upper factor scales with the matrix. */
static int64_t factor_in_place(struct trip *trip, struct lapack_call call, struct device_matrix a) {
    double scale = scale_if_extreme(trip, "a", a);
    if (scale != 1)
        copy_matrix(trip, 'N', 1 / scale, a, a);
    int64_t info = run_solver(trip, call, a);
    if (scale != 1 || trip->is_rehearsal) {
        int64_t order = smaller(a.rows, a.columns);
        struct device_matrix beside =
            block_of(a, range_between(0, order), range_between(order, a.columns));
        scale_triangle(trip, 'U', scale, corner_of(a, order, order));
        copy_matrix(trip, 'N', scale, beside, beside);
        finish_work(trip);
    }
    return info;
}

static void lu(struct trip *trip) {
    const struct job *job = trip->job;
    int64_t info = factor_in_place(
        trip, (struct lapack_call){FAMILY_GETRF, .pivots = job->numbers.data}, job->a);
    if (trip_is_live(trip) && info > 0)
        trip->status = FAIL_WITH_CODE(HOIST_SINGULAR, (int)info,
                                      "'a' is singular: its pivot number %ld is 0", info);
}

hoist_status hoist_lu(hoist_context *context, hoist_matrix a, hoist_vector pivots) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument matrix = take_matrix(&request, "a", &a);
    struct job job = {matrix.matrix,
                      .numbers = take_numbers(&request, "pivots", &pivots, HOIST_INT64, &matrix)};
    return solve_with(&request, lu, &job, job.a);
}

static struct device_matrix take_right_sides(struct request *request, const hoist_matrix *b,
                                             const struct matrix_argument *factors,
                                             const char *by) {
    struct matrix_argument sides = take_matrix(request, "b", b);
    require_square(request, factors);
    require_shape(request, &sides, 'N', factors->matrix.rows, sides.matrix.columns, by);
    require_apart(request, matrix_footprint(&sides), matrix_footprint(factors));
    return sides.matrix;
}

static void lu_solve(struct trip *trip) {
    const struct job *job = trip->job;
    run_solver(trip,
               (struct lapack_call){FAMILY_GETRS, .trans = job->trans, .nrhs = job->b.columns,
                                    .pivots = job->numbers.data, .b = job->b.data,
                                    .ldb = job->b.ld},
               job->a);
}

hoist_status hoist_lu_solve(hoist_context *context, hoist_trans trans, hoist_matrix lu,
                            hoist_vector pivots, hoist_matrix b) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument factors = take_matrix(&request, "lu", &lu);
    struct job job = {factors.matrix, .trans = take_trans(&request, "trans", trans)};
    job.b = take_right_sides(&request, &b, &factors, "'lu'");
    job.numbers = take_numbers(&request, "pivots", &pivots, HOIST_INT64, &factors);
    return solve_with(&request, lu_solve, &job, job.b);
}

static void cholesky(struct trip *trip) {
    const struct job *job = trip->job;
    int64_t info = run_solver(trip, (struct lapack_call){FAMILY_POTRF, .uplo = job->uplo}, job->a);
    if (trip_is_live(trip) && info > 0)
        trip->status = FAIL_WITH_CODE(
            HOIST_NOT_DEFINITE, (int)info,
            "'a' is not positive definite: its leading minor of order %ld is not positive", info);
}

hoist_status hoist_cholesky(hoist_context *context, hoist_uplo uplo, hoist_matrix a) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument matrix = take_matrix(&request, "a", &a);
    struct job job = {matrix.matrix, .uplo = take_uplo(&request, uplo)};
    require_square(&request, &matrix);
    return solve_with(&request, cholesky, &job, job.a);
}

static void cholesky_solve(struct trip *trip) {
    const struct job *job = trip->job;
    for (const char *trans = job->uplo == 'L' ? "NC" : "CN"; *trans; trans++)
        solve_triangle(trip, 'L', *trans, (struct triangle){job->a, job->uplo, 'N'}, job->b);
}

hoist_status hoist_cholesky_solve(hoist_context *context, hoist_uplo uplo, hoist_matrix factor,
                                  hoist_matrix b) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument triangle = take_matrix(&request, "factor", &factor);
    struct job job = {triangle.matrix, .uplo = take_uplo(&request, uplo)};
    job.b = take_right_sides(&request, &b, &triangle, "'factor'");
    travel(&request, cholesky_solve, &job, 0);
    return request_end(&request);
}

static void qr(struct trip *trip) {
    const struct job *job = trip->job;
    factor_in_place(trip, (struct lapack_call){FAMILY_GEQRF, .tau = job->numbers.data}, job->a);
}

hoist_status hoist_qr(hoist_context *context, hoist_matrix a, hoist_vector tau) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument matrix = take_matrix(&request, "a", &a);
    struct job job = {matrix.matrix,
                      .numbers = take_numbers(&request, "tau", &tau, a.type, &matrix)};
    return solve_with(&request, qr, &job, job.a);
}

/* The reflectors, and the matrix that they are applied to. */
static struct job take_reflectors(struct request *request, const hoist_matrix *qr,
                                  const hoist_vector *tau, const struct matrix_argument *output) {
    struct matrix_argument factors = take_matrix(request, "qr", qr);
    struct job job = {.numbers = take_numbers(request, "tau", tau, qr->type, &factors),
                      .b = output->matrix};
    job.a = factors.matrix;
    job.a.columns = job.numbers.rows;
    require_apart(request, matrix_footprint(output), matrix_footprint(&factors));
    require_apart(request, matrix_footprint(output), numbers_footprint("tau", job.numbers));
    return job;
}

static void qr_multiply(struct trip *trip) {
    const struct job *job = trip->job;
    if (!is_empty(job->a))
        multiply_q(trip, job->side, job->trans, (struct qr){job->a, job->numbers}, job->b);
}

hoist_status hoist_qr_multiply(hoist_context *context, hoist_side side, hoist_trans trans,
                               hoist_matrix qr, hoist_vector tau, hoist_matrix c) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument output = take_matrix(&request, "c", &c);
    struct job job = take_reflectors(&request, &qr, &tau, &output);
    job.side = take_side(&request, side);
    job.trans = take_trans(&request, "trans", trans);
    REQUIRE(&request, job.trans == 'N' || job.trans == adjoint_flag(request.type),
            "with complex operands, 'trans' cannot be HOIST_TRANS");
    require_shape(&request, &output, 'N', job.side == 'L' ? job.a.rows : job.b.rows,
                  job.side == 'L' ? job.b.columns : job.a.rows, "'qr'");
    return solve_with(&request, qr_multiply, &job, job.b);
}

static void qr_form_q(struct trip *trip) {
    const struct job *job = trip->job;
    if (is_empty(job->a)) {
        copy_matrix(trip, 'N', 1, new_identity(trip, job->b.rows, job->b.columns), job->b);
        return;
    }
    copy_matrix(trip, 'N', 1, job->a, corner_of(job->b, job->a.rows, job->a.columns));
    /* cuSOLVER is not promised to ignore what the other columns hold. */
    struct device_matrix others = columns_of(job->b, range_between(job->a.columns, job->b.columns));
    size_t used = trip->used;
    if (!is_empty(others))
        copy_matrix(trip, 'N', 1, new_matrix(trip, others.rows, others.columns), others);
    trip->used = used;
    run_solver(trip,
               (struct lapack_call){FAMILY_ORGQR, .k = job->a.columns, .tau = job->numbers.data},
               job->b);
}

hoist_status hoist_qr_form_q(hoist_context *context, hoist_matrix qr, hoist_vector tau,
                             hoist_matrix q) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument output = take_matrix(&request, "q", &q);
    struct job job = take_reflectors(&request, &qr, &tau, &output);
    REQUIRE(&request,
            job.b.rows == job.a.rows && job.b.columns >= job.a.columns &&
                job.b.columns <= job.a.rows,
            "'q' is %ld x %ld, but must have %ld rows and %ld to %ld columns to match 'qr'",
            job.b.rows, job.b.columns, job.a.rows, job.a.columns, job.a.rows);
    return solve_with(&request, qr_form_q, &job, job.b);
}
