#include "intercept/visit.h"

#include <time.h>

#include "intercept/process.h"

struct registry hoist_registry;

static _Thread_local struct call_in_progress innermost;

static uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* The same names serve both widths, and MKL chooses at run time. This length is 3 to a library
 * that reads 32 bits and negative to one that reads 64, which then answers 0. */
static int probe_integer_bits(const struct blas_slot *slot) {
    typedef int32_t cblas_isamax(int64_t, const float *, int64_t);
    typedef int32_t fortran_isamax(const int64_t *, const float *, const int64_t *);
    const int64_t length = (int64_t)0xffffffff00000003;
    const int64_t stride = 1;
    const float values[] = {1, 2, 1};
    int32_t index = slot->blas.interface == INTERFACE_CBLAS
                        ? ((cblas_isamax *)slot->isamax)(length, values, stride)
                        : ((fortran_isamax *)slot->isamax)(&length, values, &stride);
    return index > 0 ? 32 : 64;
}

bool visit_begin(struct visit *visit, struct blas_slot *slot, enum routine routine,
                 const struct raw_arguments *raw) {
    /* A library may hand a call on, as cblas_dgemm does to dgemm_, and the engine calls BLAS too.
     * A depth counter would stick after a longjmp, so these are known by their deeper frames. */
    const void *output = raw->c ? raw->c : raw->b;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    visit->is_repeat =
        frame < innermost.frame && (innermost.in_engine || output == innermost.output);
    if (visit->is_repeat)
        return false;

    const struct options *options = process_options();
    visit->routine = routine;
    visit->enclosing = frame < innermost.frame ? innermost : (struct call_in_progress){0};
    visit->start_nanoseconds = is_counting(options) ? now() : 0;
    innermost = (struct call_in_progress){output, frame, .in_engine = true};
    if (!slot->integer_bits)
        slot->integer_bits = slot->isamax ? probe_integer_bits(slot) : 64;
    struct level3_call call = decode(routine, raw, slot->integer_bits);
    visit->outcome = engine_level3(options, &slot->blas, &call);
    innermost.in_engine = false;
    return visit->outcome.done;
}

void visit_end(const struct visit *visit) {
    if (visit->is_repeat)
        return;
    innermost = visit->enclosing;
    if (is_counting(process_options())) {
        report_count(visit->routine, visit->outcome.route, now() - visit->start_nanoseconds,
                     visit->outcome.traffic);
        process_expect_report();
    }
}
