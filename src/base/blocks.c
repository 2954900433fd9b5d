#include "base/blocks.h"

static const struct scalar MINUS_ONE = {-1, 0};

/* One side of a product: a block of an operand, and what to do to it. */
struct factor {
    struct matrix matrix;
    char trans;
};

/* The block of op(operand) that starts at the given ranges. */
static struct factor factor_at(const struct level3_call *call, enum operand operand, char trans,
                               struct range rows, struct range columns) {
    struct matrix matrix = call->matrices[operand];
    int64_t row = trans == 'N' ? rows.first : columns.first;
    int64_t column = trans == 'N' ? columns.first : rows.first;
    matrix.data += (row + column * matrix.ld) * element_size(call->type);
    return (struct factor){matrix, trans};
}

static struct matrix block_at(const struct level3_call *call, enum operand operand,
                              struct range rows, struct range columns) {
    return factor_at(call, operand, 'N', rows, columns).matrix;
}

/* The call's own routine on one block; the inputs are still to be set. */
static struct block_step own_step(const struct level3_call *call, struct block block, bool opens) {
    struct block_step step = {.call = *call, .finished_input = OPERAND_COUNT};
    step.call.m = block.rows.count;
    step.call.n = block.columns.count;
    step.call.k = block.inner.count;
    step.call.beta = opens ? call->beta : SCALAR_ONE;
    step.call.matrices[OPERAND_C] = block_at(call, OPERAND_C, block.rows, block.columns);
    struct level3_call shape = step.call;
    if (block.rows.first != block.columns.first)
        shape.operation = OP_GEMM;
    step.output = level3_operand(&shape, OPERAND_C);
    return step;
}

static struct block_step product_step(const struct level3_call *call, struct block block,
                                      bool opens, struct factor left, struct factor right) {
    struct block_step step = own_step(call, block, opens);
    step.call.operation = OP_GEMM;
    step.call.trans_a = left.trans;
    step.call.trans_b = right.trans;
    step.call.matrices[OPERAND_A] = left.matrix;
    step.call.matrices[OPERAND_B] = right.matrix;
    return step;
}

static int rank_update_steps(const struct level3_call *call, struct block block, bool opens,
                             struct block_step *steps) {
    bool two_terms = is_rank_2k(call->operation);
    enum operand other = two_terms ? OPERAND_B : OPERAND_A;
    char left = call->trans_a;
    struct factor a = factor_at(call, OPERAND_A, left, block.rows, block.inner);
    struct factor b = factor_at(call, other, left, block.rows, block.inner);
    if (block.rows.first == block.columns.first && !block.may_spill) {
        steps[0] = own_step(call, block, opens);
        steps[0].call.matrices[OPERAND_A] = a.matrix;
        steps[0].call.matrices[OPERAND_B] = b.matrix;
        return 1;
    }
    char right = (char)(left == 'N' ? mirror_flag(call->operation) : 'N');
    steps[0] = product_step(call, block, opens, a,
                            factor_at(call, other, right, block.inner, block.columns));
    if (!two_terms)
        return 1;
    steps[1] = product_step(call, block, false, b,
                            factor_at(call, OPERAND_A, right, block.inner, block.columns));
    if (call->operation == OP_HER2K)
        steps[1].call.alpha.imaginary = -call->alpha.imaginary;
    return 2;
}

/* A block of the full matrix that the triangle A stands for. */
static struct factor triangle_factor(const struct level3_call *call, struct range rows,
                                     struct range columns) {
    if (is_triangular(call->operation))
        return factor_at(call, OPERAND_A, call->trans_a, rows, columns);
    bool stored = (rows.first > columns.first) == (call->uplo == 'L');
    return factor_at(call, OPERAND_A, (char)(stored ? 'N' : mirror_flag(call->operation)), rows,
                     columns);
}

static struct block_step sided_step(const struct level3_call *call, struct block block,
                                    bool opens) {
    bool left = call->side == 'L';
    bool solves = call->operation == OP_TRSM;
    struct block_step step;
    if (block.inner.first == (left ? block.rows : block.columns).first) {
        step = own_step(call, block, opens);
        step.call.matrices[OPERAND_A] = block_at(call, OPERAND_A, block.inner, block.inner);
        step.call.matrices[OPERAND_B] = block_at(call, OPERAND_B, block.rows, block.columns);
        if (solves && !opens)
            step.call.alpha = SCALAR_ONE;
        return step;
    }
    if (left)
        step = product_step(call, block, opens, triangle_factor(call, block.rows, block.inner),
                            factor_at(call, OPERAND_B, 'N', block.inner, block.columns));
    else
        step = product_step(call, block, opens,
                            factor_at(call, OPERAND_B, 'N', block.rows, block.inner),
                            triangle_factor(call, block.inner, block.columns));
    if (solves) {
        step.call.alpha = MINUS_ONE;
        step.call.beta = opens ? call->alpha : SCALAR_ONE;
        step.finished_input = left ? OPERAND_B : OPERAND_A;
    }
    return step;
}

bool works_backwards(const struct level3_call *call) {
    if (!is_triangular(call->operation))
        return false;
    bool acts_as_lower = (call->uplo == 'L') == (call->trans_a == 'N');
    bool uses_earlier_blocks = acts_as_lower == (call->side == 'L');
    return uses_earlier_blocks == (call->operation == OP_TRMM);
}

int block_steps(const struct level3_call *call, struct block block, bool opens,
                struct block_step steps[MAX_BLOCK_STEPS]) {
    if (is_rank_update(call->operation))
        return rank_update_steps(call, block, opens, steps);
    if (is_sided(call->operation))
        steps[0] = sided_step(call, block, opens);
    else
        steps[0] = product_step(
            call, block, opens, factor_at(call, OPERAND_A, call->trans_a, block.rows, block.inner),
            factor_at(call, OPERAND_B, call->trans_b, block.inner, block.columns));
    return 1;
}

hoist_status add_term(const struct level3_call *call, struct block block, bool opens,
                      struct step_runner runner) {
    struct block_step steps[MAX_BLOCK_STEPS];
    int count = block_steps(call, block, opens, steps);
    for (int i = 0; i < count; i++)
        TRY(runner.run(runner.context, &steps[i].call));
    return HOIST_OK;
}

hoist_status compute_block(const struct level3_call *call, struct range rows, struct range columns,
                           struct step_runner runner) {
    struct range terms[3] = {{0, call->k}};
    if (is_sided(call->operation)) {
        struct range diagonal = call->side == 'L' ? rows : columns;
        struct range before = range_between(0, diagonal.first);
        struct range after = range_between(range_end(diagonal), call->k);
        bool backwards = works_backwards(call);
        /* trsm uses the part that is already worked, and trmm the part that is not. */
        if (call->operation != OP_TRMM)
            terms[0] = backwards ? after : before;
        else
            terms[0].count = 0;
        terms[1] = diagonal;
        if (call->operation != OP_TRSM)
            terms[2] = backwards ? before : after;
    }
    bool opens = true;
    for (size_t term = 0; term < COUNT_OF(terms) && rows.count > 0; term++) {
        if (terms[term].count == 0)
            continue;
        TRY(add_term(call, (struct block){rows, columns, terms[term], .may_spill = false}, opens,
                     runner));
        opens = false;
    }
    return HOIST_OK;
}
