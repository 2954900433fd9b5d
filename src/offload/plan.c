#include "offload/plan.h"

#include <stdlib.h>

#include "backend/backend.h"
#include "offload/slots.h"
#include "transfer/pack.h"

struct planner {
    const struct level3_call *call;
    const struct tiling *tiling;
    struct plan *plan;
    struct milestone capacity;
    struct tile_slots slots;
};

/* A tile of C, counted from the end where the work starts. */
struct position {
    int64_t row, column;
};

/* Makes room for one more item. */
#define RESERVE(planner, queue)                                               \
    reserve((void **)&(planner)->plan->queue, sizeof *(planner)->plan->queue, \
            (planner)->plan->total.queue, &(planner)->capacity.queue)

static hoist_status reserve(void **items, size_t item_size, int64_t count, int64_t *capacity) {
    if (count < *capacity)
        return HOIST_OK;
    int64_t wanted = larger(16, 2 * count);
    void *grown = reallocarray(*items, (size_t)wanted, item_size);
    if (!grown)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    *items = grown;
    *capacity = wanted;
    return HOIST_OK;
}

static struct range tile_range(int64_t position, int64_t tile, int64_t length, bool backwards) {
    int64_t first = (backwards ? divide_up(length, tile) - 1 - position : position) * tile;
    return (struct range){first, smaller(tile, length - first)};
}

static struct block block_of(const struct planner *planner, struct position at, int64_t term) {
    const struct level3_call *call = planner->call;
    struct extents tile = planner->tiling->tile;
    bool backwards = works_backwards(call);
    return (struct block){tile_range(at.row, tile.m, call->m, backwards && call->side == 'L'),
                          tile_range(at.column, tile.n, call->n, backwards && call->side == 'R'),
                          tile_range(term, tile.k, call->k, backwards),
                          squares_diagonal_tiles(call, planner->tiling)};
}

/* Which terms of the sum a tile has. */
static struct range terms_of(const struct planner *planner, struct position at) {
    const struct level3_call *call = planner->call;
    int64_t all = planner->tiling->grid.k;
    int64_t diagonal = call->side == 'L' ? at.row : at.column;
    if (is_triangular(call->operation))
        return call->operation == OP_TRSM ? range_between(0, diagonal + 1)
                                          : range_between(diagonal, all);
    bool outside = call->uplo == 'L' ? at.row < at.column : at.row > at.column;
    return range_between(0, is_rank_update(call->operation) && outside ? 0 : all);
}

/* A tile's steps share a lane, which orders them. So do tiles of trsm that need each other. */
static int lane_of(const struct planner *planner, struct position at) {
    if (planner->call->operation == OP_TRSM)
        return (int)((planner->call->side == 'L' ? at.column : at.row) % COMPUTE_LANES);
    return (int)((at.row + at.column) % COMPUTE_LANES);
}

static hoist_status add_upload(struct planner *planner, const struct tile_slot *slot,
                               bool is_result) {
    struct plan *plan = planner->plan;
    TRY(RESERVE(planner, uploads));
    struct milestone after = slot->free_after;
    if (is_result)
        after.downloads = plan->total.downloads;
    plan->uploads[plan->total.uploads++] =
        (struct planned_transfer){.after = after, .region = slot->region, .place = slot->place};
    return HOIST_OK;
}

static bool find_resident(const struct level3_call *call, const struct region *tile,
                          struct matrix *found) {
    for (enum operand operand = 0; operand < OPERAND_C; operand++) {
        if (!is_on_device(call, operand))
            continue;
        struct region whole = level3_operand(call, operand);
        if (region_find_in_copy(&whole, call->copies[operand], tile, found))
            return true;
    }
    return false;
}

/* Gives one operand of a step its place on the device, with an upload if it needs one. */
static hoist_status place_operand(struct planner *planner, const struct block_step *source,
                                  enum operand operand, struct planned_step *step,
                                  struct tile_slot **slot) {
    bool is_output = operand == OPERAND_C;
    struct region region = is_output ? source->output : level3_operand(&source->call, operand);
    if (region.rows == 0)
        return HOIST_OK;
    if (!is_output && find_resident(planner->call, &region, &step->call.matrices[operand])) {
        step->places[operand] = OUTSIDE_ARENA;
        return HOIST_OK;
    }
    bool is_new = false;
    TRY(slots_find(&planner->slots, &region, is_output && planner->call->operation == OP_TRMM, slot,
                   &is_new));
    if (is_new && is_output && !level3_reads_output(planner->call))
        step->after = (*slot)->free_after;
    else if (is_new)
        TRY(add_upload(planner, *slot, operand == source->finished_input));
    (*slot)->free_after.steps = planner->plan->total.steps + 1;
    step->places[operand] = (*slot)->place;
    step->call.matrices[operand].ld = packed_ld(region.rows, region.element_size);
    return HOIST_OK;
}

