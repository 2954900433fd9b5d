/* Which of a program's matrices are used again and again, unchanged.
 *
 * A matrix is first only sampled. Once keeping it would have saved about what that costs, it is
 * watched, and if the next call finds it unwritten it has proved itself. Nothing here reads a
 * clock. */
#ifndef HOIST_OFFLOAD_REUSE_H
#define HOIST_OFFLOAD_REUSE_H

#include "offload/claim.h"

/* An input of one call. */
struct prospect {
    struct region matrix;
    double gain; /* the seconds that the call would save if the device had the matrix */
    bool needs_solver;
};

/* Whether the matrix is large enough to be worth a prospect. */
bool may_be_kept(const struct options *options, const struct region *matrix);

/* Notes the use. The caller holds its signals. */
struct claim reuse_claim(const struct options *options, const struct prospect *prospect);

void reuse_after_fork(void);

#endif
