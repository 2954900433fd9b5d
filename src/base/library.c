#include "base/library.h"

#include <dlfcn.h>
#include <link.h>

hoist_status library_open(const char *name, void **library) {
    *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    return *library ? HOIST_OK : FAIL(HOIST_NO_LIBRARY, "%s", dlerror());
}

hoist_status library_function(void *library, const char *symbol, any_function *function) {
    *function = (any_function)dlsym(library, symbol);
    return *function ? HOIST_OK : FAIL(HOIST_NO_LIBRARY, "%s", dlerror());
}

const char *library_path(void *library) {
    struct link_map *map = NULL;
    return dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}
