/* The copies of watched matrices that a device holds. Call these inside its enter and leave. A
 * copy's watch ends with it, so that its matrix must earn the next upload. */
#ifndef HOIST_TRANSFER_RESIDENTS_H
#define HOIST_TRANSFER_RESIDENTS_H

#include "backend/backend.h"
#include "transfer/watch.h"

struct resident {
    watch_id watch;
    struct region region;
    struct matrix on_device;
    size_t bytes;
    uint64_t last_call;
};

struct residents {
    struct resident copies[MAX_WATCHES];
    int count;
    uint64_t call; /* those that this one uses do not give way */
};

size_t residents_bytes(const struct residents *residents, bool only_in_use);

/* Finds `part` in the copy of a watched matrix, and marks that as in use. */
bool residents_find(struct residents *residents, watch_id watch, const struct region *part,
                    struct matrix *on_device);

/* Frees the copy that was used least recently. False if all are in use. */
bool residents_evict(struct residents *residents, struct device *device);

/* Frees the copies whose watch has ended. */
void residents_end_call(struct residents *residents, struct device *device);

void residents_release(struct residents *residents, struct device *device);

#endif
