/* Levels 1 and 2 on the system's BLAS, which has 32-bit integers. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/host/host.h"
#include "base/library.h"

/* Fortran compilers disagree on how a complex number is returned, so these go through CBLAS. */
static bool is_complex_dot(const struct vector_call *call) {
    return is_complex(call->type) &&
           (call->operation == VECTOR_DOT || call->operation == VECTOR_DOTC);
}

static hoist_status find(const struct host_device *host, const struct vector_call *call,
                         any_function *function) {
    const char *name = vector_routine_name(call);
    char symbol[32];
    snprintf(symbol, sizeof symbol, is_complex_dot(call) ? "cblas_%c%s_sub" : "%c%s_",
             tolower(name[0]), name + 1);
    return library_function(host->library, symbol, function);
}

#define CALL(list, result)                                                                         \
    ((result(*)(WITHOUT_COMMA(                                                                     \
        list##_VECTORS(AS_POINTER, AS_POINTER, AS_POINTER, AS_POINTER, AS_POINTER)                 \
            list##_VECTORS(AS_LENGTH, AS_NOTHING, AS_NOTHING, AS_NOTHING, AS_NOTHING))))function)( \
        WITHOUT_COMMA(                                                                             \
            list##_VECTORS(ADDRESS_OF, ADDRESS_OF, VALUE_OF, VALUE_OF, VALUE_OF)                   \
                list##_VECTORS(LENGTH_ONE, AS_NOTHING, AS_NOTHING, AS_NOTHING, AS_NOTHING)))
#define GIVING_NOTHING(list) CALL(list, void)
#define GIVING_REAL(list) \
    result->number.real = is_double(call->type) ? CALL(list, double) : CALL(list, float)
#define GIVING_ELEMENT GIVING_REAL
#define GIVING_INDEX(list) result->index = CALL(list, int32_t) - 1
#define VECTOR_CASE(operation, list, kind, ...) \
    case VECTOR_##operation:                    \
        GIVING_##kind(list);                    \
        break;

static void call_fortran(any_function function, const struct vector_call *call,
                         struct vector_arguments *given, struct vector_result *result) {
    switch (call->operation) {
        VECTOR_OPERATIONS(VECTOR_CASE)
    default:
        break;
    }
}

hoist_status host_vector(struct device *device, const struct vector_call *call,
                         struct vector_result *result) {
    struct host_device *host = (struct host_device *)device;
    /* OpenBLAS 0.3.21's AVX-512 kernel for a dense complex vector gives wrong sums. */
    struct vector_call as_reals;
    if (call->operation == VECTOR_ASUM && is_complex(call->type) && call->x.stride == 1) {
        as_reals = (struct vector_call){VECTOR_ASUM, real_type(call->type), .n = 2 * call->n,
                                        .x = call->x};
        call = &as_reals;
    }
    any_function *function = &host->vector_routines[call->operation][call->type];
    if (!*function)
        TRY(find(host, call, function));
    if (larger(vector_x_length(call) * labs(call->x.stride),
               vector_y_length(call) * labs(call->y.stride)) > INT32_MAX)
        return FAIL(HOIST_TOO_LARGE, "a vector is too long for BLAS's 32-bit integers");
    struct vector_arguments given;
    vector_arguments(call, &given);
    *result = (struct vector_result){0};
    if (is_complex_dot(call)) {
        union native_scalar sum;
        ((void (*)(int, const void *, int, const void *, int, void *))*function)(
            (int)given.n, given.x, (int)given.incx, given.y, (int)given.incy, &sum);
        result->number = scalar_at(call->type, &sum, 0);
    } else {
        call_fortran(*function, call, &given, result);
    }
    return HOIST_OK;
}
