/* What all of time_api's commands share. */
#ifndef HOIST_BENCH_API_SUPPORT_H
#define HOIST_BENCH_API_SUPPORT_H

#include <hoist.h>

#include "base/util.h"

/* Prints the message, then ends the current attempt, or the program if there is none. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);

/* Returns false if the job fails. Attempts do not nest. */
bool attempt(const char *label, void (*job)(void *data), void *data);
bool anything_failed(void);

static inline void must(hoist_status status) {
    if (status != HOIST_OK)
        fail("%s", hoist_last_error()->message);
}

static inline void check_vendor(int status, const char *file, int line) {
    if (status != 0)
        fail("%s:%d: the direct call gave status %d", file, line, status);
}

/* Each of NVIDIA's libraries has its own type of status, and in all of them 0 is success. */
#define VENDOR(call) check_vendor((int)(call), __FILE__, __LINE__)

double now(void);
void *allocate(size_t bytes);
hoist_context *open_backend(const char *name);

static inline bool is_complex(hoist_type type) {
    return type == HOIST_COMPLEX_FLOAT || type == HOIST_COMPLEX_DOUBLE;
}

static inline bool is_single(hoist_type type) {
    return type == HOIST_FLOAT || type == HOIST_COMPLEX_FLOAT;
}

static inline size_t bytes_of(hoist_type type, int64_t count) {
    return (size_t)count * (is_single(type) ? 4 : 8) * (is_complex(type) ? 2 : 1);
}

/* A real type drops the imaginary part. */
void store_element(hoist_type type, void *array, int64_t index, hoist_scalar value);

/* From -1 to 1, and the same in every run. */
double next_random(void);

#endif
