#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local hoist_error latest;

void record_error(hoist_status status, int vendor_code, const char *function, const char *file,
                  int line, const char *format, ...) {
    /* Built aside, so that a new message may quote the one before. */
    hoist_error error = {status, vendor_code, function, file, line, ""};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    latest = error;
}

const hoist_error *last_error(void) {
    return &latest;
}

void restore_error(const hoist_error *error) {
    latest = *error;
}
