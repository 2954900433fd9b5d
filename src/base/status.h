/* Failures: a status goes up the stack, and the details wait in a thread-local record. */
#ifndef HOIST_BASE_STATUS_H
#define HOIST_BASE_STATUS_H

#include "base/util.h"
#include "hoist.h"

PRINTF_LIKE(6)
void record_error(hoist_status status, int vendor_code, const char *function, const char *file,
                  int line, const char *format, ...);

const hoist_error *last_error(void);
void restore_error(const hoist_error *error);

/* Records a failure where it is found, and yields its status. */
#define FAIL_WITH_CODE(status, code, ...) \
    (record_error(status, code, __func__, __FILE__, __LINE__, __VA_ARGS__), (status))
#define FAIL(status, ...) FAIL_WITH_CODE(status, 0, __VA_ARGS__)

#define TRY(expression)                    \
    do {                                   \
        hoist_status tried = (expression); \
        if (tried != HOIST_OK)             \
            return tried;                  \
    } while (0)

#endif
