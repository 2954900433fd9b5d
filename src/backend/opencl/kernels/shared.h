/* What the kernels and their callers agree on. It is both C and OpenCL C. */
#ifndef HOIST_BACKEND_OPENCL_KERNELS_SHARED_H
#define HOIST_BACKEND_OPENCL_KERNELS_SHARED_H

/* The work-items in every group, and the largest triangle that one group solves with. */
enum { GROUP = 256, SUBSTITUTED_ORDER = 64 };

/* In LU: the columns that a work-item takes, and the pivots that a launch finds. */
enum { COLUMNS_AT_ONCE = 8, STEPS_AT_ONCE = 4 };

/* How a view's elements are read. Outside its triangle, a view that is not mirrored is empty. */
enum {
    VIEW_CONJUGATED = 1,
    VIEW_LOWER = 2,
    VIEW_UPPER = 4,
    VIEW_UNIT = 8,
    VIEW_MIRRORED = 16,
    VIEW_HERMITIAN = 32,
};

enum { REDUCE_PRODUCTS, REDUCE_SQUARES, REDUCE_MAGNITUDES, REDUCE_LARGEST };

#endif
