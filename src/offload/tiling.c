#include "offload/tiling.h"

#include "transfer/channel.h"
#include "transfer/pack.h"

enum {
    INPUT_TILE_ELEMENTS = 4 << 20,
    THIN_TILE_ELEMENTS = 128 << 10,
    COMPOSED_SIDE = 1024,
    KERNEL_GRANULE = 128,
    /* A narrower window would spend its time waiting for the link. */
    GOOD_WINDOW = 4,
    TINY_SIDE = 4,
    /* Above this many operations for each byte of input, even the fastest card lags its link. */
    CARD_BOUND_INTENSITY = 1500,
    LEADING_SHARE = 4,
};

/* Evens out the tiles, so that the last is not a sliver. */
static int64_t balanced(int64_t length, int64_t most) {
    most = smaller(most, MAX_TRANSFER_ROWS);
    if (length <= most)
        return length;
    return smaller(most, round_up(divide_up(length, divide_up(length, most)), KERNEL_GRANULE));
}

/* Nothing overlaps the first tiles and the last, so small ones are best, as long as they keep the
 * card busy and the plan short. */
static int64_t preferred_side(const struct level3_call *call) {
    double area = (double)call->m * (double)call->n;
    if (area < 6000.0 * 6000.0)
        return 512;
    return area < 32000.0 * 32000.0 ? 1024 : 2048;
}

static struct extents preferred_tile(const struct level3_call *call, int64_t least_side) {
    int64_t side = larger(preferred_side(call), least_side);
    struct extents tile;
    if (is_sided(call->operation)) {
        /* A's tiles are square, so each step is shallow and must be wide to be worth its launch. */
        bool left = call->side == 'L';
        int64_t order = balanced(call->k, is_on_device(call, OPERAND_A) ? call->k : side);
        int64_t breadth = (call->operation == OP_TRSM ? 2 : 1) * side * side / smaller(order, side);
        tile.m = left ? order : balanced(call->m, breadth);
        tile.n = left ? balanced(call->n, breadth) : order;
    } else {
        tile.m = balanced(call->m, side * side / smaller(call->n, side));
        tile.n = balanced(call->n, side * side / smaller(call->m, side));
    }
    /* Longer sums run a little faster, which outweighs their slower start in a long call. */
    int64_t depth = (double)call->m * (double)call->n < 12000.0 * 12000.0 ? 1 : 2;
    depth = depth * INPUT_TILE_ELEMENTS / larger(tile.m, tile.n);
    /* Only what crosses the link need be cut up. */
    if (is_on_device(call, OPERAND_A) || is_on_device(call, OPERAND_B))
        depth =
            larger(depth, THIN_TILE_ELEMENTS / (is_on_device(call, OPERAND_A) ? tile.n : tile.m));
    tile.k = balanced(call->k, depth);
    return tile;
}

/* The call that one tile of each operand makes. */
static struct level3_call tile_call(const struct level3_call *call, struct extents tile) {
    struct level3_call one = *call;
    one.m = tile.m;
    one.n = tile.n;
    one.k = tile.k;
    return one;
}

struct footprint {
    int64_t tile_bytes;
    double tiles, bytes;
};

static struct footprint footprint_of(const struct level3_call *call, struct extents tile,
                                     enum operand operand) {
    struct level3_call one = tile_call(call, tile);
    struct region whole = level3_operand(call, operand);
    struct region piece = level3_operand(&one, operand);
    if (whole.rows == 0 || is_on_device(call, operand))
        return (struct footprint){0};
    double down = (double)divide_up(whole.rows, piece.rows);
    double across = (double)divide_up(whole.columns, piece.columns);
    double share = whole.part == PART_ALL ? 1 : (down + 1) / (2 * down);
    return (struct footprint){
        .tile_bytes = round_up(packed_bytes(&piece), TILE_ALIGNMENT),
        .tiles = whole.part == PART_ALL ? down * across : down * (down + 1) / 2,
        .bytes = share * (double)whole.rows * (double)whole.columns * (double)whole.element_size};
}

/* The window, a part of the one before that is still on its way back, and two sets of inputs. */
static int64_t slots_needed(const struct level3_call *call, int64_t rows, int64_t columns) {
    int64_t inputs = (rows + columns) * (is_rank_2k(call->operation) ? 2 : 1);
    return rows * columns + rows * columns / 4 + 2 * inputs;
}

