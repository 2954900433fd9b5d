/* Calls into a BLAS library on the CPU: the program's own, or the host back end's. */
#ifndef HOIST_BASE_CPU_BLAS_H
#define HOIST_BASE_CPU_BLAS_H

#include "base/blas_abi.h"
#include "base/cores.h"
#include "base/level3.h"

struct cpu_blas {
    enum blas_interface interface;
    any_function routines[ROUTINE_COUNT];

    /* What the library tells of itself, if anything. */
    int (*thread_count)(void);
    pool_function run_on_pool;
    void *const *pool_replacement; /* points to a scheduler that the program may install */
    bool is_reference;             /* netlib's plain loops */
};

struct thread_pool cpu_blas_pool(const struct cpu_blas *blas);

/* For trmm, B and C must be the same matrix. */
void cpu_blas_level3(const struct cpu_blas *blas, const struct level3_call *call);

#endif
