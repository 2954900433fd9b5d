#include "api/placement.h"

#include "api/steps.h"
#include "offload/attempt.h"

/* Less may be free than the device says. */
static hoist_status make_room(struct link *link, const struct level3_call *call,
                              struct tiling *tiling) {
    const struct device_speed *speed = &link->device->info.speed;
    tiling_choose(speed, call, NO_MEMORY_LIMIT, tiling);
    if (tiling->memory <= (double)link->arena_bytes)
        return HOIST_OK;
    size_t memory = 0;
    TRY(link_arena_limit(link, &memory));
    hoist_status status = FAIL(HOIST_NO_MEMORY, "only %zu bytes of device memory are free", memory);
    for (; status == HOIST_NO_MEMORY && memory >= MIB && tiling_choose(speed, call, memory, tiling);
         memory = (size_t)tiling->memory / 2)
        status = link_grow_arena(link, (size_t)tiling->memory);
    return status;
}

static hoist_status stream(struct link *link, const struct level3_call *call) {
    struct tiling tiling;
    TRY(make_room(link, call, &tiling));
    struct attempt attempt;
    hoist_status status = attempt_run(&attempt, link, call, &tiling, (struct thread_pool){0});
    plan_free(&attempt.plan);
    return status;
}

static void scale_on_host(const struct level3_call *call) {
    struct region c = level3_operand(call, OPERAND_C);
    for (int64_t column = 0; column < c.columns; column++) {
        struct range rows = region_rows(&c, column);
        for (int64_t row = rows.first; row < range_end(rows); row++) {
            int64_t at = row + column * c.ld;
            struct scalar value =
                is_zero(call->beta) ? SCALAR_ZERO : scalar_at(call->type, c.data, at);
            if (row == column && c.diagonal == DIAGONAL_REAL)
                value.imaginary = 0;
            set_scalar(call->type, c.data, at, scalar_product(call->type, call->beta, value));
        }
    }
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
        if (!placed->is_on_host[operand] || region.rows == 0 ||
            (works_in_place && operand == OPERAND_B))
            continue;
        copy = new_matrix(trip, region.rows, region.columns);
        if (!is_output || works_in_place || level3_reads_output(&call))
            upload(trip, region, copy);
        call.matrices[operand] = matrix_of(copy);
    }
    if (works_in_place)
        call.matrices[OPERAND_B] = call.matrices[OPERAND_C];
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
    if (!is_live(request) || call->m == 0 || call->n == 0 ||
        (has_no_terms(call) && is_one(call->beta)))
        return;
    if (has_no_terms(call) && placed->is_on_host[OPERAND_C])
        scale_on_host(call);
    else if (has_no_terms(call))
        scale_output(request, *call);
    else if (visitors == 0)
        ON_DEVICE(request, level3, MAIN_LANE, call);
    else if (visitors < OPERAND_COUNT)
        travel(request, with_visitors, placed, 0);
    else if (on_device(request))
        request->status = stream(request->context->link, call);
}
