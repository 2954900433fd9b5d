/* Moves one whole matrix across the link, for work that is not done tile by tile. */
#ifndef HOIST_TRANSFER_MOVE_H
#define HOIST_TRANSFER_MOVE_H

#include "transfer/link.h"

/* Returns when it has arrived. Only a triangle's own part crosses, and a little zero beside its
 * diagonal. Call it under copiers_work. Afterwards the channel's `finished` and `bytes_moved` speak
 * of this move alone. */
hoist_status link_move(struct link *link, enum direction direction, const struct region *region,
                       struct matrix on_device);

/* The same outside copiers_work. */
hoist_status link_move_alone(struct link *link, enum direction direction,
                             const struct region *region, struct matrix on_device,
                             struct thread_pool pool);

/* link_move_alone or device_move, whichever suits a whole rectangle, which may be empty. */
hoist_status link_move_plainly(struct link *link, enum direction direction,
                               const struct region *region, struct matrix on_device);

/* A move with no staging and no copiers, for a whole rectangle that is small or pinned. */
hoist_status device_move(struct device *device, enum direction direction,
                         const struct region *region, struct matrix on_device);

#endif
