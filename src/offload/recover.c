#include "offload/recover.h"

static void compute_block(const struct level3_call *call, const struct cpu_blas *blas,
                          struct range rows, struct range columns) {
    struct range terms[3] = {{0, call->k}};
    if (is_sided(call->operation)) {
        struct range diagonal = call->side == 'L' ? rows : columns;
        struct range before = range_between(0, diagonal.first);
        struct range after = range_between(range_end(diagonal), call->k);
        bool backwards = works_backwards(call);
        /* trsm uses the part that is already worked, and trmm the part that is not. */
        if (call->operation != OP_TRMM)
            terms[0] = backwards ? after : before;
        else
            terms[0].count = 0;
        terms[1] = diagonal;
        if (call->operation != OP_TRSM)
            terms[2] = backwards ? before : after;
    }
    bool opens = true;
    for (size_t term = 0; term < COUNT_OF(terms) && rows.count > 0; term++) {
        if (terms[term].count == 0)
            continue;
        struct block_step steps[MAX_BLOCK_STEPS];
        int count = block_steps(
            call, (struct block){rows, columns, terms[term], .may_spill = false}, opens, steps);
        for (int i = 0; i < count; i++)
            cpu_blas_level3(blas, &steps[i].call);
        opens = false;
    }
}

void recover(const struct level3_call *call, const struct plan *plan, struct progress delivered,
             const struct cpu_blas *blas) {
    for (int64_t i = delivered.transfers; i < plan->total.downloads; i++) {
        struct range rows = plan->downloads[i].rows;
        struct range columns = plan->downloads[i].columns;
        if (i == delivered.transfers) {
            columns.first += plan->last_column_first ? 0 : delivered.columns;
            columns.count -= delivered.columns;
        }
        if (plan->downloads[i].region.part == PART_UPPER)
            compute_block(call, blas, range_between(rows.first, columns.first), columns);
        compute_block(call, blas, plan->downloads[i].region.part == PART_ALL ? rows : columns,
                      columns);
    }
}
