/* What happens to an intercepted call that is large, or is being counted. */
#ifndef HOIST_INTERCEPT_VISIT_H
#define HOIST_INTERCEPT_VISIT_H

#include "intercept/decode.h"
#include "intercept/registry.h"
#include "offload/engine.h"

struct call_in_progress {
    const void *output;
    uintptr_t frame;
    bool forwards_all; /* the calls that it makes go straight to their library */
};

struct visit {
    bool is_repeat;
    struct blas_slot *slot;
    enum routine routine;
    struct outcome outcome;
    int64_t start_nanoseconds;
    struct call_in_progress enclosing;
};

#define SLOT(I, number) (&hoist_registry.slots[INTERFACE_##I][number])
#define ORIGINAL(I, name, slot) ((I##_##name *)(slot)->blas.routines[ROUTINE_##name])

/* Of a Fortran integer. It will do for a first look: a huge call that is taken for a small one is
 * still right. */
#define LOW_HALF(integer) (*(const int32_t *)(integer))

/* Returns the width of the library's integers, or 0 for a call that is only to be forwarded.
 * `output` is a matrix by which the call is known again if the library hands it on. */
int visit_begin(struct visit *visit, struct blas_slot *slot, enum routine routine,
                const void *output);

/* Each returns true if the call is done. Otherwise the caller forwards it with nothing held, since
 * the library's xerbla may never return. */
bool visit_blas(struct visit *visit, const struct raw_arguments *raw);
bool visit_lapack(struct visit *visit, struct lapack_call *call);
bool visit_copy(struct visit *visit, const struct vector_copy *copy);

void visit_end(const struct visit *visit);

#endif
