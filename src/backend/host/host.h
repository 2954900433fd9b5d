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
};

extern const struct solver host_solver;
extern const struct sparse_routines host_sparse;

hoist_status host_vector(struct device *device, const struct vector_call *call,
                         struct vector_result *result);

hoist_status host_open_lapack(void **library);
hoist_status host_find_routines(void *library, enum routine first, enum routine end,
                                struct cpu_blas *blas);

#endif
