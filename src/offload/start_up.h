/* What is known of the machine before and after its device starts, and when a start is worth it. */
#ifndef HOIST_OFFLOAD_START_UP_H
#define HOIST_OFFLOAD_START_UP_H

#include "offload/cost.h"

/* With a typical device, until the real one has started. */
struct machine current_machine(void);

/* What it takes to start the back end from cold. */
double full_start_seconds(const struct options *options, bool with_solver);

/* Adds a call's saving to those forgone so far, and says if they now cover what is yet to start. */
bool start_has_paid_off(const struct options *options, bool with_solver, double saving);

#endif
