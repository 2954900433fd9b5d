/* The kernels of the iterative methods, which every back end runs from the one source here. */
#ifndef HOIST_BACKEND_FUSED_FUSED_H
#define HOIST_BACKEND_FUSED_FUSED_H

#include "backend/fused/jobs.h"
#include "base/element.h"

#define FUSED_ENUMERATOR(name, job) FUSED_##name,
enum fused_kernel { FUSED_KERNELS(FUSED_ENUMERATOR) FUSED_COUNT };

/* In single or double precision, with real numbers. */
enum { FUSED_TYPES = 2 };

struct fused_call {
    enum fused_kernel kernel;
    enum element_type type;
    int64_t groups;
    const void *job;
};

#define FUSED_MEMBER(name, job) struct job name;
union any_job {
    FUSED_KERNELS(FUSED_MEMBER)
};

struct fused_signature {
    const char *name;
    size_t job_bytes, addresses;
};

extern const struct fused_signature fused_signatures[FUSED_COUNT];

/* The files in this folder, which the build joins. */
extern const char fused_source[];

#endif
