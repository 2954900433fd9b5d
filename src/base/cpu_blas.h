/* A BLAS or LAPACK library on the CPU, the program's own or the host back end's, and calls into its
 * level 3. */
#ifndef HOIST_BASE_CPU_BLAS_H
#define HOIST_BASE_CPU_BLAS_H

#include "base/blas_abi.h"
#include "base/cores.h"
#include "base/level3.h"

struct cpu_blas {
    enum blas_interface interface;
    any_function routines[ROUTINE_COUNT]; /* null for those that it lacks */

    /* What the library tells of itself, if anything. */
    int (*thread_count)(void);
    pool_function run_on_pool;
    void *const *pool_replacement; /* points to a scheduler that the program may install */
    bool is_reference;             /* netlib's plain loops */
};

/* How many of the cores the program lets the library use. */
int cpu_blas_threads(const struct cpu_blas *blas, int cores);

struct thread_pool cpu_blas_pool(const struct cpu_blas *blas);

/* For trmm, B and C must be the same matrix. */
void cpu_blas_level3(const struct cpu_blas *blas, const struct level3_call *call);

#endif
