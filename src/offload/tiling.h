/* How large a call's tiles are, and how many of them the device holds at once. */
#ifndef HOIST_OFFLOAD_TILING_H
#define HOIST_OFFLOAD_TILING_H

#include "backend/backend.h"

enum { TILE_ALIGNMENT = 256 };

struct extents {
    int64_t m, n, k;
};

struct tiling {
    struct extents tile; /* in elements */
    struct extents grid; /* in tiles */

    /* With no slots, every tile has a place of its own and crosses once. Otherwise tiles take turns
     * in equal slots: a window of C stays on the device while the inputs stream past it. */
    int64_t slot_count, slot_bytes;
    int64_t window_m, window_n; /* in tiles */

    /* So many terms of every tile's sum are added before any tile is finished. */
    int64_t leading_terms;

    /* Estimates for the cost model; `memory` is an upper bound. */
    double memory, bytes_moved, steps;
};

/* On a small triangle with long sums, cuBLAS's syrk leaves most of the card idle and its gemm does
 * not, so computing the whole square is faster. */
static inline bool squares_diagonal_tiles(const struct level3_call *call,
                                          const struct tiling *tiling) {
    return is_rank_update(call->operation) && tiling->tile.m <= 512 &&
           tiling->tile.k > tiling->tile.m;
}

/* Returns false if not even the smallest tiles fit in `memory`. */
bool tiling_choose(const struct device_speed *device, const struct level3_call *call, size_t memory,
                   struct tiling *tiling);

/* The same for a given tile size, made square where a triangle needs it. */
bool tiling_with(const struct level3_call *call, struct extents tile, size_t memory,
                 struct tiling *tiling);

#endif
