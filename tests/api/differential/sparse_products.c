#include "compress.h"

/* A few entries a row, but one row is full and about a quarter are empty. */
static struct dense draw_sparse(number factor, int64_t rows, int64_t columns) {
    struct dense a = draw_factored(factor, rows, columns);
    int64_t full_row = draw_between(0, larger(0, rows - 1));
    for (int64_t i = 0; i < rows; i++) {
        bool is_empty = draw_between(0, 3) == 0;
        for (int64_t j = 0; i != full_row && j < columns; j++)
            if (is_empty || draw_between(0, columns) > 4)
                AT(a, i, j) = 0;
    }
    return a;
}

static void check_spmv(hoist_trans trans, number alpha, hoist_sparse *a, struct dense op_a) {
    number beta = draw_beta();
    struct operand *x = place_vector(draw_factored(alpha, op_a.columns, 1));
    struct operand *y = place_vector(draw_factored(beta, op_a.rows, 1));
    assert_ok(hoist_spmv(context, trans, scalar(alpha), a, x->vector, scalar(beta), y->vector));
    expect_sum(fetch(y), {alpha, op_a, x->value}, times(beta, y->value));
}

static void check_spmm(hoist_trans trans, number alpha, hoist_sparse *a, struct dense op_a) {
    number beta = draw_beta();
    int64_t width = draw_between(0, 7) == 0 && trial.twist != LARGE ? 0 : draw_small_size();
    struct operand *b = place(draw_factored(alpha, op_a.columns, width));
    struct operand *c = place(draw_factored(beta, op_a.rows, width));
    assert_ok(hoist_spmm(context, trans, scalar(alpha), a, b->matrix, scalar(beta), c->matrix));
    expect_sum(fetch(c), {alpha, op_a, b->value}, times(beta, c->value));
}

/* One matrix takes every flag, starting with any, since it keeps the transposes that it makes. */
static void check_products(number alpha, struct dense value) {
    hoist_sparse *a = compress(value);
    int64_t first = draw_between(0, 2);
    for (int64_t turn = first; turn < first + 3; turn++) {
        hoist_trans trans = (hoist_trans)(HOIST_NO_TRANS + turn % 3);
        note(" trans %c,", "NTC"[turn % 3]);
        check_spmv(trans, alpha, a, op(trans, value));
        check_spmm(trans, alpha, a, op(trans, value));
    }
    assert_ok(hoist_sparse_free(context, a));
}

static void sparse_products(void) {
    number alpha = draw_alpha();
    int64_t rows = draw_size();
    check_products(alpha, draw_sparse(alpha, rows, draw_depth()));
}

static void sparse_products_without_entries(void) {
    check_products(draw_alpha(), zeros(9, 14));
}

const struct check sparse_product_checks[] = {
    CHECK(sparse_products, SPARSE_LAYOUTS + 1),
    CHECK(sparse_products_without_entries, 1),
    {0},
};
