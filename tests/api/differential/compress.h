#ifndef HOIST_TESTS_COMPRESS_H
#define HOIST_TESTS_COMPRESS_H

#include "operand.h"

/* Six rounds go through the three formats with both types of index. */
enum { SPARSE_LAYOUTS = 6 };

/* The nonzeros of `a`, shuffled, with some given as two entries. */
hoist_sparse *compress(struct dense a);

#endif
