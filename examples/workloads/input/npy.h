/* NumPy's .npy format, as numpy.lib.format describes it. */
#ifndef NPY_H
#define NPY_H

#include "source.h"
#include "table.h"

#include <stdbool.h>

bool is_npy(const struct source *source);

/* An array of one dimension becomes a column. The values need not be finite. */
struct table read_npy(struct source *source);

#endif
