/* What happens to an intercepted call that is large, or is being counted. */
#ifndef HOIST_INTERCEPT_VISIT_H
#define HOIST_INTERCEPT_VISIT_H

#include "intercept/decode.h"
#include "intercept/registry.h"
#include "offload/engine.h"

struct call_in_progress {
    const void *output;
    uintptr_t frame;
    bool in_engine; /* otherwise in the program's library */
};

struct visit {
    bool is_repeat;
    enum routine routine;
    struct outcome outcome;
    uint64_t start_nanoseconds;
    struct call_in_progress enclosing;
};

/* Returns true if the call is done. Otherwise the caller forwards it with nothing held, since the
 * library's xerbla may never return. */
bool visit_begin(struct visit *visit, struct blas_slot *slot, enum routine routine,
                 const struct raw_arguments *raw);
void visit_end(const struct visit *visit);

#endif
