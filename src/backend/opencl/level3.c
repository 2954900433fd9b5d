/* Level 3 from CLBlast's gemm. A call is halved until its triangle is small, and a small triangle
 * is filled out to a square, or solved with by substitution. */
#include "backend/opencl/clblast.h"
#include "backend/opencl/launch.h"
#include "base/blocks.h"

/* Bounds the scratch memory for copies of operands. */
enum { MOST_SCRATCH_ELEMENTS = 64 << 20, PADDING = 128 };

static hoist_status run(const void *context, const struct level3_call *call);

static struct step_runner runner_in(const struct lane *lane) {
    return (struct step_runner){run, lane};
}

static struct range all_of(int64_t length) {
    return (struct range){0, length};
}

/* The first half is whole blocks of the size that the halving ends at. */
static struct range half_of(int64_t length, int64_t granule, bool is_second) {
    int64_t middle = round_up(length / 2, granule);
    return is_second ? range_between(middle, length) : all_of(middle);
}

/* A GPU needs large products to fill it, and loses little on a square's unwanted half. */
static int64_t largest_square(const struct lane *lane) {
    return lane->device->device.info.is_gpu ? 1024 : 128;
}

static hoist_status gemm(const struct lane *lane, const struct level3_call *call) {
    const struct matrix *matrices = call->matrices;
    if (call->n == 1)
        return multiply_vector(*lane, (struct shape){call->type, call->m, call->k}, call->alpha,
                               operated(matrix_view(matrices[OPERAND_A], 0), call->trans_a),
                               operated(matrix_view(matrices[OPERAND_B], 0), call->trans_b),
                               call->beta, matrix_view(matrices[OPERAND_C], 0));
    double m = (double)round_up(call->m, PADDING);
    double n = (double)round_up(call->n, PADDING);
    double k = (double)round_up(call->k, PADDING);
    if (m * n + m * k + k * n <= MOST_SCRATCH_ELEMENTS)
        return clblast_gemm(*lane, call);
    struct block block = {all_of(call->m), all_of(call->n), all_of(call->k), false};
    struct range *longest = m >= n ? &block.rows : &block.columns;
    if (call->k > longest->count)
        longest = &block.inner;
    int64_t length = longest->count;
    *longest = half_of(length, PADDING, false);
    TRY(add_term(call, block, true, runner_in(lane)));
    *longest = half_of(length, PADDING, true);
    return add_term(call, block, longest != &block.inner, runner_in(lane));
}

static hoist_status small_rank_update(const struct lane *lane, const struct level3_call *call) {
    struct level3_call square = *call;
    struct matrix *sum = &square.matrices[OPERAND_C];
    square.beta = SCALAR_ZERO;
    sum->ld = call->n;
    TRY(own_scratch(*lane, call->n * call->n * element_size(call->type), &sum->data));
    TRY(add_term(&square, (struct block){all_of(call->n), all_of(call->n), all_of(call->k), true},
                 true, runner_in(lane)));
    int flags =
        triangle_flags(call->uplo, 'N') | (is_hermitian(call->operation) ? VIEW_HERMITIAN : 0);
    return combine(*lane, (struct shape){call->type, call->n, call->n}, SCALAR_ONE,
                   matrix_view(*sum, 0), call->beta, matrix_view(call->matrices[OPERAND_C], flags));
}

static hoist_status rank_update(const struct lane *lane, const struct level3_call *call) {
    if (call->n <= largest_square(lane))
        return small_rank_update(lane, call);
    struct range first = half_of(call->n, largest_square(lane), false);
    struct range second = half_of(call->n, largest_square(lane), true);
    bool is_lower = call->uplo == 'L';
    TRY(compute_block(call, first, first, runner_in(lane)));
    TRY(compute_block(call, is_lower ? second : first, is_lower ? first : second, runner_in(lane)));
    return compute_block(call, second, second, runner_in(lane));
}

