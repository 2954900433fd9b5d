/* getrf and getrs. A panel's search for pivots is too slow on the CPU, so all of it stays on the
 * device. */
#include "offload/lapack/composed/composed.h"

/* Wide blocks make fast products, and narrow panels cheap steps. */
enum { LU_BLOCK = 512, LU_PANEL = 64 };

static void swap_rows(struct trip *trip, struct device_matrix matrix, const char *pivots,
                      struct range rows, bool backwards) {
    struct device *device = trip->link->device;
    if (trip_is_live(trip) && matrix.columns > 0)
        trip->status = device->backend->swap_rows(device, &matrix, pivots, rows, backwards);
}

/* Applies the factored columns `done` to the others of `within`. */
static void eliminate(struct trip *trip, struct device_matrix a, const char *pivots,
                      struct range done, struct range within) {
    struct range below = range_between(range_end(done), a.rows);
    struct range after = range_between(range_end(done), range_end(within));
    struct device_matrix of_u = block_of(a, done, after);
    swap_rows(trip, columns_of(a, range_between(within.first, done.first)), pivots, done, false);
    swap_rows(trip, columns_of(a, after), pivots, done, false);
    solve_triangle(trip, 'L', 'N', (struct triangle){block_of(a, done, done), 'L', 'U'}, of_u);
    subtract_product(trip, "NN", block_of(a, below, done), of_u, block_of(a, below, after));
}

static void factor_block(struct trip *trip, struct device_matrix a, char *pivots,
                         struct range block, int64_t width) {
    struct device *device = trip->link->device;
    for (int64_t first = block.first; first < range_end(block) && trip_is_live(trip);
         first += width) {
        struct range done = range_between(first, smaller(first + width, range_end(block)));
        struct device_matrix panel = block_of(a, range_between(first, a.rows), done);
        trip->status = device->backend->factor_panel(device, &panel, pivots, first);
        eliminate(trip, a, pivots, done, block);
    }
}

int64_t composed_getrf(struct trip *trip, const struct lapack_call *call, struct device_matrix a) {
    /* The back end keeps two copies of a panel. */
    enum { MOST_PANEL_ELEMENTS = 1 << 24 };
    int64_t order = smaller(a.rows, a.columns);
    int64_t width = smaller(panel_width(order, LU_PANEL), divide_up(MOST_PANEL_ELEMENTS, a.rows));
    int64_t block_width = panel_width(order, LU_PANEL) * (LU_BLOCK / LU_PANEL);
    for (int64_t first = 0; first < order; first += block_width) {
        struct range block = range_between(first, smaller(first + block_width, order));
        factor_block(trip, a, call->pivots, block, width);
        eliminate(trip, a, call->pivots, block, range_between(0, a.columns));
    }
    fetch_diagonal(trip, a, trip->numbers);
    for (int64_t i = 0; i < order && trip_is_live(trip); i++)
        if (magnitude_at(a.type, trip->numbers, i) == 0)
            return i + 1;
    return 0;
}

void composed_getrs(struct trip *trip, const struct lapack_call *call, struct device_matrix a) {
    struct device_matrix b = {a.type, call->b, call->ldb, a.rows, call->nrhs};
    struct triangle lower = {a, 'L', 'U'};
    struct triangle upper = {a, 'U', 'N'};
    struct range all = {0, a.rows};
    bool is_plain = call->trans == 'N';
    if (is_plain)
        swap_rows(trip, b, call->pivots, all, false);
    solve_triangle(trip, 'L', call->trans, is_plain ? lower : upper, b);
    solve_triangle(trip, 'L', call->trans, is_plain ? upper : lower, b);
    if (!is_plain)
        swap_rows(trip, b, call->pivots, all, true);
}
