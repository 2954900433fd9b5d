/* The program that `hoist run` is to start. */
#ifndef HOIST_CLI_PROGRAM_H
#define HOIST_CLI_PROGRAM_H

#include <limits.h>
#include <stdbool.h>

/* Searches PATH as the shell does. */
bool program_find(const char *name, char path[PATH_MAX]);

/* Says that there is no such program, and which one has the nearest name. */
void program_report_missing(const char *name);

/* Why the loader will not bring Hoist into this program, or null if it will. */
const char *program_obstacle(const char *path);

#endif
