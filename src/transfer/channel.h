/* One direction of the link. Regions are cut into chunks of whole columns, which pass in order
 * through a ring of pinned memory: the copiers work on some while the device moves others. */
#ifndef HOIST_TRANSFER_CHANNEL_H
#define HOIST_TRANSFER_CHANNEL_H

#include "backend/backend.h"
#include "transfer/copiers.h"

enum { CHANNEL_DEPTH = 14, SLICES_PER_CHUNK = 32 };

/* The two channels use the markers below this. */
enum { CHANNEL_MARKERS = 2 * CHANNEL_DEPTH };

/* A column of this length still fits a chunk of the usual size. */
enum { MAX_TRANSFER_ROWS = 32768 };

#define USUAL_CHUNK_BYTES (2 * MIB)

struct transfer {
    struct region region;
    char *on_device;
    bool last_column_first;
    int64_t device_ld; /* 0 if it lies there packed, as it crosses */
    bool demotes;      /* see staging.h */
};

struct chunk {
    struct transfer transfer;
    struct range columns;
    bool ends_transfer;
    char *staging;
    atomic_int unfinished_slices;
    struct slice slices[SLICES_PER_CHUNK];
};

/* A position in the sequence of transfers: so many whole ones, and so many columns of the next. */
struct progress {
    int64_t transfers, columns;
};

struct channel {
    struct device *device;
    struct copiers *copiers;
    enum direction direction;
    size_t chunk_bytes; /* no packed column may be longer */
    char *ring;
    size_t ring_cursor;

    struct transfer current;
    int64_t columns_left;

    /* A chunk has two stages, a copy and a move in one order or the other. */
    struct chunk chunks[CHANNEL_DEPTH];
    int64_t started, in_second_stage, retired;

    struct progress finished;
    uint64_t bytes_moved;
};

/* Makes the ring, unless it is there. That must come before a transfer. */
hoist_status channel_pin(struct channel *channel);
size_t ring_bytes(const struct channel *channel);
void channel_close(struct channel *channel);

/* Forgets all earlier transfers. */
void channel_reset(struct channel *channel);

static inline bool channel_accepts(const struct channel *channel) {
    return channel->columns_left == 0;
}

void channel_submit(struct channel *channel, const struct transfer *transfer);

/* Does whatever needs no waiting, and sets `advanced` if there was anything. */
hoist_status channel_advance(struct channel *channel, bool *advanced);

/* After a failure: lets the copiers finish, so that `finished` is exactly what the host has. */
void channel_abandon(struct channel *channel);

#endif
