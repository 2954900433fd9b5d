/* The one table of options. It drives the command line, the environment twins and the help. */
#ifndef HOIST_BASE_OPTIONS_H
#define HOIST_BASE_OPTIONS_H

#include <limits.h>
#include <stdbool.h>

#include "base/status.h"

enum backend_choice { BACKEND_AUTO, BACKEND_CUDA, BACKEND_OPENCL, BACKEND_HOST };
enum offload_mode { OFFLOAD_AUTO, OFFLOAD_ALWAYS, OFFLOAD_NEVER };
enum { MAX_DEVICES = 64 };

#define NO_MEMORY_LIMIT ((size_t)INT64_MAX)

struct options {
    enum backend_choice backend;
    enum offload_mode offload;
    int devices[MAX_DEVICES];
    int device_count;
    size_t memory_limit;
    bool residency;
    bool summary;
    char report[PATH_MAX]; /* empty for none */
};

struct option_spec {
    const char *flag;
    const char *variable;
    const char *value_name; /* null for a switch */
    const char *help;
    /* On failure the message says what was expected. */
    hoist_status (*parse)(const char *value, struct options *options);
};

/* Set by `hoist run`, so that the program can tell itself from its children. */
#define LAUNCHED_PID_VARIABLE "HOIST_LAUNCHED_PID"

/* Ends with a null flag. */
extern const struct option_spec option_specs[];

/* `source` is the flag or variable that an error should name. */
hoist_status option_set(const struct option_spec *spec, const char *source, const char *value,
                        struct options *options);

/* The defaults, overridden by each variable that is set and not empty. */
hoist_status options_from_environment(struct options *options);

#endif
