/* The direct calls that several solvers share. Factors are in the rig's c, which has n rows. */
#ifndef HOIST_BENCH_API_SOLVER_STEPS_H
#define HOIST_BENCH_API_SOLVER_STEPS_H

#include "rig.h"

enum { RIGHT_SIDES = 16 };

#define SOLVER_PAIR(r, real, complex, ...) \
    BY_NAMES(r, cusolverDn, real, complex, (r)->solver, __VA_ARGS__)

/* cuSOLVER's 64-bit routines share their leading arguments with the query for their workspace. */
#define RESERVE_FOR(r, routine, ...)                                                      \
    do {                                                                                  \
        size_t device_bytes = 0;                                                          \
        size_t host_bytes = 0;                                                            \
        VENDOR(routine##_bufferSize((r)->solver, (r)->params, __VA_ARGS__, &device_bytes, \
                                    &host_bytes));                                        \
        reserve_workspace(r, device_bytes, host_bytes);                                   \
    } while (0)
#define WORKSPACE_AND_INFO(r) \
    (r)->work.device, (r)->work.device_bytes, (r)->work.host, (r)->work.host_bytes, (r)->device_info

void copy_a_to_c(struct rig *r);

/* Waits for the last routine's info, which must be 0. */
void check_info(struct rig *r);

void reserve_geqrf(struct rig *r);
void run_geqrf(struct rig *r);

/* target = Q' target */
void reserve_ormqr(struct rig *r, const hoist_matrix *target);
void run_ormqr(struct rig *r, const hoist_matrix *target);

#endif
