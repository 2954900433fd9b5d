/* What is known of the machine before and after its device starts, and when a start is worth it. */
#ifndef HOIST_OFFLOAD_START_UP_H
#define HOIST_OFFLOAD_START_UP_H

#include "offload/cost.h"

/* With a typical device, until the real one has started. */
struct machine current_machine(void);

/* The one that has started, or else the one that will be tried first. */
const struct backend *current_backend(const struct options *options);

/* The report's name for the back end in use. */
const char *backend_name(const struct options *options);

/* False until the device has started. */
bool device_lacks(enum element_type type);

/* What it takes to start the back end from cold. */
double full_start_seconds(const struct options *options, bool with_solver);

/* Adds a call's saving to those forgone so far, and says if they now cover what is yet to start. */
bool start_has_paid_off(const struct options *options, bool with_solver, double saving);

/* The same for what a started device has to compile before its first call in a precision. */
bool compiling_has_paid_off(const struct options *options, enum element_type type, double saving);

#endif
