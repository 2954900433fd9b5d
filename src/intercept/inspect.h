/* What can be learnt of a BLAS library only once it is running. */
#ifndef HOIST_INTERCEPT_INSPECT_H
#define HOIST_INTERCEPT_INSPECT_H

#include "intercept/registry.h"

/* Fills in the slot's integer width and its hints for the cost model. */
void inspect(struct blas_slot *slot);

#endif
