/* What /proc says of the process's memory: whether anything but a page fault here can change it. */
#ifndef HOIST_TRANSFER_MAPPINGS_H
#define HOIST_TRANSFER_MAPPINGS_H

#include "base/region.h"
#include "base/status.h"

/* Fails unless the pages are private and anonymous, and none can be pinned for DMA, CUDA aside.
 * `around` is the whole of each mapping that they lie in. */
hoist_status mappings_check(struct range pages, struct range *around);

#endif
