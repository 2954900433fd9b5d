/* Finishes on the CPU what the device left undone. */
#ifndef HOIST_OFFLOAD_RECOVER_H
#define HOIST_OFFLOAD_RECOVER_H

#include "base/cpu_blas.h"
#include "offload/plan.h"
#include "transfer/channel.h"

/* Results reach the program in the plan's order, so all that comes after `delivered` still has
 * its old values, and every input that it needs is intact. */
void recover(const struct level3_call *call, const struct plan *plan, struct progress delivered,
             const struct cpu_blas *blas);

#endif
