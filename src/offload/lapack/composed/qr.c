/* geqrf, orgqr and ormqr.
 *
 * With a panel's reflectors as the columns of V, and Y = V diag(tau)', their product is
 * I - V S^-1 Y', where S is the upper triangle of Y' V with ones on its diagonal. That takes level
 * 3 alone, and holds where a tau is zero. */
#include "offload/lapack/composed/composed.h"
#include "offload/lapack/composed/panels.h"

enum { WIDEST_REFLECTOR_BLOCK = 256 };

struct reflectors {
    struct device_matrix v, y, s;
    struct device_matrix identity, taus, work; /* at their largest */
};

/* For matrices whose other dimension is up to `breadth`. */
static struct reflectors new_reflectors(struct trip *trip, int64_t length, int64_t width, char side,
                                        int64_t breadth) {
    struct reflectors room = {.identity = new_identity(trip, width, width)};
    room.v = new_matrix(trip, length, width);
    room.y = new_matrix(trip, length, width);
    room.s = new_matrix(trip, width, width);
    room.taus = new_matrix(trip, width, width);
    room.work = side == 'L' ? new_matrix(trip, width, breadth) : new_matrix(trip, breadth, width);
    return room;
}

static struct reflectors gather(struct trip *trip, struct reflectors room,
                                struct device_matrix panel, struct device_matrix tau) {
    int64_t width = panel.columns;
    struct range below = range_between(width, panel.rows);
    struct range all = {0, width};
    room.v = corner_of(room.v, panel.rows, width);
    room.y = corner_of(room.y, panel.rows, width);
    room.s = corner_of(room.s, width, width);
    room.taus = corner_of(room.taus, width, width);
    multiply_triangle(trip, 'L', 'N', (struct triangle){corner_of(panel, width, width), 'L', 'U'},
                      corner_of(room.identity, width, width), corner_of(room.v, width, width));
    copy_matrix(trip, 'N', 1, block_of(panel, below, all), block_of(room.v, below, all));
    copy_matrix(trip, 'C', 1, tau, diagonal_of(room.taus));
    multiply(trip, "NN", room.v, room.taus, room.y);
    multiply(trip, "CN", room.y, room.v, room.s);
    return room;
}

static void reflect(struct trip *trip, char side, char trans, const struct reflectors *block,
                    struct device_matrix c) {
    struct triangle s = {block->s, 'U', 'U'};
    struct device_matrix left = trans == 'N' ? block->v : block->y;
    struct device_matrix right = trans == 'N' ? block->y : block->v;
    if (side == 'L') {
        struct device_matrix work = corner_of(block->work, block->s.rows, c.columns);
        multiply(trip, "CN", right, c, work);
        solve_triangle(trip, 'L', trans, s, work);
        subtract_product(trip, "NN", left, work, c);
    } else {
        struct device_matrix work = corner_of(block->work, c.rows, block->s.rows);
        multiply(trip, "NN", c, left, work);
        solve_triangle(trip, 'R', trans, s, work);
        subtract_product(trip, "NC", work, right, c);
    }
}

static struct device_matrix taus_of(const struct lapack_call *call, struct range which) {
    return (struct device_matrix){call->type,
                                  (char *)call->tau + which.first * element_size(call->type),
                                  which.count, which.count, 1};
}

void composed_geqrf(struct trip *trip, const struct lapack_call *call, struct device_matrix a) {
    int64_t order = smaller(a.rows, a.columns);
    int64_t width = smaller(panel_width(order, WIDEST_QR_PANEL), order);
    struct reflectors room = new_reflectors(trip, a.rows, width, 'L', a.columns);
    struct panels panels = panels_begin(trip, FAMILY_GEQRF, a.type, a.rows, width);
    for (int64_t first = 0; first < order && trip_is_live(trip); first += width) {
        struct range done = range_between(first, smaller(first + width, order));
        struct range rows = range_between(first, a.rows);
        factor_panel(&panels, 0, block_of(a, rows, done));
        send_tau(&panels, taus_of(call, done));
        if (range_end(done) == a.columns)
            break;
        struct reflectors block = gather(trip, room, block_of(a, rows, done), taus_of(call, done));
        int64_t next_end = smaller(range_end(done) + width, a.columns);
        reflect(trip, 'L', 'C', &block,
                block_of(a, rows, range_between(range_end(done), next_end)));
        mark_next_panel(&panels);
        reflect(trip, 'L', 'C', &block, block_of(a, rows, range_between(next_end, a.columns)));
    }
    panels_end(&panels);
}

/* If `c` starts as the identity and is multiplied by Q from the left, the columns before each panel
 * are still zero in its rows. */
static void apply_q(struct trip *trip, const struct lapack_call *call, struct device_matrix a,
                    struct device_matrix c, bool is_identity) {
    char side = (char)(is_identity ? 'L' : call->side);
    char trans = is_identity || call->trans == 'N' ? 'N' : 'C';
    int64_t width = smaller(panel_width(call->k, WIDEST_REFLECTOR_BLOCK), call->k);
    struct reflectors room =
        new_reflectors(trip, a.rows, width, side, side == 'L' ? c.columns : c.rows);
    int64_t count = divide_up(call->k, width);
    bool backwards = (side == 'L') == (trans == 'N');
    for (int64_t turn = 0; turn < count && trip_is_live(trip); turn++) {
        int64_t first = (backwards ? count - 1 - turn : turn) * width;
        struct range done = range_between(first, smaller(first + width, call->k));
        struct range rows = range_between(first, a.rows);
        struct reflectors block = gather(trip, room, block_of(a, rows, done), taus_of(call, done));
        reflect(trip, side, trans, &block,
                side == 'L' ? block_of(c, rows, range_between(is_identity ? first : 0, c.columns))
                            : columns_of(c, rows));
    }
}

void composed_ormqr(struct trip *trip, const struct lapack_call *call, struct device_matrix a) {
    apply_q(trip, call, a, (struct device_matrix){a.type, call->b, call->ldb, call->m, call->n},
            false);
}

void composed_orgqr(struct trip *trip, const struct lapack_call *call, struct device_matrix a) {
    struct device_matrix q = new_identity(trip, a.rows, a.columns);
    apply_q(trip, call, a, q, true);
    copy_matrix(trip, 'N', 1, q, a);
}
