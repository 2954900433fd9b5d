#include "transfer/channel.h"

#include <sched.h>

#include "transfer/pack.h"

enum {
    SMALLEST_SLICE_BYTES = 64 * KIB,
    /* More would keep the other direction's slices waiting in the copiers' queue. */
    MAX_CHUNKS_PACKING = 3,
    /* Large arrays start just past the start of a page, and a copy is slow if its target leads its
     * source by a few bytes within their pages. */
    RING_START = 2048,
};

_Static_assert(CHANNEL_MARKERS *SLICES_PER_CHUNK <= MAX_QUEUED_SLICES, "the queue is too short");

/* The two extra chunks cover the gap left at a wrap, so the cursor never meets a live chunk.
 * Small chunks also walk the whole ring: the device reads slowly what is still in a core's cache.
 */
size_t ring_bytes(const struct channel *channel) {
    return RING_START + (CHANNEL_DEPTH + 2) * channel->chunk_bytes;
}

hoist_status channel_pin(struct channel *channel) {
    struct device *device = channel->device;
    if (channel->ring)
        return HOIST_OK;
    channel->ring_cursor = RING_START;
    return device->backend->allocate_pinned(device, ring_bytes(channel), &channel->ring);
}

void channel_close(struct channel *channel) {
    if (channel->ring)
        channel->device->backend->release_pinned(channel->device, channel->ring,
                                                 ring_bytes(channel));
}

void channel_reset(struct channel *channel) {
    channel->columns_left = channel->started = channel->in_second_stage = channel->retired = 0;
    channel->finished = (struct progress){0};
    channel->bytes_moved = 0;
}

void channel_submit(struct channel *channel, const struct transfer *transfer) {
    channel->current = *transfer;
    channel->columns_left = transfer->region.columns;
}

static struct chunk *chunk_at(struct channel *channel, int64_t number) {
    return &channel->chunks[number % CHANNEL_DEPTH];
}

static int marker_at(const struct channel *channel, int64_t number) {
    return (int)channel->direction * CHANNEL_DEPTH + (int)(number % CHANNEL_DEPTH);
}

static size_t bytes_in(const struct chunk *chunk) {
    return (size_t)(chunk->columns.count * packed_column_bytes(&chunk->transfer.region));
}

static void cut_chunk(struct channel *channel, struct chunk *chunk) {
    const struct transfer *transfer = &channel->current;
    int64_t left = channel->columns_left;
    int64_t most = (int64_t)channel->chunk_bytes / packed_column_bytes(&transfer->region);
    int64_t count = divide_up(left, divide_up(left, most));
    int64_t first = transfer->last_column_first ? left - count : transfer->region.columns - left;
    chunk->transfer = *transfer;
    chunk->columns = (struct range){first, count};
    chunk->ends_transfer = count == left;
    channel->columns_left -= count;

    size_t bytes = (size_t)round_up((int64_t)bytes_in(chunk), 256);
    if (channel->ring_cursor + bytes > ring_bytes(channel))
        channel->ring_cursor = RING_START;
    chunk->staging = channel->ring + channel->ring_cursor;
    channel->ring_cursor += bytes;
}

static void start_copy(struct channel *channel, struct chunk *chunk) {
    int64_t column_bytes = packed_column_bytes(&chunk->transfer.region);
    int64_t width = larger(divide_up(chunk->columns.count, SLICES_PER_CHUNK),
                           divide_up(SMALLEST_SLICE_BYTES, column_bytes));
    int count = 0;
    for (int64_t at = 0; at < chunk->columns.count; at += width)
        chunk->slices[count++] = (struct slice){
            .region = &chunk->transfer.region,
            .columns = {chunk->columns.first + at, smaller(width, chunk->columns.count - at)},
            .packed = chunk->staging + at * column_bytes,
            .direction = channel->direction,
            .demotes = chunk->transfer.demotes,
            .unfinished = &chunk->unfinished_slices};
    chunk->unfinished_slices = count;
    if (count == 1)
        slice_run(chunk->slices);
    else
        copiers_add(channel->copiers, chunk->slices, count);
}

static hoist_status start_move(struct channel *channel, int64_t number) {
    struct device *device = channel->device;
    const struct chunk *chunk = chunk_at(channel, number);
    const struct transfer *transfer = &chunk->transfer;
    size_t size = (size_t)transfer->region.element_size;
    size_t packed_pitch = (size_t)packed_column_bytes(&transfer->region);
    size_t pitch = transfer->device_ld ? (size_t)transfer->device_ld * size : packed_pitch;
    size_t bytes = transfer->device_ld ? (size_t)transfer->region.rows * size : packed_pitch;
    size_t count = (size_t)chunk->columns.count;
    char *on_device = transfer->on_device + (size_t)chunk->columns.first * pitch;
    bool up = channel->direction == TO_DEVICE;
    TRY(up ? device->backend->upload(device, (struct strided_copy){on_device, chunk->staging, pitch,
                                                                   packed_pitch, bytes, count})
           : device->backend->download(device,
                                       (struct strided_copy){chunk->staging, on_device,
                                                             packed_pitch, pitch, bytes, count}));
    channel->bytes_moved += bytes * count;
    return device->backend->mark(device, up ? LANE_UPLOAD : LANE_DOWNLOAD,
                                 marker_at(channel, number));
}

static hoist_status start_stage(struct channel *channel, int64_t number, bool copy) {
    if (!copy)
        return start_move(channel, number);
    start_copy(channel, chunk_at(channel, number));
    return HOIST_OK;
}

static hoist_status poll_stage(struct channel *channel, int64_t number, bool copy, bool *done) {
    if (!copy)
        return channel->device->backend->poll(channel->device, marker_at(channel, number), done);
    *done = chunk_at(channel, number)->unfinished_slices == 0;
    return HOIST_OK;
}

static void retire(struct channel *channel) {
    const struct chunk *chunk = chunk_at(channel, channel->retired++);
    channel->finished.columns += chunk->columns.count;
    if (chunk->ends_transfer)
        channel->finished = (struct progress){channel->finished.transfers + 1, 0};
}

hoist_status channel_advance(struct channel *channel, bool *advanced) {
    bool copy_first = channel->direction == TO_DEVICE;
    bool done = true;
    while (channel->in_second_stage < channel->started) {
        TRY(poll_stage(channel, channel->in_second_stage, copy_first, &done));
        if (!done)
            break;
        TRY(start_stage(channel, channel->in_second_stage, !copy_first));
        channel->in_second_stage++;
        *advanced = true;
    }
    while (channel->retired < channel->in_second_stage) {
        TRY(poll_stage(channel, channel->retired, !copy_first, &done));
        if (!done)
            break;
        retire(channel);
        *advanced = true;
    }
    while (channel->columns_left > 0 && channel->started - channel->retired < CHANNEL_DEPTH &&
           !(copy_first && channel->started - channel->in_second_stage >= MAX_CHUNKS_PACKING)) {
        cut_chunk(channel, chunk_at(channel, channel->started));
        TRY(start_stage(channel, channel->started, copy_first));
        channel->started++;
        *advanced = true;
    }
    return HOIST_OK;
}

void channel_abandon(struct channel *channel) {
    for (int i = 0; i < CHANNEL_DEPTH; i++)
        while (channel->chunks[i].unfinished_slices > 0)
            if (!copiers_help(channel->copiers))
                sched_yield();
    while (channel->direction == FROM_DEVICE && channel->retired < channel->in_second_stage)
        retire(channel);
}
