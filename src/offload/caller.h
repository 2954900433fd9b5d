/* The calling thread's state, which an offload must leave as a clean call would. */
#ifndef HOIST_OFFLOAD_CALLER_H
#define HOIST_OFFLOAD_CALLER_H

#include <fenv.h>
#include <signal.h>
#include <stdbool.h>

struct caller {
    int error_number, cancellable;
    fenv_t floating_point;
    bool holds_signals;
    sigset_t mask;
};

void caller_save(struct caller *caller);

/* Apart from the rest because it costs a system call, which a call that stays should not pay. */
void caller_hold_signals(struct caller *caller);

/* A signal that was held back is taken now, and may never return. */
void caller_restore(const struct caller *caller);

#endif
