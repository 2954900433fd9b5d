/* One call of the API, from its checks to its status.
 *
 * A public function is straight-line code over a request. After the first failure every further
 * step does nothing, and request_end reports it. */
#ifndef HOIST_API_REQUEST_H
#define HOIST_API_REQUEST_H

#include "api/context.h"
#include "offload/lapack/trip.h"

struct request {
    hoist_context *context;
    const char *function;
    hoist_status status;
    bool has_entered;
    /* The first operand sets the type. */
    enum element_type type;
    const char *typed_by;
};

static inline bool is_live(const struct request *request) {
    return request->status == HOIST_OK;
}

/* Fails with a bad argument unless the condition holds, which is not evaluated after a failure. */
#define REQUIRE(request, condition, ...)                               \
    do {                                                               \
        if (is_live(request) && !(condition))                          \
            (request)->status = FAIL(HOIST_BAD_ARGUMENT, __VA_ARGS__); \
    } while (0)

/* For a number among the options. It refuses NaN too. */
#define REQUIRE_NOT_NEGATIVE(request, options, member)                                     \
    REQUIRE(request, (options)->member >= 0, "'" #member "' is %g, but must be 0 or more", \
            (double)(options)->member)

/* Checks a pointer, and returns whether the request is still live. */
static inline bool given(struct request *request, const char *name, const void *pointer) {
    REQUIRE(request, pointer, "'%s' is null", name);
    return is_live(request);
}

static inline struct request request_begin(hoist_context *context, const char *function) {
    struct request request = {context, .function = function};
    given(&request, "context", context);
    return request;
}

/* Returns whether the request is still live, and then the device is entered. */
bool on_device(struct request *request);

/* Calls an operation of the back end, with the device first. */
#define ON_DEVICE(request, operation, ...)                                      \
    do {                                                                        \
        if (on_device(request))                                                 \
            (request)->status = (request)->context->device->backend->operation( \
                (request)->context->device, __VA_ARGS__);                       \
    } while (0)

/* Until the next step, so that the caller's code can run. */
void leave_device(struct request *request);

/* Waits for every lane of an entered device, even after a failure. */
void settle(struct request *request);

void wait_for_work(struct request *request);
void start_part_for(struct request *request, enum context_part part);

/* Device memory for the rest of this request, with any contents; null after a failure. */
char *scratch(struct request *request, int64_t elements);

/* Runs a driver in the request's type, with room on the host for `order` numbers. */
void travel(struct request *request, void (*drive)(struct trip *trip), const void *job,
            int64_t order);

hoist_status request_end(struct request *request);

#endif