static hoist_status small_sided_product(const struct lane *lane, const struct level3_call *call) {
    bool is_trmm = call->operation == OP_TRMM;
    int flags = is_trmm ? triangle_flags(call->uplo, call->diag)
                        : triangle_flags(call->uplo, 'N') | VIEW_MIRRORED |
                              (is_hermitian(call->operation) ? VIEW_HERMITIAN : 0);
    struct view triangle = matrix_view(call->matrices[OPERAND_A], flags);
    struct matrix b = call->matrices[OPERAND_B];
    bool is_in_place = b.data == call->matrices[OPERAND_C].data;
    struct matrix square = {.ld = call->k};
    int64_t elements = call->k * call->k + (is_in_place ? call->m * call->n : 0);
    TRY(own_scratch(*lane, elements * element_size(call->type), &square.data));
    TRY(combine(*lane, (struct shape){call->type, call->k, call->k}, SCALAR_ONE,
                is_trmm ? operated(triangle, call->trans_a) : triangle, SCALAR_ZERO,
                matrix_view(square, 0)));
    if (is_in_place) {
        struct matrix copy = {square.data + call->k * call->k * element_size(call->type), call->m};
        TRY(combine(*lane, (struct shape){call->type, call->m, call->n}, SCALAR_ONE,
                    matrix_view(b, 0), SCALAR_ZERO, matrix_view(copy, 0)));
        b = copy;
    }
    struct level3_call product = *call;
    product.operation = OP_GEMM;
    product.trans_a = product.trans_b = 'N';
    product.beta = is_trmm ? SCALAR_ZERO : call->beta;
    product.matrices[OPERAND_A] = call->side == 'L' ? square : b;
    product.matrices[OPERAND_B] = call->side == 'L' ? b : square;
    return gemm(lane, &product);
}

/* The kernel takes a lower triangle on the left. The right side is its transpose, and an upper
 * triangle is a lower one read backwards. */
static hoist_status small_solve(const struct lane *lane, const struct level3_call *call) {
    char turn = call->side == 'L' ? 'N' : 'T';
    struct view stored =
        matrix_view(call->matrices[OPERAND_A], triangle_flags(call->uplo, call->diag));
    struct view a = operated(operated(stored, call->trans_a), turn);
    struct view b = operated(matrix_view(call->matrices[OPERAND_C], 0), turn);
    if (a.flags & VIEW_UPPER) {
        int64_t to_last = (call->k - 1) * element_size(call->type);
        a = (struct view){a.data + to_last * (a.row_step + a.column_step), -a.row_step,
                          -a.column_step, a.flags ^ (VIEW_LOWER | VIEW_UPPER)};
        b = (struct view){b.data + to_last * b.row_step, -b.row_step, b.column_step, 0};
    }
    int64_t columns = call->side == 'L' ? call->n : call->m;
    struct launch launch = launch_begin(*lane, KERNEL_SUBSTITUTE, call->type);
    give_integer(&launch, call->k);
    give_integer(&launch, columns);
    give_element(&launch, call->alpha);
    give_view(&launch, a);
    give_view(&launch, b);
    return launch_end(&launch, columns * SUBSTITUTED_ORDER);
}

static hoist_status sided(const struct lane *lane, const struct level3_call *call) {
    bool solves = call->operation == OP_TRSM;
    int64_t small = solves ? SUBSTITUTED_ORDER : largest_square(lane);
    if (call->k <= small)
        return solves ? small_solve(lane, call) : small_sided_product(lane, call);
    for (int turn = 0; turn < 2; turn++) {
        struct range half = half_of(call->k, small, turn != works_backwards(call));
        TRY(call->side == 'L' ? compute_block(call, half, all_of(call->n), runner_in(lane))
                              : compute_block(call, all_of(call->m), half, runner_in(lane)));
    }
    return HOIST_OK;
}

static hoist_status run(const void *context, const struct level3_call *call) {
    if (is_rank_update(call->operation))
        return rank_update(context, call);
    return is_sided(call->operation) ? sided(context, call) : gemm(context, call);
}

hoist_status opencl_level3(struct device *device, int lane, const struct level3_call *call) {
    struct level3_call whole = *call;
    if (call->operation == OP_TRSM)
        whole.matrices[OPERAND_B] = call->matrices[OPERAND_C];
    return run(&(struct lane){opencl_of(device), lane}, &whole);
}

hoist_status opencl_batched_gemm(struct device *device, const struct level3_call *call,
                                 const struct batch *batch) {
    enum { MOST_AT_ONCE = 32768 };
    struct lane lane = main_lane(device);
    bool together = false;
    if (call->m * call->n + (call->m + call->n) * call->k <= MOST_SCRATCH_ELEMENTS)
        TRY(clblast_can_batch(lane, call, &together));
    for (int64_t first = 0; first < batch->count; first += together ? MOST_AT_ONCE : 1) {
        struct level3_call member = batch_member(call, batch, first);
        struct batch part = *batch;
        part.count = smaller(batch->count - first, MOST_AT_ONCE);
        TRY(together ? clblast_batched_gemm(lane, &member, &part) : gemm(&lane, &member));
    }
    return HOIST_OK;
}
