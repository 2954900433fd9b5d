#include "api/allocations.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Over all contexts, since a new one may have the address of one that was closed. */
static _Atomic uint32_t names_given;

hoist_status allocation_add(struct allocations *table, struct allocation **allocation) {
    uint32_t slot = table->first_vacant;
    while (slot < table->count && table->slots[slot].name)
        slot++;
    if (slot == table->count) {
        uint32_t count = 2 * slot + 16;
        struct allocation *more = count > slot ? realloc(table->slots, count * sizeof *more) : NULL;
        if (!more)
            return FAIL(HOIST_NO_MEMORY, "out of host memory");
        memset(more + slot, 0, (count - slot) * sizeof *more);
        table->slots = more;
        table->count = count;
    }
    uint64_t serial = atomic_fetch_add(&names_given, 1) % UINT32_MAX + 1;
    table->slots[slot] = (struct allocation){.name = serial << 32 | slot};
    table->first_vacant = slot + 1;
    *allocation = &table->slots[slot];
    return HOIST_OK;
}

void allocation_remove(struct allocations *table, struct allocation *allocation) {
    table->first_vacant = (uint32_t)smaller(table->first_vacant, allocation - table->slots);
    allocation->name = 0;
}
