#include "support.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "base/clock.h"

static jmp_buf escape;
static const char *attempt_label;
static bool has_failed;

_Noreturn void fail(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): wrong when run on several files */
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", attempt_label ? attempt_label : "time_api", message);
    if (!attempt_label)
        exit(EXIT_FAILURE);
    has_failed = true;
    attempt_label = NULL;
    longjmp(escape, 1);
}

bool attempt(const char *label, void (*job)(void *data), void *data) {
    if (setjmp(escape))
        return false;
    attempt_label = label;
    job(data);
    attempt_label = NULL;
    return true;
}

bool anything_failed(void) {
    return has_failed;
}

double now(void) {
    return 1e-9 * (double)nanoseconds_now();
}

void *allocate(size_t bytes) {
    void *memory = malloc(bytes ? bytes : 1);
    if (!memory)
        fail("cannot allocate %zu bytes", bytes);
    return memory;
}

hoist_context *open_backend(const char *name) {
    for (hoist_backend backend = HOIST_CUDA; backend <= HOIST_HOST; backend++) {
        if (strcmp(name, hoist_backend_name(backend)) == 0) {
            hoist_context *context = NULL;
            must(hoist_open(backend, 0, &context));
            return context;
        }
    }
    fail("no back end is called %s", name);
}

void store_element(hoist_type type, void *array, int64_t index, hoist_scalar value) {
    float singles[] = {(float)value.real, (float)value.imaginary};
    memcpy((char *)array + bytes_of(type, index), is_single(type) ? (void *)singles : &value,
           bytes_of(type, 1));
}

double next_random(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(state >> 11) * 0x1p-52 - 1;
}
