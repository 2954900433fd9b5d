#include "intercept/visit.h"

#include "base/clock.h"
#include "base/lapack_abi.h"
#include "intercept/process.h"
#include "offload/lapack/cost.h"
#include "transfer/watch.h"

struct registry hoist_registry;

static _Thread_local struct call_in_progress innermost;

/* The same names serve both widths, and MKL chooses at run time. This length is 3 to a library
 * that reads 32 bits and negative to one that reads 64, which then answers 0. */
static int probe_by_isamax(const struct blas_slot *slot) {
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

/* An empty factorisation clears as much of info as the library takes for an integer. */
static int probe_by_getrf(const struct blas_slot *slot) {
    int64_t zero = 0;
    int64_t one = 1;
    int64_t info = -1;
    union native_scalar unused;
    ((void (*)(LAPACK_PARAMETERS(GETRF, REAL)))slot->getrf)(&zero, &zero, &unused, &one, &unused,
                                                            &info);
    return info == 0 ? 64 : 32;
}

static int probe_integer_bits(const struct blas_slot *slot) {
    if (slot->isamax)
        return probe_by_isamax(slot);
    return slot->getrf ? probe_by_getrf(slot) : 64;
}

int visit_begin(struct visit *visit, struct blas_slot *slot, enum routine routine,
                const void *output) {
    /* A library may hand a call on, as cblas_dgemm does to dgemm_, and the engine calls BLAS too.
     * A depth counter would stick after a longjmp, so these are known by their deeper frames. */
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    visit->is_repeat =
        frame < innermost.frame && (innermost.forwards_all || output == innermost.output);
    if (visit->is_repeat)
        return 0;

    visit->slot = slot;
    visit->routine = routine;
    visit->enclosing = frame < innermost.frame ? innermost : (struct call_in_progress){0};
    visit->start_nanoseconds = is_counting(process_options()) ? nanoseconds_now() : 0;
    innermost = (struct call_in_progress){output, frame, .forwards_all = true};
    if (hoist_registry.has_unheard_cuda)
        watch_give_way();
    if (!slot->integer_bits)
        slot->integer_bits = probe_integer_bits(slot);
    return slot->integer_bits;
}

bool visit_blas(struct visit *visit, const struct raw_arguments *raw) {
    const struct blas_slot *slot = visit->slot;
    if (visit->routine < LEVEL3_COUNT) {
        struct level3_call call = decode_level3(visit->routine, raw, slot->integer_bits);
        visit->outcome = engine_level3(process_options(), &slot->blas, &call);
    } else {
        struct level2_call call = decode_level2(visit->routine, raw, slot->integer_bits);
        visit->outcome = engine_level2(process_options(), &slot->blas, &call);
    }
    innermost.forwards_all = false;
    return visit->outcome.done;
}

bool visit_lapack(struct visit *visit, struct lapack_call *call) {
    lapack_complete(call);
    visit->outcome = engine_lapack(process_options(), &visit->slot->blas, call);
    /* Where the data sent it back, the point is to get the library's own rounding. And a factor
     * that is being weighed must not be kept again as its triangles. */
    enum route route = visit->outcome.route;
    innermost.forwards_all = route == STAY_SINGULAR || route == STAY_EXTREME ||
                             route == STAY_NOT_REUSED ||
                             (route == STAY_START_UP && solves_with_factor(call));
    return visit->outcome.done;
}

bool visit_copy(struct visit *visit, const struct vector_copy *copy) {
    bool done = engine_copy(process_options(), &visit->slot->blas, copy);
    visit->outcome = (struct outcome){.route = done ? STAY_THREADED : STAY_TOO_SMALL, .done = done};
    return done;
}

void visit_end(const struct visit *visit) {
    if (visit->is_repeat)
        return;
    innermost = visit->enclosing;
    /* Most copies are never looked at, so a count of those that are left alone would mislead. */
    bool is_copy = visit->routine >= FIRST_COPY_ROUTINE && visit->routine < FIRST_LAPACK_ROUTINE;
    if (is_counting(process_options()) && (!is_copy || visit->outcome.done)) {
        report_count(visit->routine, visit->outcome.route,
                     (uint64_t)(nanoseconds_now() - visit->start_nanoseconds),
                     visit->outcome.traffic);
        process_expect_report();
    }
}
