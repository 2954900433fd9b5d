/* cmocka, for tests that see only the public header. */
#ifndef HOIST_TESTS_API_TESTING_H
#define HOIST_TESTS_API_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <hoist.h>

/* What CTest reports as skipped. */
enum { EXIT_SKIPPED = 77 };

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* cmocka does not declare that a failure never returns. */
#define fail_with(...)            \
    do {                          \
        print_error(__VA_ARGS__); \
        print_error("\n");        \
        fail();                   \
        abort();                  \
    } while (0)

#define assert_ok(call)                                   \
    do {                                                  \
        if ((call) != HOIST_OK)                           \
            fail_with("%s", hoist_last_error()->message); \
    } while (0)

/* Opens the back end that the first argument names. Without one of its devices, exits as skipped.
 */
static inline hoist_context *open_or_skip(int argc, char **argv) {
    for (hoist_backend backend = HOIST_CUDA; argc > 1 && backend <= HOIST_HOST; backend++) {
        if (strcmp(argv[1], hoist_backend_name(backend)) != 0)
            continue;
        hoist_context *opened = NULL;
        hoist_status status = hoist_open(backend, 0, &opened);
        if (status == HOIST_NO_DEVICE || status == HOIST_NO_LIBRARY) {
            printf("skipped: %s\n", hoist_last_error()->message);
            exit(EXIT_SKIPPED);
        }
        HOIST_CHECK(status);
        return opened;
    }
    fprintf(stderr, "%s: the first argument must be host, opencl or cuda\n", argv[0]);
    exit(EXIT_FAILURE);
}

#endif
