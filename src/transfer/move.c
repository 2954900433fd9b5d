#include "transfer/move.h"

/* Narrower panels of a triangle would save little, and make more transfers. */
enum { PANEL_COLUMNS = 256 };

struct move {
    struct link *link;
    struct channel *channel;
    const struct region *region;
    struct matrix on_device;
    int64_t submitted, idle_rounds;
};

static hoist_status turn(struct move *move) {
    bool advanced = false;
    TRY(channel_advance(move->channel, &advanced));
    link_end_round(move->link, advanced, &move->idle_rounds);
    return HOIST_OK;
}

static hoist_status submit(struct move *move, struct range rows, struct range columns,
                           bool has_diagonal) {
    const struct region *whole = move->region;
    struct transfer transfer = {.region = region_block(whole, rows, columns),
                                .on_device = move->on_device.data +
                                             (rows.first + columns.first * move->on_device.ld) *
                                                 whole->element_size,
                                .device_ld = move->on_device.ld,
                                .demotes = true};
    if (has_diagonal) {
        transfer.region.part = whole->part;
        transfer.region.diagonal = whole->diagonal;
    }
    while (!channel_accepts(move->channel))
        TRY(turn(move));
    channel_submit(move->channel, &transfer);
    move->submitted++;
    return HOIST_OK;
}

static hoist_status submit_rectangle(struct move *move, struct range rows, struct range columns) {
    for (int64_t row = rows.first; columns.count > 0 && row < range_end(rows);
         row += MAX_TRANSFER_ROWS)
        TRY(submit(move, range_between(row, smaller(row + MAX_TRANSFER_ROWS, range_end(rows))),
                   columns, false));
    return HOIST_OK;
}

/* As many rows as one transfer holds go with the diagonal. */
static hoist_status submit_panel(struct move *move, struct range columns) {
    const struct region *region = move->region;
    bool is_lower = region->part == PART_LOWER;
    int64_t top = region_diagonal_row(region, columns.first);
    int64_t end = is_lower ? smaller(top + MAX_TRANSFER_ROWS, region->rows) : top + columns.count;
    int64_t first = is_lower ? top : larger(end - MAX_TRANSFER_ROWS, 0);
    TRY(submit(move, range_between(first, end), columns, true));
    return submit_rectangle(
        move, is_lower ? range_between(end, region->rows) : range_between(0, first), columns);
}

static hoist_status run_to_end(struct move *move) {
    const struct region *region = move->region;
    if (region->part == PART_ALL)
        TRY(submit_rectangle(move, range_between(0, region->rows),
                             range_between(0, region->columns)));
    for (int64_t at = 0; region->part != PART_ALL && at < region->columns; at += PANEL_COLUMNS)
        TRY(submit_panel(move, range_between(at, smaller(at + PANEL_COLUMNS, region->columns))));
    while (move->channel->finished.transfers < move->submitted)
        TRY(turn(move));
    return HOIST_OK;
}

hoist_status link_move(struct link *link, enum direction direction, const struct region *region,
                       struct matrix on_device) {
    struct move move = {.link = link,
                        .channel = direction == TO_DEVICE ? &link->up : &link->down,
                        .region = region,
                        .on_device = on_device};
    channel_reset(move.channel);
    hoist_status status = run_to_end(&move);
    if (status != HOIST_OK)
        channel_abandon(move.channel);
    return status;
}
