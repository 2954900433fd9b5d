/* Hoist's part in the life of a process: reading the options, forking, and reporting at the end. */
#ifndef HOIST_INTERCEPT_PROCESS_H
#define HOIST_INTERCEPT_PROCESS_H

#include <stdatomic.h>

#include "base/options.h"

/* Calls that are small under this limit go straight to their library. */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t unvisited_work;

static inline uint64_t process_unvisited_work(void) {
    return atomic_load_explicit(&unvisited_work, memory_order_relaxed);
}

const struct options *process_options(void);

/* Called once there is something to report. */
void process_expect_report(void);

static inline bool is_counting(const struct options *options) {
    return options->summary || options->report[0];
}

#endif
