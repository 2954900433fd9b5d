/* One call's use of a matrix that stays on the device. */
#ifndef HOIST_OFFLOAD_CLAIM_H
#define HOIST_OFFLOAD_CLAIM_H

#include "base/report.h"
#include "transfer/link.h"

struct claim {
    enum route route; /* why not, if there is no watch */
    struct region matrix;
    watch_id watch; /* 0 unless the matrix has proved to be reused */
    bool is_view;   /* of the matrix that is watched */
    struct matrix on_device;
    bool is_hit;
    uint64_t bytes_uploaded;
};

void claim_give_up(struct claim *claim, enum route route);

/* Gives up the claim unless the matrix is unchanged. That must come before a result is written. */
bool claim_confirm(struct claim *claim);

/* For the holder of the device. Finds or makes the copy, or else gives up the claim. A new copy
 * leaves `spare` bytes for the rest of the call. */
hoist_status claim_place(struct claim *claim, struct link *link, size_t spare,
                         struct thread_pool pool);

/* Counts the claim, given where the call ran. A matrix that is of no use there is let go. */
void claim_settle(const struct claim *claim, enum route route, struct traffic *traffic);

#endif
