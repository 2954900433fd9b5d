/* How each program starts and ends. */
#ifndef RUN_H
#define RUN_H

#include <hoist.h>

// clang-format off
#define BACKEND_ARGUMENT(name) \
    {"--backend NAME", "cuda, opencl or host; by default the best", .text = &(name)}
// clang-format on

/* The named back end's first device, or the best of all for null. Prints which one it is. */
hoist_context *open_device(const char *backend);

/* Exits unless the method has left a result, as it has after HOIST_NOT_CONVERGED too. */
void require_result(hoist_status status, const char *path);

/* Closes the context, and returns the exit status for a method's status. */
int finish(hoist_context *context, hoist_status status, const char *path);

#endif
