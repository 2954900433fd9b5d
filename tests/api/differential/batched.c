#include "operand.h"

/* A batch, side by side in one operand. Spare columns lie between its members and after them. */
struct members {
    struct operand *all;
    hoist_matrix first;
    int64_t pitch; /* columns from one member to the next */
};

static struct members draw_members(number factor, hoist_trans trans, int64_t op_rows,
                                   int64_t op_columns, int64_t count, bool repeats) {
    int64_t rows = trans == HOIST_NO_TRANS ? op_rows : op_columns;
    int64_t columns = trans == HOIST_NO_TRANS ? op_columns : op_rows;
    struct members members = {.pitch = repeats ? 0 : columns + draw_between(columns == 0, 2)};
    members.all =
        place(draw_factored(factor, rows, larger(0, count - 1) * members.pitch + columns + 1));
    assert_ok(hoist_block(members.all->matrix, 0, 0, rows, columns, &members.first));
    return members;
}

static int64_t stride_of(struct members members) {
    return members.pitch * members.first.ld;
}

static struct dense member(struct members members, struct dense all, int64_t i) {
    return block(all, 0, i * members.pitch, members.first.rows, members.first.columns);
}

static void expect_spare_columns_kept(struct members c, struct dense result, int64_t count) {
    for (int64_t j = 0; j < result.columns; j++) {
        bool is_spare = j >= count * c.pitch || j % c.pitch >= c.first.columns;
        for (int64_t i = 0; is_spare && i < result.rows; i++) {
            double before = creal(AT(c.all->value, i, j));
            assert_true(isnan(before) ? isnan(creal(AT(result, i, j)))
                                      : AT(result, i, j) == AT(c.all->value, i, j));
        }
    }
}

static void gemm_batched(void) {
    static const int64_t counts[] = {2, 3, 7, 4, 3, 2, 0, 1, 5, 9};
    size_t turn = (size_t)trial.round % COUNT_OF(counts);
    int64_t count = counts[turn];
    note(" %ld members,", count);
    hoist_trans trans_a = draw_trans();
    hoist_trans trans_b = draw_trans();
    number alpha = draw_alpha();
    number beta = draw_beta();
    int64_t m = draw_size();
    int64_t n = draw_size();
    int64_t k = draw_depth();
    struct members a = draw_members(alpha, trans_a, m, k, count, turn == 2 || turn == 8);
    struct members b = draw_members(alpha, trans_b, k, n, count, turn == 3 || turn == 8);
    struct members c = draw_members(beta, HOIST_NO_TRANS, m, n, count, false);
    hoist_batch batch = {count, stride_of(a), stride_of(b), stride_of(c)};
    assert_ok(hoist_gemm_batched(context, trans_a, trans_b, scalar(alpha), a.first, b.first,
                                 scalar(beta), c.first, batch));
    struct dense result = fetch(c.all);
    for (int64_t i = 0; i < count; i++)
        expect_sum(member(c, result, i),
                   {alpha, op(trans_a, member(a, a.all->value, i)),
                    op(trans_b, member(b, b.all->value, i))},
                   times(beta, member(c, c.all->value, i)));
    expect_spare_columns_kept(c, result, count);
}

static struct operand *place_without_gaps(struct dense value, hoist_matrix *view) {
    struct dense column = {value.rows * value.columns, 1, value.elements};
    struct operand *all = place_strided(column, trial.type, 1);
    assert_ok(hoist_as_matrix(all->vector, view));
    view->rows = view->ld = value.rows;
    view->columns = value.columns;
    return all;
}

/* CLBlast drops the offsets and strides of large members that fill whole tiles. */
static void gemm_batched_of_whole_tiles(void) {
    enum { SIDE = 256 };
    struct dense a = draw_dense(SIDE, trial.type == HOIST_FLOAT ? 16384 : 256);
    hoist_matrix factor;
    hoist_matrix both;
    hoist_matrix first;
    place_without_gaps(a, &factor);
    struct operand *c = place_without_gaps(nans(SIDE, 2L * SIDE), &both);
    assert_ok(hoist_block(both, 0, 0, SIDE, SIDE, &first));
    assert_ok(hoist_gemm_batched(context, HOIST_NO_TRANS, HOIST_TRANS, scalar(1), factor, factor,
                                 scalar(0), first, (hoist_batch){2, 0, 0, (int64_t)SIDE * SIDE}));
    struct dense result = {SIDE, 2L * SIDE, fetch(c).elements};
    for (int64_t i = 0; i < 2; i++)
        expect_sum(block(result, 0, i * SIDE, SIDE, SIDE), {1, a, op(HOIST_TRANS, a)});
}

const struct check batch_checks[] = {
    CHECK(gemm_batched, 10), CHECK(gemm_batched_of_whole_tiles, 1), {0}};
