/* What /proc says of the process's memory: whether anything but a page fault here can change it. */
#ifndef HOIST_TRANSFER_MAPPINGS_H
#define HOIST_TRANSFER_MAPPINGS_H

#include "base/region.h"
#include "base/status.h"

struct mappings {
    struct range around; /* the whole of each mapping that the pages lie in */
    bool has_nvidia;     /* its driver may have pinned some, which only CUDA can tell */
};

/* Fails unless the pages are private and anonymous, and none can be pinned for DMA, CUDA aside. */
hoist_status mappings_check(struct range pages, struct mappings *mappings);

#endif
