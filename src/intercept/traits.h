/* What a BLAS library's other symbols tell of it. The auditor gathers this, because a BLAS call
 * must not wait for the loader's lock: a constructor that holds it may be waiting for the call. */
#ifndef HOIST_INTERCEPT_TRAITS_H
#define HOIST_INTERCEPT_TRAITS_H

#include <link.h>

#include "base/cpu_blas.h"

/* Learns from `source` if it is the library itself, or one that the library needs. */
void traits_learn(struct cpu_blas *blas, const struct link_map *library,
                  const struct link_map *source);

#endif
