#include "base/cpu_lapack.h"

#include "base/lapack_abi.h"

int64_t cpu_lapack_call(const struct cpu_blas *library, const struct lapack_call *call) {
    int64_t info = 0;
    struct lapack_call *given = &(struct lapack_call){0};
    *given = *call;
    given->info = &info;
#define LAPACK_CASE(name, family, type, domain, ...)                                         \
    case ROUTINE_##name:                                                                     \
        ((void (*)(LAPACK_PARAMETERS(family, domain)))library->routines[ROUTINE_##name])(    \
            LAPACK_ARGUMENTS(family, domain, ADDRESS_OF, ADDRESS_OF, VALUE_OF, LENGTH_ONE)); \
        break;
    switch (lapack_routine(call)) {
        LAPACK_ROUTINES(LAPACK_CASE, )
        LAPACK_HELPERS(LAPACK_CASE, )
    default:
        break;
    }
    return (int32_t)info;
}

/* An overflow in the library may give any number. */
static int64_t size_from(double answer) {
    return answer >= 0 && answer < 0x1p62 ? (int64_t)answer : INT64_MAX;
}

struct workspace_sizes cpu_lapack_best_workspace(const struct cpu_blas *library,
                                                 const struct lapack_call *call) {
    if (!takes_workspace(call->family))
        return (struct workspace_sizes){0};
    union native_scalar work = {.doubles = {0}};
    union native_scalar rwork = work;
    int64_t iwork = 0;
    struct lapack_call query = *call;
    query.work = &work;
    query.rwork = &rwork;
    query.iwork = &iwork;
    query.lwork = query.lrwork = query.liwork = -1;
    cpu_lapack_call(library, &query);
    return (struct workspace_sizes){size_from(real_at(call->type, &work, 0)),
                                    size_from(real_at(call->type, &rwork, 0)), iwork};
}
