/* The symmetric eigenproblem and the SVD. Both work on a scaled copy. */
#include "api/scaling.h"
#include "api/solvers.h"
#include "offload/lapack/drivers.h"

/* Vectors that are not wanted are empty. */
struct job {
    struct device_matrix a, values, u, vh;
    char uplo;
};

static hoist_type real_type_of(const struct request *request) {
    return is_double(request->type) ? HOIST_DOUBLE : HOIST_FLOAT;
}

/* The matrix in the lower triangle, and zeros in all that is unused. */
static struct device_matrix new_lower_copy(struct trip *trip, struct device_matrix given,
                                           char uplo) {
    int64_t n = given.rows;
    struct device_matrix a = new_matrix(trip, n, n);
    copy_matrix(trip, uplo == 'L' ? 'N' : 'C', 1, given, a);
    scale_triangle(trip, 'U', 0, block_of(a, range_between(0, n - 1), range_between(1, n)));
    if (!is_complex(a.type))
        return a;
    /* As real numbers, since a complex product would spread a NaN to the other part. */
    enum element_type real = real_type(a.type);
    struct device_matrix real_parts = {real, a.data, 2 * (a.ld + 1), 1, n};
    struct device_matrix imaginary_parts = real_parts;
    imaginary_parts.data += element_size(real);
    copy_matrix(trip, 'N', 1, (struct device_matrix){real, given.data, 2 * (given.ld + 1), 1, n},
                real_parts);
    copy_matrix(trip, 'N', 1, new_typed(trip, real, 1, n), imaginary_parts);
    return a;
}

static void eigen(struct trip *trip) {
    const struct job *job = trip->job;
    struct device_matrix a = new_lower_copy(trip, job->a, job->uplo);
    double scale =
        scale_of(trip, "a", (struct device_matrix){a.type, a.data, a.ld, a.ld, a.columns});
    copy_matrix(trip, 'N', 1 / scale, a, a);
    struct device_matrix values = decompose_symmetric(trip, is_empty(job->u) ? 'N' : 'V', 'L', a);
    copy_matrix(trip, 'N', scale, values, job->values);
    copy_matrix(trip, 'N', 1, a, job->u);
}

hoist_status hoist_symmetric_eigen(hoist_context *context, hoist_uplo uplo, hoist_matrix a,
                                   hoist_vector values, const hoist_matrix *vectors) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument matrix = take_matrix(&request, "a", &a);
    struct job job = {matrix.matrix, .uplo = take_uplo(&request, uplo)};
    require_square(&request, &matrix);
    job.values = take_numbers(&request, "values", &values, real_type_of(&request), &matrix);
    if (vectors) {
        struct matrix_argument output = take_matrix(&request, "vectors", vectors);
        job.u = output.matrix;
        require_shape(&request, &output, 'N', job.a.rows, job.a.rows, "'a'");
        require_apart(&request, matrix_footprint(&output), numbers_footprint("values", job.values));
        if (job.u.data != job.a.data)
            require_apart(&request, matrix_footprint(&output), matrix_footprint(&matrix));
    }
    return solve_with(&request, eigen, &job, job.a);
}

static void svd(struct trip *trip) {
    const struct job *job = trip->job;
    double scale = scale_of(trip, "a", job->a);
    struct device_matrix a = new_matrix(trip, job->a.rows, job->a.columns);
    copy_matrix(trip, 'N', 1 / scale, job->a, a);
    struct svd factors = decompose_singular(trip, a, !is_empty(job->u) || !is_empty(job->vh));
    struct singular_vectors found = vectors_of(trip, &factors, job->u.columns, job->vh.rows);
    copy_matrix(trip, 'N', scale, factors.values, job->values);
    copy_matrix(trip, 'N', 1, found.u, job->u);
    copy_matrix(trip, 'N', 1, found.vh, job->vh);
}

/* Any basis will do for a matrix with no elements. */
static void svd_of_nothing(struct trip *trip) {
    const struct job *job = trip->job;
    struct device_matrix square = is_empty(job->u) ? job->vh : job->u;
    if (!is_empty(square))
        copy_matrix(trip, 'N', 1, new_identity(trip, square.rows, square.rows), square);
}

/* `trans` is N for vectors that are columns. */
static struct matrix_argument take_vectors(struct request *request, const char *name,
                                           const hoist_matrix *vectors, char trans,
                                           const struct matrix_argument *a, const struct job *job) {
    if (!vectors)
        return (struct matrix_argument){.name = name};
    struct matrix_argument output = take_matrix(request, name, vectors);
    int64_t length = rows_as(trans, a->matrix);
    bool is_full = columns_as(trans, output.matrix) == length;
    require_shape(request, &output, trans, length, is_full ? length : job->values.rows, "'a'");
    require_apart(request, matrix_footprint(&output), matrix_footprint(a));
    require_apart(request, matrix_footprint(&output), numbers_footprint("values", job->values));
    return output;
}

hoist_status hoist_svd(hoist_context *context, hoist_matrix a, hoist_vector values,
                       const hoist_matrix *u, const hoist_matrix *vh) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument matrix = take_matrix(&request, "a", &a);
    struct job job = {matrix.matrix, .values = take_numbers(&request, "values", &values,
                                                            real_type_of(&request), &matrix)};
    struct matrix_argument left = take_vectors(&request, "u", u, 'N', &matrix, &job);
    struct matrix_argument right = take_vectors(&request, "vh", vh, 'T', &matrix, &job);
    require_apart(&request, matrix_footprint(&right), matrix_footprint(&left));
    job.u = left.matrix;
    job.vh = right.matrix;
    if (is_empty(job.a))
        travel(&request, svd_of_nothing, &job, 0);
    return solve_with(&request, svd, &job, job.a);
}
