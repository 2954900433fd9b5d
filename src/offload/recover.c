#include "offload/recover.h"

static hoist_status run_on_cpu(const void *blas, const struct level3_call *call) {
    cpu_blas_level3(blas, call);
    return HOIST_OK;
}

void recover(const struct level3_call *call, const struct plan *plan, struct progress delivered,
             const struct cpu_blas *blas) {
    struct step_runner cpu = {run_on_cpu, blas};
    for (int64_t i = delivered.transfers; i < plan->total.downloads; i++) {
        struct range rows = plan->downloads[i].rows;
        struct range columns = plan->downloads[i].columns;
        if (i == delivered.transfers) {
            columns.first += plan->last_column_first ? 0 : delivered.columns;
            columns.count -= delivered.columns;
        }
        if (plan->downloads[i].region.part == PART_UPPER)
            compute_block(call, range_between(rows.first, columns.first), columns, cpu);
        compute_block(call, plan->downloads[i].region.part == PART_ALL ? rows : columns, columns,
                      cpu);
    }
}
