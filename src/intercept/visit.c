#include "intercept/visit.h"

#include <time.h>

#include "intercept/inspect.h"
#include "intercept/process.h"

struct registry hoist_registry;

/* The host back end and recovery call BLAS libraries too. */
static _Thread_local bool inside_engine;
static _Thread_local struct forwarded_call forwarded;

static uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

bool visit_begin(struct visit *visit, struct blas_slot *slot, enum routine routine,
                 const struct raw_arguments *raw) {
    /* A library may hand a call on, as cblas_dgemm does to dgemm_. A depth counter would stick
     * after a longjmp from xerbla, so the repeat is known by its output and its deeper frame. */
    struct forwarded_call this_call = {raw->c ? raw->c : raw->b,
                                       (uintptr_t)__builtin_frame_address(0)};
    visit->is_repeat = inside_engine ||
                       (this_call.output == forwarded.output && this_call.frame < forwarded.frame);
    if (visit->is_repeat)
        return false;

    const struct options *options = process_options();
    visit->routine = routine;
    visit->start_nanoseconds = is_counting(options) ? now() : 0;
    inside_engine = true;
    if (!slot->integer_bits)
        inspect(slot);
    struct level3_call call = decode(routine, raw, slot->integer_bits);
    visit->outcome = engine_level3(options, &slot->blas, &call);
    inside_engine = false;

    visit->enclosing = forwarded;
    forwarded = this_call;
    return visit->outcome.done;
}

void visit_end(const struct visit *visit) {
    if (visit->is_repeat)
        return;
    forwarded = visit->enclosing;
    if (is_counting(process_options()))
        report_count(visit->routine, visit->outcome.route, now() - visit->start_nanoseconds,
                     visit->outcome.traffic);
}
