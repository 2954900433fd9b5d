#include "offload/caller.h"

#include <errno.h>
#include <pthread.h>

#include "base/signals.h"

void caller_save(struct caller *caller) {
    caller->error_number = errno;
    caller->holds_signals = false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller->cancellable);
    feholdexcept(&caller->floating_point);
}

void caller_hold_signals(struct caller *caller) {
    if (!caller->holds_signals)
        caller->mask = block_interruptions();
    caller->holds_signals = true;
}

void caller_restore(const struct caller *caller) {
    fesetenv(&caller->floating_point);
    pthread_setcancelstate(caller->cancellable, NULL);
    errno = caller->error_number;
    if (caller->holds_signals)
        restore_signals(&caller->mask);
}
