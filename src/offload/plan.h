/* A call as three queues of work, each done in order: uploads, compute steps and downloads.
 * An item waits only for items that were planned before it, so the queues cannot deadlock. */
#ifndef HOIST_OFFLOAD_PLAN_H
#define HOIST_OFFLOAD_PLAN_H

#include "base/blocks.h"
#include "base/status.h"
#include "offload/tiling.h"

/* How many items at the head of each queue must be complete. */
struct milestone {
    int64_t uploads, steps, downloads;
};

/* Places on the device are offsets into the arena. */
enum { OUTSIDE_ARENA = -1 };

struct planned_transfer {
    struct milestone after;
    struct region region;
    int64_t place;
    struct range rows, columns; /* of C; for downloads only */
};

struct planned_step {
    struct milestone after;
    struct level3_call call;       /* with the device's leading dimensions */
    int64_t places[OPERAND_COUNT]; /* OUTSIDE_ARENA if `call` has the address */
    int lane;
};

struct plan {
    struct planned_transfer *uploads, *downloads;
    struct planned_step *steps;
    struct milestone total;
    size_t memory;
    /* Whether the columns of each tile of C depend on those to their right. */
    bool last_column_first;
    bool is_short; /* it ends before the link has settled */
};

hoist_status plan_make(const struct level3_call *call, const struct tiling *tiling,
                       struct plan *plan);
void plan_free(struct plan *plan);

#endif
