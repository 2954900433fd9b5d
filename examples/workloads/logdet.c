/* Estimates the log-determinant of a sparse, symmetric positive definite matrix. */
#include "program/linear_system.h"
#include "program/run.h"

#include <inttypes.h>

int main(int argc, char **argv) {
    const char *backend = NULL;
    const char *path = NULL;
    int64_t seed = 0;
    hoist_trace_options options = hoist_trace_defaults();
    const struct argument arguments[] = {
        {"MATRIX", "a Matrix Market file", .text = &path},
        {"--probes N", "four times as many halve the error", .count = &options.probes},
        {"--degree N", "Lanczos steps a probe; 0 for as many as needed", .count = &options.degree},
        {"--seed N", "for the random probes", .count = &seed},
        BACKEND_ARGUMENT(backend),
        {0}};
    parse_command_line(argc, argv, "Estimates log det a by Lanczos quadrature.", arguments);
    options.seed = seed;

    hoist_context *context = open_device(backend);
    struct sparse_matrix a = load_matrix(context, path, SYMMETRIC);

    hoist_trace_result result;
    hoist_status status = hoist_logdet(context, a.as_operator, &options, &result);
    require_result(status, path);

    printf("log-determinant: %.12g\n", result.estimate);
    printf("standard error: %.3g\n", result.standard_error);
    printf("probes: %" PRId64 "\n", options.probes);
    printf("degree: %" PRId64 "\n", result.degree);
    return finish(context, status, path);
}