static hoist_status add_step(struct planner *planner, const struct block_step *source, int lane,
                             struct tile_slot **output) {
    struct plan *plan = planner->plan;
    TRY(RESERVE(planner, steps));
    struct planned_step step = {.call = source->call, .lane = lane};
    struct tile_slot *input = NULL;
    TRY(place_operand(planner, source, OPERAND_A, &step, &input));
    TRY(place_operand(planner, source, OPERAND_B, &step, &input));
    TRY(place_operand(planner, source, OPERAND_C, &step, output));
    slots_hold(&planner->slots, *output, true);
    /* All uploads so far, not just its own: trmm's result must not land on an input yet to go. */
    step.after.uploads = plan->total.uploads;
    plan->steps[plan->total.steps++] = step;
    return HOIST_OK;
}

static hoist_status add_download(struct planner *planner, struct tile_slot *slot,
                                 struct block block) {
    struct plan *plan = planner->plan;
    TRY(RESERVE(planner, downloads));
    plan->downloads[plan->total.downloads++] = (struct planned_transfer){
        {.steps = plan->total.steps}, slot->region, slot->place, block.rows, block.columns};
    slot->free_after.downloads = plan->total.downloads;
    slots_hold(&planner->slots, slot, false);
    return HOIST_OK;
}

static hoist_status add_terms(struct planner *planner, struct position at, struct range wanted) {
    struct range terms = terms_of(planner, at);
    int64_t end = smaller(range_end(terms), range_end(wanted));
    for (int64_t term = larger(terms.first, wanted.first); term < end; term++) {
        struct block block = block_of(planner, at, term);
        struct block_step steps[MAX_BLOCK_STEPS];
        int count = block_steps(planner->call, block, term == terms.first, steps);
        for (int i = 0; i < count; i++) {
            struct tile_slot *output = NULL;
            TRY(add_step(planner, &steps[i], lane_of(planner, at), &output));
            if (i + 1 == count && term + 1 == range_end(terms))
                TRY(add_download(planner, output, block));
        }
    }
    return HOIST_OK;
}

/* Grows a square from the window's corner, a row or a column at a time. Each new panel of input
 * then completes as many tiles as it can, so results flow back while inputs still arrive. */
static hoist_status sweep_window(struct planner *planner, struct range rows, struct range columns,
                                 struct range terms) {
    struct extents tile = planner->tiling->tile;
    int64_t height = 0;
    int64_t width = 0;
    while (height < rows.count || width < columns.count) {
        bool add_row =
            width == columns.count || (height < rows.count && height * tile.m <= width * tile.n);
        for (int64_t i = 0; i < (add_row ? width : height); i++) {
            struct position at = {rows.first + (add_row ? height : i),
                                  columns.first + (add_row ? i : width)};
            TRY(add_terms(planner, at, terms));
        }
        *(add_row ? &height : &width) += 1;
    }
    return HOIST_OK;
}

static hoist_status add_window(struct planner *planner, struct range rows, struct range columns) {
    const struct tiling *tiling = planner->tiling;
    int64_t singly = tiling->slot_count > 0 ? tiling->grid.k : tiling->leading_terms;
    for (int64_t term = 0; term < singly; term++)
        TRY(sweep_window(planner, rows, columns, (struct range){term, 1}));
    return sweep_window(planner, rows, columns, range_between(singly, tiling->grid.k));
}

static hoist_status add_windows(struct planner *planner) {
    const struct tiling *tiling = planner->tiling;
    struct extents grid = tiling->grid;
    for (int64_t column = 0; column < grid.n; column += tiling->window_n)
        for (int64_t row = 0; row < grid.m; row += tiling->window_m)
            TRY(add_window(planner, range_between(row, smaller(row + tiling->window_m, grid.m)),
                           range_between(column, smaller(column + tiling->window_n, grid.n))));
    return HOIST_OK;
}

hoist_status plan_make(const struct level3_call *call, const struct tiling *tiling,
                       struct plan *plan) {
    *plan = (struct plan){.last_column_first = works_backwards(call) && call->side == 'R',
                          .is_short = tiling->bytes_moved <= 128.0 * MIB};
    struct planner planner = {.call = call, .tiling = tiling, .plan = plan};
    slots_init(&planner.slots, tiling);
    hoist_status status = add_windows(&planner);
    plan->memory = (size_t)planner.slots.bytes;
    slots_free(&planner.slots);
    if (status != HOIST_OK)
        plan_free(plan);
    return status;
}

void plan_free(struct plan *plan) {
    free(plan->uploads);
    free(plan->steps);
    free(plan->downloads);
    *plan = (struct plan){0};
}
