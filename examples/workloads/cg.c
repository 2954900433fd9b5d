/* Solves a sparse, symmetric positive definite system. */
#include "program/linear_system.h"
#include "program/run.h"

int main(int argc, char **argv) {
    const char *backend = NULL;
    struct system_files files = {0};
    hoist_cg_options options = hoist_cg_defaults();
    const struct argument arguments[] = {
        SYSTEM_ARGUMENTS(files),
        {"--jacobi", "precondition with the diagonal", .flag = &options.jacobi},
        {"--tolerance T", "for |b - a x| / |b|", .number = &options.tolerance},
        {"--max-iterations N", "give up after so many", .count = &options.max_iterations},
        BACKEND_ARGUMENT(backend),
        {0}};
    parse_command_line(argc, argv, "Solves a x = b by conjugate gradients.", arguments);

    hoist_context *context = open_device(backend);
    struct sparse_matrix a = load_matrix(context, files.matrix, SYMMETRIC);
    hoist_vector b = load_right_side(context, files.b, files.b_layout, a.rows);
    hoist_vector x; /* its zeros are the first guess */
    HOIST_CHECK(hoist_vector_create(context, HOIST_DOUBLE, a.columns, &x));

    hoist_solve_result result;
    hoist_status status = hoist_cg(context, a.as_operator, b, x, &options, &result);
    require_result(status, files.matrix);

    report_solution(context, result, x, files.solution);
    return finish(context, status, files.matrix);
}
