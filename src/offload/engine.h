/* Decides where a program's call runs, and runs it if that is the device. */
#ifndef HOIST_OFFLOAD_ENGINE_H
#define HOIST_OFFLOAD_ENGINE_H

#include "base/cpu_blas.h"
#include "base/lapack.h"
#include "base/level2.h"
#include "base/options.h"
#include "base/report.h"
#include "transfer/spread.h"

struct outcome {
    enum route route;
    bool done; /* otherwise the output is untouched, and the whole call is the caller's to make */
    struct traffic traffic;
};

/* `blas` is the library that was called; it finishes what a failing device has begun. */
struct outcome engine_level3(const struct options *options, const struct cpu_blas *blas,
                             const struct level3_call *call);

struct outcome engine_level2(const struct options *options, const struct cpu_blas *blas,
                             const struct level2_call *call);

struct outcome engine_lapack(const struct options *options, const struct cpu_blas *library,
                             const struct lapack_call *call);

/* Returns true if it has made the copy, which is never on the device. */
bool engine_copy(const struct options *options, const struct cpu_blas *blas,
                 const struct vector_copy *copy);

#endif
