/* Each command prints lines of words. A case that fails has "nan" in place of its figures. */
#ifndef HOIST_BENCH_API_COMMANDS_H
#define HOIST_BENCH_API_COMMANDS_H

#include <stdbool.h>

/* A line is: name, precision, size, seconds for the direct call, seconds for Hoist's. */
void time_operations(const char *precisions, const char *filter);

/* A line is: shape, bytes, and GB/s for Hoist's upload and download, then for cudaMemcpy's. The
 * last is: "host_gemm", order, seconds. */
void time_transfers(const char *backend);

/* A line is: method, seconds, relative residual. */
void time_sparse_solve(const char *backend, int side, bool with_qr);

#endif
