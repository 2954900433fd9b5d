/* Compiled kernels on disk, in $XDG_CACHE_HOME/hoist. A file that is missing, damaged or cannot be
 * written costs only the time to compile. */
#ifndef HOIST_BACKEND_KERNEL_CACHE_H
#define HOIST_BACKEND_KERNEL_CACHE_H

#include "base/util.h"

/* `data` is from malloc. */
struct binary {
    char *data;
    size_t bytes;
};

/* `compiler` names all that decides the binary but the source. */
uint64_t kernel_cache_key(const char *source, const char *compiler);

/* Has no data unless the key is there. */
struct binary kernel_cache_load(uint64_t key);
void kernel_cache_store(uint64_t key, struct binary binary);

#endif
