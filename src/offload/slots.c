#include "offload/slots.h"

#include <search.h>
#include <stdlib.h>

#include "transfer/pack.h"

/* Tiles are known by the memory that they cover, so two operands that are one array cross once. */
static int compare_tiles(const void *left, const void *right) {
    const struct tile_slot *a = left;
    const struct tile_slot *b = right;
    const int64_t differences[] = {
        (intptr_t)a->region.data - (intptr_t)b->region.data,
        a->region.ld - b->region.ld,
        a->region.rows - b->region.rows,
        a->region.columns - b->region.columns,
        (int)a->region.part - (int)b->region.part,
        a->is_copy - b->is_copy,
    };
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

void slots_init(struct tile_slots *slots, const struct tiling *tiling) {
    *slots = (struct tile_slots){.tiling = tiling};
    TAILQ_INIT(&slots->least_used_first);
}

void slots_free(struct tile_slots *slots) {
    tdestroy(slots->by_region, free);
}

/* Returns a slot that is in neither the tree nor the list. */
static struct tile_slot *vacant_slot(struct tile_slots *slots, const struct region *region) {
    const struct tiling *tiling = slots->tiling;
    if (tiling->slot_count > 0 && slots->count == tiling->slot_count) {
        struct tile_slot *oldest = TAILQ_FIRST(&slots->least_used_first);
        TAILQ_REMOVE(&slots->least_used_first, oldest, by_use);
        tdelete(oldest, &slots->by_region, compare_tiles);
        return oldest;
    }
    struct tile_slot *slot = calloc(1, sizeof *slot);
    if (slot) {
        slot->place = slots->bytes;
        slots->count++;
        slots->bytes += tiling->slot_count > 0 ? tiling->slot_bytes
                                               : round_up(packed_bytes(region), TILE_ALIGNMENT);
    }
    return slot;
}

hoist_status slots_find(struct tile_slots *slots, const struct region *region, bool is_copy,
                        struct tile_slot **slot, bool *is_new) {
    struct tile_slot wanted = {.region = *region, .is_copy = is_copy};
    struct tile_slot **found = tfind(&wanted, &slots->by_region, compare_tiles);
    *is_new = !found;
    if (found) {
        *slot = *found;
        slots_hold(slots, *slot, (*slot)->held);
        return HOIST_OK;
    }
    struct tile_slot *vacant = vacant_slot(slots, region);
    if (vacant) {
        vacant->region = *region;
        vacant->is_copy = is_copy;
    }
    if (!vacant || !tsearch(vacant, &slots->by_region, compare_tiles)) {
        free(vacant);
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    }
    TAILQ_INSERT_TAIL(&slots->least_used_first, vacant, by_use);
    *slot = vacant;
    return HOIST_OK;
}

void slots_hold(struct tile_slots *slots, struct tile_slot *slot, bool held) {
    if (!slot->held)
        TAILQ_REMOVE(&slots->least_used_first, slot, by_use);
    if (!held)
        TAILQ_INSERT_TAIL(&slots->least_used_first, slot, by_use);
    slot->held = held;
}
