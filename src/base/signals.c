#include "base/signals.h"

#include <stddef.h>

static sigset_t block(const sigset_t *signals) {
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, signals, &before);
    return before;
}

sigset_t block_all_signals(void) {
    sigset_t all;
    sigfillset(&all);
    return block(&all);
}

static void add_if_handled(sigset_t *signals, int number) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
        sigaddset(signals, number);
}

sigset_t block_interruptions(void) {
    sigset_t handled;
    sigemptyset(&handled);
    add_if_handled(&handled, SIGINT);
    add_if_handled(&handled, SIGALRM);
    return block(&handled);
}

void restore_signals(const sigset_t *mask) {
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}
