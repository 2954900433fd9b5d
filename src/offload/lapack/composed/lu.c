/* getrf and getrs. */
#include "offload/lapack/composed/composed.h"
#include "offload/lapack/composed/panels.h"

enum { WIDEST_LU_PANEL = 256 };

static void swap_rows(struct trip *trip, struct device_matrix matrix, const char *pivots,
                      struct range rows, bool backwards) {
    struct device *device = trip->link->device;
    if (trip_is_live(trip) && matrix.columns > 0)
        trip->status = device->backend->swap_rows(device, &matrix, pivots, rows, backwards);
}

static void send_pivots(struct panels *panels, char *pivots, struct range done) {
    struct trip *trip = panels->trip;
    /* From the end, since they widen in place. */
    for (int64_t i = done.count - 1; trip_is_live(trip) && i >= 0; i--)
        set_integer(64, panels->numbers, i,
                    done.first + integer_at(trip->call->integer_bits, panels->numbers, i));
    send_numbers(panels, (struct device_matrix){TYPE_D, pivots + done.first * sizeof(int64_t),
                                                done.count, done.count, 1});
}

static void eliminate(struct trip *trip, struct device_matrix a, const char *pivots,
                      struct range done, struct range columns) {
    struct range below = range_between(range_end(done), a.rows);
    struct device_matrix of_u = block_of(a, done, columns);
    swap_rows(trip, columns_of(a, columns), pivots, done, false);
    solve_triangle(trip, 'L', 'N', (struct triangle){block_of(a, done, done), 'L', 'U'}, of_u);
    subtract_product(trip, "NN", block_of(a, below, done), of_u, block_of(a, below, columns));
}

int64_t composed_getrf(struct trip *trip, const struct lapack_call *call, struct device_matrix a) {
    int64_t order = smaller(a.rows, a.columns);
    int64_t width = panel_width(order, WIDEST_LU_PANEL);
    struct panels panels = panels_begin(trip, FAMILY_GETRF, a.type, a.rows, smaller(width, order));
    int64_t info = 0;
    for (int64_t first = 0; first < order && trip_is_live(trip); first += width) {
        struct range done = range_between(first, smaller(first + width, order));
        int64_t zero = factor_panel(&panels, 0, block_of(a, range_between(first, a.rows), done));
        if (zero > 0 && info == 0)
            info = first + zero;
        send_pivots(&panels, call->pivots, done);
        int64_t next_end = smaller(range_end(done) + width, a.columns);
        eliminate(trip, a, call->pivots, done, range_between(range_end(done), next_end));
        mark_next_panel(&panels);
        eliminate(trip, a, call->pivots, done, range_between(next_end, a.columns));
        swap_rows(trip, corner_of(a, a.rows, first), call->pivots, done, false);
    }
    panels_end(&panels);
    finish_work(trip);
    return info;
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
