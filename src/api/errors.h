/* How a failure reaches the caller of the API. */
#ifndef HOIST_API_ERRORS_H
#define HOIST_API_ERRORS_H

#include "base/status.h"

/* Publishes the failure that was recorded last. Hold nothing: the handler may not return. */
hoist_status report_failure(const char *function);

static inline hoist_status conclude(const char *function, hoist_status status) {
    return status == HOIST_OK ? HOIST_OK : report_failure(function);
}

#endif
