#include "intercept/inspect.h"

#include <dlfcn.h>
#include <errno.h>

/* The same names serve both widths, and MKL chooses at run time. This length is 3 to a library
 * that reads 32 bits and negative to one that reads 64, which then answers 0. */
static int probe_integer_bits(const struct blas_slot *slot) {
    const int64_t length = (int64_t)0xffffffff00000003;
    const int64_t stride = 1;
    const float values[] = {1, 2, 1};
    int32_t index = 0;
    if (slot->blas.interface == INTERFACE_CBLAS)
        index =
            ((int32_t (*)(int64_t, const float *, int64_t))slot->isamax)(length, values, stride);
    else
        index = ((int32_t (*)(const int64_t *, const float *, const int64_t *))slot->isamax)(
            &length, values, &stride);
    return index > 0 ? 32 : 64;
}

static void *first_defined(void *library, const char *const *names) {
    void *found = NULL;
    for (; !found && *names; names++)
        found = dlsym(library, *names);
    return found;
}

static void gather_hints(struct blas_slot *slot) {
    static const char *const thread_counts[] = {"openblas_get_num_threads",
                                                "openblas_get_num_threads64_",
                                                "scipy_openblas_get_num_threads",
                                                "scipy_openblas_get_num_threads64_",
                                                "MKL_Get_Max_Threads",
                                                "flexiblas_get_num_threads",
                                                NULL};
    static const char *const other_tuned[] = {"bli_info_get_version_str", "ATL_buildinfo",
                                              "lbt_get_config", NULL};
    void *library = dlopen(slot->path, RTLD_LAZY | RTLD_NOLOAD);
    if (library) {
        void *thread_count = first_defined(library, thread_counts);
        slot->blas.thread_count = (int (*)(void))thread_count;
        slot->blas.pool_replacement = dlsym(library, "openblas_threads_callback_");
        slot->blas.run_on_pool = (pool_function)dlsym(library, "gotoblas_pthread");
        slot->blas.is_reference =
            !thread_count && !first_defined(library, other_tuned) && dlsym(library, "dcabs1_");
        dlclose(library);
    }
    dlerror();
}

void inspect(struct blas_slot *slot) {
    int callers_errno = errno;
    gather_hints(slot);
    slot->integer_bits = slot->isamax ? probe_integer_bits(slot) : 64;
    errno = callers_errno;
}
