/* Runs a plan: the calling thread starts each item as soon as what it waits for is complete. */
#ifndef HOIST_OFFLOAD_PIPELINE_H
#define HOIST_OFFLOAD_PIPELINE_H

#include "offload/plan.h"
#include "transfer/link.h"

/* The link's arena must hold the plan. After a failure, `link->down.finished` says which results
 * have reached the program's matrix; no others will. */
hoist_status pipeline_run(struct link *link, const struct plan *plan, struct thread_pool pool);

#endif
