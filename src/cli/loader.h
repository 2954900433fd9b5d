/* The variables that make the dynamic loader bring Hoist into a program. */
#ifndef HOIST_CLI_LOADER_H
#define HOIST_CLI_LOADER_H

#include "base/status.h"

/* Adds to the user's own settings, and is harmless to repeat. */
hoist_status loader_prepare(void);

hoist_status set_variable(const char *name, const char *value);

#endif
