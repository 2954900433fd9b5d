#include "api/placement.h"

#include "api/steps.h"
#include "offload/attempt.h"

static bool has_no_terms(const struct level3_call *call) {
    return call->k == 0 || is_zero(call->alpha);
}

static hoist_status stream(struct link *link, const struct level3_call *call) {
    struct tiling tiling;
    tiling_choose(&link->device->info.speed, call, NO_MEMORY_LIMIT, &tiling);
    size_t memory = link->arena_bytes;
    if (tiling.memory > (double)memory)
        TRY(link_arena_limit(link, &memory));
    if (!tiling_choose(&link->device->info.speed, call, memory, &tiling))
        return FAIL(HOIST_NO_MEMORY, "only %zu bytes of device memory are free", memory);
    struct attempt attempt;
    hoist_status status = attempt_run(&attempt, link, call, &tiling, (struct thread_pool){0});
    plan_free(&attempt.plan);
    return status;
}

/* Gives each operand on the host a place on the device for this one call. */
static void with_visitors(struct trip *trip) {
    const struct placed_call *placed = trip->job;
    struct level3_call call = placed->call;
    bool works_in_place = is_triangular(call.operation);
    struct device_matrix copy = {0};
    for (enum operand operand = 0; operand < OPERAND_COUNT; operand++) {
        struct region region = level3_operand(&call, operand);
        bool is_output = operand == OPERAND_C;
        bool is_unused = has_no_terms(&call) || (works_in_place && operand == OPERAND_B);
        if (!placed->is_on_host[operand] || region.rows == 0 || (is_unused && !is_output))
            continue;
        copy = new_matrix(trip, region.rows, region.columns);
        if (!is_output || works_in_place || level3_reads_output(&call))
            upload(trip, region, copy);
        call.matrices[operand] = matrix_of(copy);
    }
    if (works_in_place)
        call.matrices[OPERAND_B] = call.matrices[OPERAND_C];
    if (has_no_terms(&call))
        call = scaling_call(call, new_matrix(trip, larger(call.m, call.n), 1).data);
    struct device *device = trip->link->device;
    if (trip_is_live(trip))
        trip->status = device->backend->level3(device, MAIN_LANE, &call);
    finish_work(trip);
    if (placed->is_on_host[OPERAND_C])
        download(trip, copy, level3_operand(&placed->call, OPERAND_C));
}

void run_level3(struct request *request, const struct placed_call *placed) {
    const struct level3_call *call = &placed->call;
    if (!is_live(request))
        return;
    int visitors = 0;
    for (enum operand operand = 0; operand < OPERAND_COUNT; operand++)
        visitors += placed->is_on_host[operand];
    if (request->context->description.backend == HOIST_HOST)
        visitors = 0;
    if (visitors > 0)
        wait_for_work(request);
    if (call->m == 0 || call->n == 0 || (has_no_terms(call) && is_one(call->beta)))
        return;
    if (visitors == 0 && has_no_terms(call))
        scale_output(request, *call);
    else if (visitors == 0)
        ON_DEVICE(request, level3, MAIN_LANE, call);
    else if (visitors < OPERAND_COUNT || has_no_terms(call))
        travel(request, with_visitors, placed, 0);
    else if (on_device(request))
        request->status = stream(request->context->link, call);
}
