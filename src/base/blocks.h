/* The algebra of cutting a level-3 call into blocks. The device's plan, the CPU's recovery and
 * OpenCL's routines are made of these steps.
 *
 * Every routine gives C(i, j) as a sum over l of L(i, l) R(l, j). A term away from a triangle's
 * diagonal is a gemm, and a term on it is a smaller call of the routine itself. */
#ifndef HOIST_BASE_BLOCKS_H
#define HOIST_BASE_BLOCKS_H

#include "base/level3.h"
#include "base/status.h"

/* If A is a triangle, `inner` equals or avoids the range of C that A acts on. If C is one, `rows`
 * equals or avoids `columns`. */
struct block {
    struct range rows, columns, inner;
    /* C is a copy, so a step on its diagonal may fill the other triangle too. */
    bool may_spill;
};

enum { MAX_BLOCK_STEPS = 2 };

struct block_step {
    struct level3_call call;
    struct region output; /* what is wanted of the call's C */
    /* The input that is a finished part of C, as in trsm; OPERAND_COUNT if there is none. */
    enum operand finished_input;
};

/* trmm and trsm work in place, so their blocks must be taken from one end of the triangle: the end
 * where trsm needs no other result, and trmm spoils no other input. */
bool works_backwards(const struct level3_call *call);

/* The steps that add one term to a block of C. `opens` says that it is the block's first term.
 * For trmm the diagonal term must be the first, and for trsm the last. */
int block_steps(const struct level3_call *call, struct block block, bool opens,
                struct block_step steps[MAX_BLOCK_STEPS]);

struct step_runner {
    hoist_status (*run)(const void *context, const struct level3_call *call);
    const void *context;
};

/* Runs those steps. */
hoist_status add_term(const struct level3_call *call, struct block block, bool opens,
                      struct step_runner runner);

/* Runs the steps of every term of a block. trsm's B must be its C. */
hoist_status compute_block(const struct level3_call *call, struct range rows, struct range columns,
                           struct step_runner runner);

#endif
