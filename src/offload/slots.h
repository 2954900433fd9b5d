/* The planner's picture of device memory: which tile is where, and which gives way next. */
#ifndef HOIST_OFFLOAD_SLOTS_H
#define HOIST_OFFLOAD_SLOTS_H

#include <sys/queue.h>

#include "offload/plan.h"

struct tile_slot {
    struct region region;
    bool is_copy; /* trmm's result, kept apart from the input that it will replace */
    int64_t place;
    /* When all that was planned for the slot so far is done with it. */
    struct milestone free_after;
    bool held;
    TAILQ_ENTRY(tile_slot) by_use;
};

struct tile_slots {
    const struct tiling *tiling;
    void *by_region;
    TAILQ_HEAD(, tile_slot) least_used_first;
    int64_t count, bytes;
};

void slots_init(struct tile_slots *slots, const struct tiling *tiling);
void slots_free(struct tile_slots *slots);

/* Sets `is_new` if the tile was not on the device, and has just been given a slot. */
hoist_status slots_find(struct tile_slots *slots, const struct region *region, bool is_copy,
                        struct tile_slot **slot, bool *is_new);

/* A held slot does not give way. */
void slots_hold(struct tile_slots *slots, struct tile_slot *slot, bool held);

#endif
