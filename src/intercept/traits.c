#include "intercept/traits.h"

#include <string.h>

#include "intercept/symbols.h"

static const char *const thread_counts[] = {"openblas_get_num_threads",
                                            "openblas_get_num_threads64_",
                                            "scipy_openblas_get_num_threads",
                                            "scipy_openblas_get_num_threads64_",
                                            "MKL_Get_Max_Threads",
                                            "flexiblas_get_num_threads",
                                            NULL};
static const char *const other_tuned[] = {"bli_info_get_version_str", "ATL_buildinfo",
                                          "lbt_get_config", NULL};

static bool needs(const struct link_map *library, const struct link_map *other) {
    const char *names = symbols_of(library).names;
    for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED &&
            strcmp(names + entry->d_un.d_val, basename(other->l_name)) == 0)
            return true;
    return false;
}

static uintptr_t address_of(const struct symbol_table *table, const char *name, int type) {
    const Elf64_Sym *symbol = symbols_find(table, name, type);
    return symbol ? symbol_address(table, symbol) : 0;
}

static uintptr_t first_function(const struct symbol_table *table, const char *const *names) {
    uintptr_t found = 0;
    for (; !found && *names; names++)
        found = address_of(table, *names, STT_FUNC);
    return found;
}

void traits_learn(struct cpu_blas *blas, const struct link_map *library,
                  const struct link_map *source) {
    if (blas->thread_count || (source != library && !needs(library, source)))
        return;
    struct symbol_table table = symbols_of(source);
    blas->thread_count = (int (*)(void))first_function(&table, thread_counts);
    blas->run_on_pool = (pool_function)address_of(&table, "gotoblas_pthread", STT_FUNC);
    blas->pool_replacement =
        (void *const *)address_of(&table, "openblas_threads_callback_", STT_OBJECT);
    if (blas->thread_count || first_function(&table, other_tuned))
        blas->is_reference = false;
    else if (source == library)
        blas->is_reference = address_of(&table, "dcabs1_", STT_FUNC);
}
