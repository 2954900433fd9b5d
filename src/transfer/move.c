#include "transfer/move.h"

/* Narrower panels of a triangle would save little, and make more transfers. */
enum { PANEL_COLUMNS = 256 };

/* A long run of bytes crosses as columns of this length, which the copiers can share. */
enum { FOLD_BYTES = 64 * KIB };

/* Below this, waking the copiers would take longer than the copy. */
enum { SMALLEST_SHARED_BYTES = 256 * KIB };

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

static hoist_status enqueue(struct move *move, struct region region, char *on_device, int64_t ld) {
    while (!channel_accepts(move->channel))
        TRY(turn(move));
    channel_submit(move->channel,
                   &(struct transfer){region, on_device, .device_ld = ld, .demotes = true});
    move->submitted++;
    return HOIST_OK;
}

static hoist_status submit(struct move *move, struct range rows, struct range columns,
                           bool has_diagonal) {
    const struct region *whole = move->region;
    struct region block = region_block(whole, rows, columns);
    if (has_diagonal) {
        block.part = whole->part;
        block.diagonal = whole->diagonal;
    }
    int64_t offset = (rows.first + columns.first * move->on_device.ld) * whole->element_size;
    return enqueue(move, block, move->on_device.data + offset, move->on_device.ld);
}

/* Elements that are adjacent on both sides. */
static hoist_status submit_run(struct move *move, char *host, char *on_device, int64_t length) {
    int64_t size = move->region->element_size;
    int64_t fold = FOLD_BYTES / size;
    int64_t folded = length - length % fold;
    if (folded > 0)
        TRY(enqueue(move, (struct region){host, fold, fold, folded / fold, .element_size = size},
                    on_device, fold));
    if (folded == length)
        return HOIST_OK;
    return enqueue(
        move, (struct region){host + folded * size, fold, length - folded, 1, .element_size = size},
        on_device + folded * size, fold);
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

static hoist_status submit_all(struct move *move) {
    const struct region *region = move->region;
    struct matrix device = move->on_device;
    int64_t size = region->element_size;
    if (region->ld == region->rows && device.ld == region->rows)
        return submit_run(move, region->data, device.data, region->rows * region->columns);
    if (region->rows < (int64_t)USUAL_CHUNK_BYTES / size && region->columns > 1)
        return submit_rectangle(move, range_between(0, region->rows),
                                range_between(0, region->columns));
    for (int64_t column = 0; column < region->columns; column++)
        TRY(submit_run(move, region->data + column * region->ld * size,
                       device.data + column * device.ld * size, region->rows));
    return HOIST_OK;
}

static hoist_status run_to_end(struct move *move) {
    const struct region *region = move->region;
    TRY(channel_pin(move->channel));
    if (region->part == PART_ALL)
        TRY(submit_all(move));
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

struct lone_move {
    struct link *link;
    enum direction direction;
    const struct region *region;
    struct matrix on_device;
    hoist_status status;
};

static void direct(void *argument) {
    struct lone_move *move = argument;
    move->status = link_move(move->link, move->direction, move->region, move->on_device);
}

hoist_status link_move_alone(struct link *link, enum direction direction,
                             const struct region *region, struct matrix on_device,
                             struct thread_pool pool) {
    if (region->rows * region->columns * region->element_size < SMALLEST_SHARED_BYTES)
        return link_move(link, direction, region, on_device);
    struct lone_move move = {link, direction, region, on_device, HOIST_OK};
    if (direction == FROM_DEVICE)
        copiers_prefault(link->copiers, region);
    copiers_work(link->copiers, pool, direct, &move);
    return move.status;
}

hoist_status device_move(struct device *device, enum direction direction,
                         const struct region *region, struct matrix on_device) {
    const struct backend *backend = device->backend;
    size_t size = (size_t)region->element_size;
    size_t host_pitch = (size_t)region->ld * size;
    size_t device_pitch = (size_t)on_device.ld * size;
    size_t bytes = (size_t)region->rows * size;
    size_t count = (size_t)region->columns;
    if (direction == TO_DEVICE)
        TRY(backend->upload(device, (struct strided_copy){on_device.data, region->data,
                                                          device_pitch, host_pitch, bytes, count}));
    else
        TRY(backend->download(device,
                              (struct strided_copy){region->data, on_device.data, host_pitch,
                                                    device_pitch, bytes, count}));
    return backend->finish(device, direction == TO_DEVICE ? LANE_UPLOAD : LANE_DOWNLOAD);
}

/* A context that moves little never pins memory or starts a thread. */
hoist_status link_move_plainly(struct link *link, enum direction direction,
                               const struct region *region, struct matrix on_device) {
    int64_t bytes = region_bytes(region);
    if (bytes == 0)
        return HOIST_OK;
    return link->device->backend == &host_backend || bytes <= MOST_UNPINNED_BYTES
               ? device_move(link->device, direction, region, on_device)
               : link_move_alone(link, direction, region, on_device, (struct thread_pool){0});
}
