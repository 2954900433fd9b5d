/* The calling thread's signal mask. Each function that blocks returns the mask to restore. */
#ifndef HOIST_BASE_SIGNALS_H
#define HOIST_BASE_SIGNALS_H

#include <signal.h>

sigset_t block_all_signals(void);

/* SIGINT and SIGALRM, if they have handlers: some programs end a long call by jumping out of one.
 */
sigset_t block_interruptions(void);

void restore_signals(const sigset_t *mask);

#endif
