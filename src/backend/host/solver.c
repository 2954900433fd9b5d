/* The host back end's solver: the system's LAPACK, which has 32-bit integers. */
#include <dlfcn.h>

#include "backend/host/host.h"
#include "base/cpu_lapack.h"

static const struct cpu_blas *library_of(struct device *device) {
    return &((struct host_device *)device)->blas;
}

hoist_status host_open_lapack(void **library) {
    /* LAPACK calls itself by name, and the program's may have those names with wider integers. */
    bool must_bind_to_itself = dlsym(RTLD_DEFAULT, "ilaenv_");
    const char *const names[] = {"liblapack.so.3", "libopenblas.so.0"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        *library = dlopen(names[i], RTLD_LAZY | RTLD_NODELETE | RTLD_NOLOAD);
        if (!*library)
            *library = dlopen(names[i], RTLD_LAZY | RTLD_NODELETE |
                                            (must_bind_to_itself ? RTLD_DEEPBIND : 0));
        if (*library)
            return HOIST_OK;
    }
    return FAIL(HOIST_NO_LIBRARY, "no liblapack.so.3 or libopenblas.so.0 on the loader's path");
}

static hoist_status start(struct device *device) {
    void *library = NULL;
    TRY(host_open_lapack(&library));
    return host_find_routines(library, FIRST_LAPACK_ROUTINE, FIRST_HELPER,
                              &((struct host_device *)device)->blas);
}

/* No query tells the real and integer workspace of an SVD or of geev. */
static struct workspace_sizes sizes_for(struct device *device, const struct lapack_call *call) {
    struct workspace_sizes sizes = cpu_lapack_best_workspace(library_of(device), call);
    int64_t n = smaller(call->m, call->n);
    /* In single precision the answer may have been rounded down. */
    sizes.lwork += sizes.lwork >> 22;
    sizes.lrwork += sizes.lrwork >> 22;
    if (call->job_u && is_complex(call->type))
        sizes.lrwork = 7 * n + (call->family == FAMILY_GESDD ? 5 * n * n : 0);
    sizes.liwork = larger(sizes.liwork, 8 * n);
    return sizes;
}

static hoist_status workspace(struct device *device, const struct lapack_call *call,
                              size_t *bytes) {
    struct workspace_sizes sizes = sizes_for(device, call);
    if (larger(sizes.lwork, sizes.lrwork) > INT32_MAX || larger(call->m, call->n) > INT32_MAX)
        return FAIL(HOIST_TOO_LARGE, "too large for LAPACK's 32-bit integers");
    *bytes = (size_t)((sizes.lwork + sizes.lrwork + sizes.liwork) * element_size(call->type));
    return HOIST_OK;
}

static hoist_status run(struct device *device, const struct lapack_call *call, char *memory,
                        int64_t *info) {
    struct workspace_sizes sizes = sizes_for(device, call);
    struct lapack_call narrow = *call;
    narrow.lwork = sizes.lwork;
    narrow.lrwork = sizes.lrwork;
    narrow.liwork = sizes.liwork;
    narrow.work = memory;
    narrow.rwork = memory + sizes.lwork * element_size(call->type);
    narrow.iwork = narrow.pivots = memory + (sizes.lwork + sizes.lrwork) * element_size(call->type);
    for (int64_t i = 0; call->family == FAMILY_GETRS && i < call->n; i++) {
        int64_t pivot = integer_at(64, call->pivots, i);
        if (pivot < 1 || pivot > call->n)
            return FAIL(HOIST_BAD_ARGUMENT, "'pivots' holds %ld, which names no row", pivot);
        set_integer(32, narrow.pivots, i, pivot);
    }
    *info = cpu_lapack_call(library_of(device), &narrow);
    for (int64_t i = 0; call->family == FAMILY_GETRF && i < smaller(call->m, call->n); i++)
        set_integer(64, call->pivots, i, integer_at(32, narrow.pivots, i));
    return HOIST_OK;
}

const struct solver host_solver = {
    .start = start,
    .workspace = workspace,
    .run = run,
};
