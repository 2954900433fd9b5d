/* What happened to each call, counted for --summary and --report. */
#ifndef HOIST_BASE_REPORT_H
#define HOIST_BASE_REPORT_H

#include <stdbool.h>

#include "base/routines.h"
#include "base/text.h"

/* X(enumerator, key in the report, words in the summary) */
#define STAY_REASONS(X)                                                      \
    X(STAY_TOO_SMALL, "too_small", "too small")                              \
    X(STAY_START_UP, "start_up", "not yet worth starting the device")        \
    X(STAY_NOT_REUSED, "not_reused", "matrix not reused enough")             \
    X(STAY_UNTRACKED, "untracked", "writes to the matrix cannot be tracked") \
    X(STAY_NO_DEVICE, "no_device", "no device")                              \
    X(STAY_NO_MEMORY, "no_memory", "no memory")                              \
    X(STAY_DEVICE_ERROR, "device_error", "device error")                     \
    X(STAY_INVALID, "invalid", "invalid")                                    \
    X(STAY_TRIVIAL, "trivial", "nothing to compute")                         \
    X(STAY_QUERY, "query", "workspace query")                                \
    X(STAY_UNSUPPORTED, "unsupported", "a form that is not offloaded")       \
    X(STAY_TOO_LARGE, "too_large", "beyond the solver's 32-bit limits")      \
    X(STAY_NO_SOLVER, "no_solver", "no solver library")                      \
    X(STAY_NO_FP64, "no_fp64", "the device has no double precision")         \
    X(STAY_EXTREME, "extreme_values", "NaN, Inf or an extreme scale")        \
    X(STAY_SINGULAR, "singular", "singular or indefinite")                   \
    X(STAY_NOT_CONVERGED, "not_converged", "the device did not converge")    \
    X(STAY_THREADED, "threaded", "spread over threads")                      \
    X(STAY_OVERLAP, "overlap", "output overlaps input")                      \
    X(STAY_ROUNDING, "rounding_mode", "directed rounding")                   \
    X(STAY_FORKED, "forked", "forked after the device started")              \
    X(STAY_EXITING, "exiting", "program was exiting")                        \
    X(STAY_DISABLED, "disabled", "offload is off")

#define ROUTE_ENUMERATOR(route, ...) route,
enum route { OFFLOADED, STAY_REASONS(ROUTE_ENUMERATOR) ROUTE_COUNT };

struct traffic {
    uint64_t to_device, from_device;
    uint64_t hits, misses, bytes_saved; /* of resident matrices */
};

/* A BLAS library whose calls Hoist cannot see. */
struct skipped_library {
    char path[256];
    char reason[64];
};

struct report_context {
    const char *backend;
    const struct skipped_library *skipped;
    int skipped_count;
};

void report_count(enum routine routine, enum route route, uint64_t nanoseconds,
                  struct traffic traffic);
void report_clear(void);
bool report_has_calls(void);

void report_as_json(struct text *text, const struct report_context *context);
void report_as_table(struct text *text, const struct report_context *context);

#endif
