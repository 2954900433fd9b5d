/* Solves a sparse least-squares problem of any shape. */
#include "program/linear_system.h"
#include "program/run.h"

int main(int argc, char **argv) {
    const char *backend = NULL;
    struct system_files files = {0};
    hoist_lsqr_options options = hoist_lsqr_defaults();
    const struct argument arguments[] = {
        SYSTEM_ARGUMENTS(files),
        {"--damping D", "add D^2 |x|^2 to what is minimized", .number = &options.damping},
        {"--tolerance T", "the relative error in a and in b", .number = &options.a_tolerance},
        {"--max-iterations N", "give up after so many", .count = &options.max_iterations},
        BACKEND_ARGUMENT(backend),
        {0}};
    parse_command_line(argc, argv, "Minimizes |b - a x|^2 by LSQR.", arguments);
    options.b_tolerance = options.a_tolerance;

    hoist_context *context = open_device(backend);
    struct sparse_matrix a = load_matrix(context, files.matrix, ANY_SHAPE);
    hoist_vector b = load_right_side(context, files.b, files.b_layout, a.rows);
    hoist_vector x;
    HOIST_CHECK(hoist_vector_create(context, HOIST_DOUBLE, a.columns, &x));

    hoist_solve_result result;
    hoist_status status = hoist_lsqr(context, a.as_operator, b, x, &options, &result);
    require_result(status, files.matrix);

    report_solution(context, result, x, files.solution);
    printf("normal residual: %.6g\n", result.normal_residual);
    return finish(context, status, files.matrix);
}
