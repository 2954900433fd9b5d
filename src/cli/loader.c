#include "cli/loader.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INTERCEPT_LIBRARY "libhoist-intercept.so"
#define AUDIT_LIBRARY "libhoist-audit.so"

/* Under any auditor, glibc lays out static TLS before it has seen the program's libraries (its bug
 * 31991), and those that need some, like jemalloc, fail to load. More comes out of every stack. */
#define TLS_TUNABLE "glibc.rtld.optional_static_tls="
enum { SPARE_STATIC_TLS = 4096 };

hoist_status set_variable(const char *name, const char *value) {
    if (setenv(name, value, 1) != 0)
        return FAIL_WITH_CODE(HOIST_SYSTEM_ERROR, errno, "cannot set %s: %s", name,
                              strerror(errno));
    return HOIST_OK;
}

/* Appends `item` to a list, in place of any item that contains `key`. */
static hoist_status put_in_list(const char *name, const char *separators, const char *key,
                                const char *item) {
    const char *old = getenv(name);
    char *list = malloc((old ? strlen(old) : 0) + strlen(item) + 2);
    if (!list)
        return FAIL(HOIST_NO_MEMORY, "out of memory");
    char *end = list;
    for (const char *at = old && *old ? old : NULL; at;) {
        size_t length = strcspn(at, separators);
        if (!memmem(at, length, key, strlen(key))) {
            end = mempcpy(end, at, length);
            *end++ = (char)(at[length] ? at[length] : ':');
        }
        at = at[length] ? at + length + 1 : NULL;
    }
    stpcpy(end, item);
    hoist_status status = set_variable(name, list);
    free(list);
    return status;
}

static hoist_status find_own_libraries(char folder[PATH_MAX]) {
    char self[PATH_MAX];
    char relative[PATH_MAX + sizeof HOIST_PRIVATE_LIBRARIES];
    if (!realpath("/proc/self/exe", self))
        return FAIL_WITH_CODE(HOIST_SYSTEM_ERROR, errno, "/proc/self/exe: %s", strerror(errno));
    *strrchr(self, '/') = '\0';
    snprintf(relative, sizeof relative, "%s/" HOIST_PRIVATE_LIBRARIES, self);
    if (!realpath(relative, folder))
        return FAIL(HOIST_NO_LIBRARY, "Hoist's libraries are missing from %s", relative);
    if (strpbrk(folder, ":;"))
        return FAIL(HOIST_BAD_ARGUMENT,
                    "the loader cannot take a path with ':' or ';': move Hoist out of %s", folder);
    return HOIST_OK;
}

static hoist_status add_library(const char *variable, const char *separators, const char *folder,
                                const char *file) {
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    if (access(path, R_OK) != 0)
        return FAIL_WITH_CODE(HOIST_NO_LIBRARY, errno, "%s: %s", path, strerror(errno));
    /* LD_PRELOAD splits at spaces, and LD_AUDIT ignores a name of NAME_MAX or more. */
    if (!strpbrk(path, separators) && strlen(path) < NAME_MAX)
        return put_in_list(variable, separators, file, path);
    TRY(put_in_list("LD_LIBRARY_PATH", ":", folder, folder));
    return put_in_list(variable, separators, file, file);
}

static hoist_status widen_static_tls(void) {
    const char *tunables = getenv("GLIBC_TUNABLES");
    const char *own = tunables ? strstr(tunables, TLS_TUNABLE) : NULL;
    if (own && strtoul(own + strlen(TLS_TUNABLE), NULL, 0) >= SPARE_STATIC_TLS)
        return HOIST_OK;
    char setting[64];
    snprintf(setting, sizeof setting, TLS_TUNABLE "%d", SPARE_STATIC_TLS);
    return put_in_list("GLIBC_TUNABLES", ":", TLS_TUNABLE, setting);
}

hoist_status loader_prepare(void) {
    char folder[PATH_MAX];
    TRY(find_own_libraries(folder));
    TRY(add_library("LD_PRELOAD", ": ", folder, INTERCEPT_LIBRARY));
    TRY(add_library("LD_AUDIT", ":", folder, AUDIT_LIBRARY));
    /* A program built with AddressSanitizer otherwise refuses to start behind any preload. */
    TRY(put_in_list("ASAN_OPTIONS", ":, ", "verify_asan_link_order=", "verify_asan_link_order=0"));
    return widen_static_tls();
}
