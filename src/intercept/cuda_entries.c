/* Hoist tracks no writes in a program that uses CUDA itself. That may pin any memory without a
 * trace, and its kernels fault on a mapping that has a userfaultfd. */
#include "intercept/registry.h"
#include "offload/lease.h"
#include "transfer/watch.h"

/* None takes more arguments, and all are integers or pointers. */
typedef int cuda_door(void *, void *, void *, void *, void *);

#define ENTRY(name)                                                                  \
    EXPORTED cuda_door hoist_##name;                                                 \
    int hoist_##name(void *a, void *b, void *c, void *d, void *e) {                  \
        if (!lease_is_held_here())                                                   \
            watch_give_way();                                                        \
        return ((cuda_door *)hoist_registry.cuda_doors[DOOR_##name])(a, b, c, d, e); \
    }

CUDA_DOORS(ENTRY)
