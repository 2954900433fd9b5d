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
                           bool is_on_diagonal) {
    const struct region *whole = move->region;
    struct transfer transfer = {.region = region_block(whole, rows, columns),
                                .on_device = move->on_device.data +
                                             (rows.first + columns.first * move->on_device.ld) *
                                                 whole->element_size,
                                .device_ld = move->on_device.ld,
                                .past_cache = true};
    if (is_on_diagonal) {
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
    for (int64_t row = rows.first; row < range_end(rows); row += MAX_TRANSFER_ROWS)
        TRY(submit(move, range_between(row, smaller(row + MAX_TRANSFER_ROWS, range_end(rows))),
                   columns, false));
    return HOIST_OK;
}

static hoist_status run_to_end(struct move *move) {
    const struct region *region = move->region;
    int64_t width = region->part == PART_ALL ? region->columns : PANEL_COLUMNS;
    for (int64_t column = 0; column < region->columns; column += width) {
        struct range panel = range_between(column, smaller(column + width, region->columns));
        if (region->part != PART_ALL)
            TRY(submit(move, panel, panel, true));
        TRY(submit_rectangle(move,
                             range_between(region->part == PART_LOWER ? range_end(panel) : 0,
                                           region->part == PART_UPPER ? column : region->rows),
                             panel));
    }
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
