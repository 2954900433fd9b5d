/* What the files of the host back end share. */
#ifndef HOIST_BACKEND_HOST_HOST_H
#define HOIST_BACKEND_HOST_HOST_H

#include "backend/backend.h"
#include "base/cpu_blas.h"

struct host_device {
    struct device device;
    struct cpu_blas blas;
    void *library;
    any_function vector_routines[VECTOR_OPERATION_COUNT][TYPE_COUNT]; /* found on first use */
    int cores;                                                        /* the same */
};

typedef void host_group(const void *job, long group, long groups);

/* The second needs AVX2 and FMA. */
struct host_kernel {
    host_group *narrow, *wide;
};

extern const struct host_kernel host_single_kernels[FUSED_COUNT], host_double_kernels[FUSED_COUNT];

extern const struct solver host_solver;
extern const struct sparse_routines host_sparse;

hoist_status host_vector(struct device *device, const struct vector_call *call,
                         struct vector_result *result);

hoist_status host_fused(struct device *device, const struct fused_call *call);

hoist_status host_open_lapack(void **library);
hoist_status host_find_routines(void *library, enum routine first, enum routine end,
                                struct cpu_blas *blas);

#endif