static bool widen_window(const struct level3_call *call, struct tiling *tiling) {
    int64_t rows = tiling->window_m;
    int64_t columns = tiling->window_n;
    bool taller =
        rows < tiling->grid.m && slots_needed(call, rows + 1, columns) <= tiling->slot_count;
    bool wider =
        columns < tiling->grid.n && slots_needed(call, rows, columns + 1) <= tiling->slot_count;
    if (taller && (!wider || rows * tiling->tile.m <= columns * tiling->tile.n))
        tiling->window_m++;
    else if (wider)
        tiling->window_n++;
    return taller || wider;
}

static bool arrange_streaming(const struct level3_call *call, int64_t slot_bytes, size_t memory,
                              struct tiling *tiling) {
    tiling->slot_bytes = slot_bytes;
    tiling->slot_count = (int64_t)memory / slot_bytes;
    tiling->memory = (double)(tiling->slot_count * slot_bytes);
    tiling->window_m = tiling->window_n = 1;
    while (widen_window(call, tiling)) {
    }
    /* Each window reads its rows of the left factor and its columns of the right one. */
    double lines = (double)call->m * (double)divide_up(tiling->grid.n, tiling->window_n) +
                   (double)call->n * (double)divide_up(tiling->grid.m, tiling->window_m);
    tiling->bytes_moved += lines * (double)call->k * (double)element_size(call->type);
    return slots_needed(call, 1, 1) <= tiling->slot_count;
}

bool tiling_with(const struct level3_call *call, struct extents tile, size_t memory,
                 struct tiling *tiling) {
    tile = (struct extents){smaller(tile.m, call->m), smaller(tile.n, call->n),
                            smaller(tile.k, call->k)};
    if (is_rank_update(call->operation))
        tile.n = tile.m;
    if (is_sided(call->operation))
        tile.k = call->side == 'L' ? tile.m : tile.n;
    struct extents grid = {divide_up(call->m, tile.m), divide_up(call->n, tile.n),
                           divide_up(call->k, tile.k)};
    *tiling = (struct tiling){.tile = tile, .grid = grid, .window_m = grid.m, .window_n = grid.n};

    struct footprint of[OPERAND_COUNT];
    int64_t largest_tile = TILE_ALIGNMENT;
    for (enum operand operand = 0; operand < OPERAND_COUNT; operand++) {
        of[operand] = footprint_of(call, tile, operand);
        tiling->memory += of[operand].tiles * (double)of[operand].tile_bytes;
        largest_tile = larger(largest_tile, of[operand].tile_bytes);
    }
    tiling->steps = of[OPERAND_C].tiles * (double)grid.k * (is_rank_2k(call->operation) ? 2 : 1);
    tiling->bytes_moved = of[OPERAND_C].bytes * (level3_reads_output(call) ? 2 : 1);
    if (tiling->memory > (double)memory)
        return arrange_streaming(call, largest_tile, memory, tiling);
    double input_bytes = of[OPERAND_A].bytes + of[OPERAND_B].bytes;
    tiling->bytes_moved += input_bytes;
    /* Short sums give the card work sooner, and the link gets ahead while it is at them. */
    if (!is_triangular(call->operation) && !level3_reads_output(call) &&
        level3_flops(call) > CARD_BOUND_INTENSITY * input_bytes)
        tiling->leading_terms = divide_up(grid.k - 1, LEADING_SHARE);
    return true;
}

static int64_t halved_if_longest(int64_t side, int64_t longest) {
    return side * 2 > longest ? divide_up(side, 2) : side;
}

bool tiling_choose(const struct device_speed *device, const struct level3_call *call, size_t memory,
                   struct tiling *tiling) {
    for (struct extents tile = preferred_tile(call, device->is_composed ? COMPOSED_SIDE : 0);;) {
        bool fits = tiling_with(call, tile, memory, tiling);
        tile = tiling->tile;
        int64_t longest = larger(tile.k, larger(tile.m, tile.n));
        bool roomy = tiling->window_m >= smaller(GOOD_WINDOW, tiling->grid.m) &&
                     tiling->window_n >= smaller(GOOD_WINDOW, tiling->grid.n);
        if ((fits && roomy) || longest <= TINY_SIDE)
            return fits;
        tile =
            (struct extents){halved_if_longest(tile.m, longest), halved_if_longest(tile.n, longest),
                             halved_if_longest(tile.k, longest)};
    }
}
