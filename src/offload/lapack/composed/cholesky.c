/* potrf. Only the blocks on the diagonal go to the CPU. */
#include "offload/lapack/composed/composed.h"
#include "offload/lapack/composed/panels.h"

enum { WIDEST_CHOLESKY_PANEL = 512 };

/* A block of L, or the one of U that is its adjoint. */
static struct device_matrix part_of(struct device_matrix a, char uplo, struct range later,
                                    struct range done) {
    return uplo == 'L' ? block_of(a, later, done) : block_of(a, done, later);
}

static void solve_rows(struct trip *trip, struct device_matrix a, char uplo, struct range done,
                       struct range rows) {
    solve_triangle(trip, uplo == 'L' ? 'R' : 'L', 'C',
                   (struct triangle){block_of(a, done, done), uplo, 'N'},
                   part_of(a, uplo, rows, done));
}

static void update_square(struct trip *trip, struct device_matrix a, char uplo, struct range done,
                          struct range rows) {
    struct device_matrix solved = part_of(a, uplo, rows, done);
    compute(trip,
            (struct level3_call){is_complex(a.type) ? OP_HERK : OP_SYRK, .uplo = uplo,
                                 .trans_a = uplo == 'L' ? 'N' : 'C', .alpha = {-1, 0},
                                 .beta = {1, 0}},
            solved, solved, block_of(a, rows, rows));
}

int64_t composed_potrf(struct trip *trip, const struct lapack_call *call, struct device_matrix a) {
    char uplo = call->uplo;
    int64_t width = smaller(panel_width(a.rows, WIDEST_CHOLESKY_PANEL), a.rows);
    struct panels panels = panels_begin(trip, FAMILY_POTRF, a.type, width, width);
    int64_t info = 0;
    for (int64_t first = 0; first < a.rows && trip_is_live(trip); first += width) {
        struct range done = range_between(first, smaller(first + width, a.rows));
        struct range next = range_between(range_end(done), smaller(first + 2 * width, a.rows));
        struct range rest = range_between(range_end(next), a.rows);
        info = factor_panel(&panels, uplo, block_of(a, done, done));
        if (info > 0) {
            info += first;
            break;
        }
        solve_rows(trip, a, uplo, done, range_between(range_end(done), a.rows));
        update_square(trip, a, uplo, done, next);
        mark_next_panel(&panels);
        struct device_matrix of_next = part_of(a, uplo, next, done);
        struct device_matrix of_rest = part_of(a, uplo, rest, done);
        if (uplo == 'L')
            subtract_product(trip, "NC", of_rest, of_next, block_of(a, rest, next));
        else
            subtract_product(trip, "CN", of_next, of_rest, block_of(a, next, rest));
        update_square(trip, a, uplo, done, rest);
    }
    panels_end(&panels);
    finish_work(trip);
    return info;
}
