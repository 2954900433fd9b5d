/* cmocka, after the headers that it expects. */
#ifndef HOIST_TESTS_TESTING_H
#define HOIST_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/status.h"

/* What CTest reports as skipped. */
enum { EXIT_SKIPPED = 77 };

#define assert_ok(expression)                      \
    do {                                           \
        if ((expression) != HOIST_OK)              \
            fail_msg("%s", last_error()->message); \
    } while (0)

#endif
