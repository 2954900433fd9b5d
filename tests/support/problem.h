/* A level-3 call on random matrices, and a check of its result that shares no logic with Hoist.
 * Every element that the routine may not use is NaN. */
#ifndef HOIST_TESTS_PROBLEM_H
#define HOIST_TESTS_PROBLEM_H

#include "base/cpu_blas.h"
#include "support/stored_matrix.h"

struct problem {
    struct level3_call call;
    struct stored_matrix a, b, c, c_before;
    bool guarded;
};

uint64_t random_next(uint64_t *state);
int64_t random_between(uint64_t *state, int64_t low, int64_t high);

/* Random flags and scalars, and sizes up to `largest`. */
struct level3_call random_call(uint64_t *state, enum routine routine, int64_t largest);

/* If `guarded`, each matrix ends at an inaccessible page and the inputs are read-only. Otherwise
 * they come from malloc. */
struct problem problem_make(struct level3_call call, int64_t padding, bool guarded, uint64_t seed);
void problem_reset(struct problem *problem);
void problem_free(struct problem *problem);

/* What is wrong with C, or null. */
const char *problem_check(const struct problem *problem);

/* The routines of a library, as a program that loaded it would call them. */
struct cpu_blas blas_from(void *library, enum blas_interface interface);

#endif
