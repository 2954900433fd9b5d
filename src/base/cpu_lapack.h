/* Calls into a LAPACK library on the CPU: the program's own, or the host back end's. */
#ifndef HOIST_BASE_CPU_LAPACK_H
#define HOIST_BASE_CPU_LAPACK_H

#include "base/cpu_blas.h"
#include "base/lapack.h"

/* Makes the call with the workspace that it names, and returns its info. */
int64_t cpu_lapack_call(const struct cpu_blas *library, const struct lapack_call *call);

/* The library's answer to a workspace query. The call's other arguments must be valid. */
struct workspace_sizes cpu_lapack_best_workspace(const struct cpu_blas *library,
                                                 const struct lapack_call *call);

#endif
