/* A program's gemv, symv or hemv. */
#ifndef HOIST_BASE_LEVEL2_H
#define HOIST_BASE_LEVEL2_H

#include "base/region.h"
#include "base/routines.h"
#include "base/vector.h"

struct level2_call {
    enum routine routine;
    struct vector_call product;
    bool conjugates_a; /* as row-major order may ask, and no vendor's routine does */
};

/* A call to `routine` with all else zero. */
struct level2_call level2_blank(enum routine routine);

/* Whether the reference routine would accept the arguments. */
bool level2_is_valid(const struct level2_call *call);

struct region level2_matrix(const struct level2_call *call);

bool level2_output_overlaps_input(const struct level2_call *call);

#endif
