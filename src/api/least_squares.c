/* Least squares with a matrix of full rank. */
#include <math.h>

#include "api/scaling.h"
#include "api/solvers.h"
#include "api/steps.h"
#include "offload/lapack/drivers.h"

struct job {
    struct device_matrix a, b, x;
};

static double length_of(struct trip *trip, struct device_matrix column) {
    return compute_vector(trip, (struct vector_call){VECTOR_NRM2, column.type, .n = column.rows,
                                                     .x = {column.data, 1}})
        .number.real;
}

/* How long the terms are by which the columns before it make up a column of R. */
static double length_of_terms(struct trip *trip, struct device_matrix r, int64_t column,
                              struct device_matrix room) {
    struct device_matrix weights = corner_of(room, column, 1);
    copy_matrix(trip, 'N', 1, block_of(r, range_between(0, column), (struct range){column, 1}),
                weights);
    solve_triangle(trip, 'L', 'N', (struct triangle){corner_of(r, column, column), 'U', 'N'},
                   weights);
    download(trip, weights, array_like(weights, trip->more_numbers));
    double length = 0;
    for (int64_t i = 0; i < column; i++)
        length = hypot(length, magnitude_at(r.type, trip->more_numbers, i) *
                                   magnitude_at(r.type, trip->numbers, i));
    return length;
}

/* A column depends on those before it if only rounding is left of it, or of the terms that cancel
 * to make it. `longest` is at least the length of any column. */
static void check_rank(struct trip *trip, struct device_matrix r, int64_t rows, double longest) {
    double rounding = unit_roundoff(r.type);
    double noise = 4 * sqrt((double)rows + 16) * rounding;
    struct device_matrix room = new_matrix(trip, r.rows, 1);
    fetch_diagonal(trip, r, trip->numbers);
    for (int64_t i = 0; i < r.columns && trip_is_live(trip); i++) {
        double pivot = magnitude_at(r.type, trip->numbers, i);
        if (pivot > noise * longest)
            continue;
        bool depends = pivot <= noise * length_of(trip, block_of(r, range_between(0, i + 1),
                                                                 (struct range){i, 1})) ||
                       (i > 0 && pivot <= 8 * rounding * length_of_terms(trip, r, i, room));
        if (depends && trip_is_live(trip))
            trip->status = FAIL_WITH_CODE(HOIST_SINGULAR, (int)i + 1,
                                          "'a' lacks full rank: no more than %ld of its first %ld "
                                          "columns, or rows if it is wide, are independent",
                                          i, i + 1);
    }
}

static void drive(struct trip *trip) {
    const struct job *job = trip->job;
    bool is_wide = job->a.rows < job->a.columns;
    int64_t most = larger(job->a.rows, job->a.columns);
    double scale = scale_of(trip, "a", job->a);
    double b_scale = is_empty(job->b) ? 1 : scale_if_extreme(trip, "b", job->b);
    struct device_matrix a = new_matrix(trip, most, smaller(job->a.rows, job->a.columns));
    struct device_matrix b = new_matrix(trip, most, job->b.columns);
    copy_matrix(trip, is_wide ? 'C' : 'N', 1 / scale, job->a, a);
    copy_matrix(trip, 'N', 1 / b_scale, job->b, corner_of(b, job->b.rows, b.columns));
    /* Now the magnitudes add up to less than four times their number. */
    double longest = 4 * (double)a.rows * (double)a.columns;
    if (!is_double(a.type))
        longest = length_of(trip, (struct device_matrix){a.type, a.data, 1, a.ld * a.columns, 1});
    struct qr qr = factor_qr(trip, a);
    check_rank(trip, r_of(qr).matrix, a.rows, longest);
    if (is_empty(b))
        return;
    solve_with_qr(trip, qr, is_wide, b);
    /* The quotient of the scales may be out of range where x is not, but its root is in range. */
    int exponent = ilogb(b_scale) - ilogb(scale);
    int first = b_scale == 1 ? 0 : exponent / 2;
    struct device_matrix x = corner_of(b, job->x.rows, b.columns);
    if (first != 0)
        copy_matrix(trip, 'N', ldexp(1, first), x, x);
    copy_matrix(trip, 'N', ldexp(1, exponent - first), x, job->x);
}

hoist_status hoist_least_squares(hoist_context *context, hoist_matrix a, hoist_matrix b,
                                 hoist_matrix x) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument matrix = take_matrix(&request, "a", &a);
    struct matrix_argument sides = take_matrix(&request, "b", &b);
    struct matrix_argument solution = take_matrix(&request, "x", &x);
    struct job job = {matrix.matrix, sides.matrix, solution.matrix};
    require_shape(&request, &sides, 'N', job.a.rows, job.b.columns, "'a'");
    require_shape(&request, &solution, 'N', job.a.columns, job.b.columns, "'a' and 'b'");
    require_apart(&request, matrix_footprint(&solution), matrix_footprint(&matrix));
    require_apart(&request, matrix_footprint(&solution), matrix_footprint(&sides));
    if (is_empty(job.a))
        scale_matrix(&request, (struct scalar){0}, job.x);
    return solve_with(&request, drive, &job, job.a);
}
