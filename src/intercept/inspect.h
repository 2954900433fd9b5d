/* What can be learnt of a BLAS library only once it is running. */
#ifndef HOIST_INTERCEPT_INSPECT_H
#define HOIST_INTERCEPT_INSPECT_H

#include "intercept/registry.h"

/* Fills in the slot's integer width and what the library tells of itself. */
void inspect(struct blas_slot *slot);

#endif
