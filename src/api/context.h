/* What a context owns, and the parts of it that start on first use. */
#ifndef HOIST_API_CONTEXT_H
#define HOIST_API_CONTEXT_H

#include <sys/queue.h>

#include "api/allocations.h"
#include "base/cpu_blas.h"
#include "transfer/link.h"

enum context_part {
    PART_SOLVER,
    PART_SPARSE_PRODUCTS,
    PART_SPARSE_SOLVER,
    PART_FUSED,
    CONTEXT_PART_COUNT
};

struct hoist_sparse {
    LIST_ENTRY(hoist_sparse) siblings;
    struct csr as[3]; /* itself, its transpose and its adjoint; those not yet made have no values */
};

struct hoist_context {
    hoist_device description;
    struct link *link;
    struct device *device;
    struct allocations allocations;
    LIST_HEAD(, hoist_sparse) sparse_matrices;
    bool has_started[CONTEXT_PART_COUNT];
    /* For a back end without a solver. */
    void *system_lapack;
    struct cpu_blas lapack;
};

/* These are called inside the back end's enter and leave. */

hoist_status context_start(hoist_context *context, enum context_part part);

/* Gives up the arena if memory is short. */
hoist_status context_allocate(hoist_context *context, size_t bytes, char **memory);

/* The device's work must be done. */
void context_release(hoist_context *context, struct allocation *allocation);
void context_release_sparse(hoist_context *context, hoist_sparse *matrix);

#endif
