/* A device with all that it takes to feed it: copy threads, both channels, and working memory. */
#ifndef HOIST_TRANSFER_LINK_H
#define HOIST_TRANSFER_LINK_H

#include "transfer/channel.h"
#include "transfer/residents.h"

struct link {
    struct device *device;
    struct copiers *copiers;
    struct channel up, down;
    char *arena; /* device memory, kept from call to call */
    size_t arena_bytes;
    struct residents residents;
    size_t memory_limit; /* for those two */
};

/* Takes over the device, and closes it on failure. */
hoist_status link_open(struct device *device, int copier_count, size_t chunk_bytes,
                       struct link **link);
void link_close(struct link *link);

/* The rest is called inside the back end's enter and leave. */

/* How large the arena could be made, leaving some room to the vendor's libraries. */
hoist_status link_arena_limit(struct link *link, size_t *bytes);

/* Does not keep the contents. Residents give way to it. */
hoist_status link_grow_arena(struct link *link, size_t bytes);
void link_release_arena(struct link *link);

/* Gives a copy its memory, if that leaves room for an arena of `spare` bytes. */
hoist_status link_add_resident(struct link *link, struct resident *copy, size_t spare);

/* Ends a round of a loop that polls the device: helps the copiers, or waits a little. */
void link_end_round(struct link *link, bool advanced, int64_t *idle_rounds);

#endif
