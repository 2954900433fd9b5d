/* The memory behind a context's arrays. A view names its allocation, so that one that is stale or
 * out of bounds is found before a kernel meets it. */
#ifndef HOIST_API_ALLOCATIONS_H
#define HOIST_API_ALLOCATIONS_H

#include <stdbool.h>

#include "base/status.h"

struct allocation {
    uint64_t name; /* its slot in the low half; 0 if that is vacant */
    char *data;
    int64_t bytes;
    bool needs_release;
};

struct allocations {
    struct allocation *slots;
    uint32_t count, first_vacant;
};

/* Null if it has been freed. */
static inline struct allocation *allocation_named(const struct allocations *table, uint64_t name) {
    uint32_t slot = (uint32_t)name;
    return name && slot < table->count && table->slots[slot].name == name ? &table->slots[slot]
                                                                          : NULL;
}

/* Gives a new name, with the rest to fill in. */
hoist_status allocation_add(struct allocations *table, struct allocation **allocation);
void allocation_remove(struct allocations *table, struct allocation *allocation);

#endif
