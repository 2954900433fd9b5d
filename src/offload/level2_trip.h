/* One gemv, symv or hemv on a device. */
#ifndef HOIST_OFFLOAD_LEVEL2_TRIP_H
#define HOIST_OFFLOAD_LEVEL2_TRIP_H

#include "base/level2.h"
#include "offload/claim.h"

struct level2_trip {
    const struct level2_call *call;
    struct claim *claim;
    bool may_upload; /* the matrix for this call alone, if the claim falls through */
    struct link *link;
    struct thread_pool pool;
    struct traffic traffic;
    enum route route; /* unless it is OFFLOADED, the program's library can still make the call */
};

/* Call it inside the back end's enter and leave. */
hoist_status level2_run(struct level2_trip *trip);

#endif
