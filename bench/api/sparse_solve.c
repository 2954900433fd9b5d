/* The sparse direct solve, on a matrix and a right side that are already on the device. */
#include <math.h>

#include "commands.h"
#include "poisson.h"
#include "support.h"

enum { WARM_UP_SIDE = 4 };

struct solve {
    hoist_context *context;
    hoist_sparse_method method;
    int side;
    double seconds, residual;
};

/* |a x - b| / |b| for a b of ones, found without Hoist. */
static double relative_residual(const hoist_sparse_arrays *a, const double *x) {
    const int32_t *starts = a->starts;
    const int32_t *columns = a->column_indices;
    const double *values = a->values;
    double squares = 0;
    for (int64_t row = 0; row < a->rows; row++) {
        double residual = -1;
        for (int32_t entry = starts[row]; entry < starts[row + 1]; entry++)
            residual += values[entry] * x[columns[entry]];
        squares += residual * residual;
    }
    return sqrt(squares / (double)a->rows);
}

/* What is made on the device goes when the context closes. */
static void solve_poisson(struct solve *solve) {
    hoist_context *context = solve->context;
    hoist_sparse_arrays arrays = poisson_make(HOIST_DOUBLE, solve->side);
    double *host = allocate(arrays.rows * sizeof *host);
    for (int64_t row = 0; row < arrays.rows; row++)
        host[row] = 1;
    hoist_sparse *a = NULL;
    hoist_vector b;
    hoist_vector x;
    must(hoist_sparse_create(context, &arrays, &a));
    must(hoist_vector_create(context, HOIST_DOUBLE, arrays.rows, &b));
    must(hoist_vector_create(context, HOIST_DOUBLE, arrays.rows, &x));
    must(hoist_vector_upload(context, b, host));

    double start = now();
    must(hoist_sparse_solve(context, solve->method, a, b, x));
    solve->seconds = now() - start;

    must(hoist_vector_download(context, x, host));
    solve->residual = relative_residual(&arrays, host);
    free(host);
    poisson_free(&arrays);
}

static void warm_up_and_solve(void *data) {
    struct solve warm_up = *(struct solve *)data;
    warm_up.side = WARM_UP_SIDE;
    solve_poisson(&warm_up);
    solve_poisson(data);
}

static void report(hoist_context *context, const char *name, hoist_sparse_method method, int side) {
    struct solve solve = {context, method, side, NAN, NAN};
    attempt(name, warm_up_and_solve, &solve);
    printf("%s %.4e %.2e\n", name, solve.seconds, solve.residual);
}

void time_sparse_solve(const char *backend, int side, bool with_qr) {
    hoist_context *context = open_backend(backend);
    report(context, "cholesky", HOIST_SPARSE_CHOLESKY, side);
    if (with_qr)
        report(context, "qr", HOIST_SPARSE_QR, side);
    hoist_close(context);
}
