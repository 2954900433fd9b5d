#include "algorithms/operator.h"

#include <stdlib.h>

#include "api/sparse.h"

struct linear_operator take_operator(struct workspace *space, hoist_operator given) {
    struct request *request = space->request;
    struct linear_operator a = {space, given, .shape = {"a", {.ld = 1}, false}};
    hoist_matrix shape = given.dense;
    if (given.sparse) {
        if (take_sparse(request, "a", given.sparse))
            a.shape.matrix = shape_of(given.sparse);
    } else if (given.multiply) {
        shape = hoist_host_matrix(shape.type, &a, shape.rows, shape.columns, larger(shape.rows, 1));
        /* No such matrix is stored, so only each side has to be in range. */
        hoist_matrix sides[] = {shape, shape};
        sides[0].columns = sides[1].rows = sides[1].ld = 1;
        a.shape.matrix.rows = take_matrix_anywhere(request, "a", &sides[0]).matrix.rows;
        a.shape.matrix.columns = take_matrix_anywhere(request, "a", &sides[1]).matrix.columns;
    } else {
        REQUIRE(request, shape.context || shape.data, "'a' has no matrix and no callback");
        a.shape = take_matrix(request, "a", &shape);
    }
    require_real_type(request);
    return a;
}

static int64_t team_for(const struct csr *matrix) {
    enum { LEAST_ENTRIES_EACH = 4 };
    return team_within(matrix->entries / larger(matrix->rows, 1) / LEAST_ENTRIES_EACH);
}

/* A row that is far longer than the rest would keep the device waiting for one team. */
static bool is_fused(const struct request *request, const struct csr *matrix) {
    if (!matrix)
        return false;
    int64_t usual_share = matrix->entries / (GROUP_SIZE * groups_at_once(request));
    return matrix->longest_row / team_for(matrix) <= larger(256, usual_share);
}

void reserve_for_products(struct linear_operator *a, int64_t columns, bool with_transpose) {
    struct request *request = a->space->request;
    int64_t room = 0;
    for (int transposes = 0; transposes <= with_transpose; transposes++) {
        char trans = "NT"[transposes];
        if (a->given.sparse)
            a->stored[transposes] = stored_as(request, a->given.sparse, trans);
        if (!is_fused(request, a->stored[transposes]))
            room = larger(room, pitch_for(rows_as(trans, a->shape.matrix)));
    }
    reserve_reals(a->space, &a->products, room * columns);
    reserve_reals(a->space, &a->states, STATE_SIZE * columns);
    reserve_reals(a->space, &a->sums, larger(groups_at_once(request), columns));
}

static hoist_matrix view_of(const struct workspace *space, struct device_matrix matrix) {
    return (hoist_matrix){space->request->context,
                          space->allocation,
                          matrix.data,
                          (hoist_type)(matrix.type + HOIST_FLOAT),
                          matrix.rows,
                          matrix.columns,
                          matrix.ld};
}

static void call_back(struct linear_operator *a, char trans, struct device_matrix x,
                      struct device_matrix y) {
    struct request *request = a->space->request;
    if (!is_live(request))
        return;
    leave_device(request);
    hoist_status status =
        a->given.multiply(request->context, trans == 'N' ? HOIST_NO_TRANS : HOIST_TRANS,
                          view_of(a->space, x), view_of(a->space, y), a->given.data);
    if (on_device(request) && status != HOIST_OK)
        request->status = FAIL(status, "the callback of 'a' failed: %s", hoist_strerror(status));
}

/* y = op(a) x */
static void multiply(struct linear_operator *a, char trans, struct device_matrix x,
                     struct device_matrix y) {
    struct request *request = a->space->request;
    struct device_matrix dense = a->shape.matrix;
    if (is_empty(dense))
        clear_reals(request, y.data, y.ld * y.columns);
    else if (a->given.sparse)
        multiply_sparse(request, (struct sparse_product){a->stored[trans != 'N'], SCALAR_ONE,
                                                         SCALAR_ZERO, x, y, 'N'});
    else if (a->given.multiply)
        call_back(a, trans, x, y);
    else if (x.columns == 1)
        run_vector(request,
                   (struct vector_call){VECTOR_GEMV, .trans = trans, .m = dense.rows,
                                        .n = dense.columns, .alpha = SCALAR_ONE,
                                        .a = matrix_of(dense), .x = {x.data, 1}, .y = {y.data, 1}});
    else
        ON_DEVICE(
            request, level3, MAIN_LANE,
            &(struct level3_call){OP_GEMM, request->type, trans, 'N', .m = y.rows, .n = y.columns,
                                  .k = x.rows, .alpha = SCALAR_ONE,
                                  .matrices = {matrix_of(dense), matrix_of(x), matrix_of(y)}});
}

static struct product_job job_on(const struct csr *matrix) {
    return (struct product_job){
        matrix->values,    matrix->starts,           matrix->indices,
        .n = matrix->rows, .team = team_for(matrix), .has_wide_indices = matrix->index_bits == 64};
}

int64_t apply(struct linear_operator *a, struct product product) {
    struct request *request = a->space->request;
    const struct csr *stored = a->stored[product.trans != 'N'];
    int64_t inputs = columns_as(product.trans, a->shape.matrix);
    int64_t outputs = rows_as(product.trans, a->shape.matrix);
    bool fuses = is_fused(request, stored);
    struct product_job job =
        fuses ? job_on(stored) : (struct product_job){a->products, .n = outputs, .team = 1};
    job.x = product.x;
    job.y = product.y;
    job.state = a->states;
    job.sums = a->sums;
    job.x_ld = pitch_for(inputs);
    job.y_ld = pitch_for(outputs);
    job.parts = parts_for(request, outputs * job.team, product.columns);
    job.dots_with_x = product.dots_with_x;
    if (!fuses)
        multiply(
            a, product.trans,
            (struct device_matrix){request->type, job.x, job.x_ld, inputs, product.columns},
            (struct device_matrix){request->type, a->products, job.y_ld, outputs, product.columns});
    launch(request, fuses ? FUSED_multiply_rows : FUSED_blend_product, job.parts * product.columns,
           &job);
    return job.parts;
}

void set_states(struct linear_operator *a, const double state[STATE_SIZE], int64_t columns) {
    struct request *request = a->space->request;
    double *states = host_memory(request, columns * STATE_SIZE * (int64_t)sizeof *states);
    for (int64_t column = 0; states && column < columns; column++)
        memcpy(states + column * STATE_SIZE, state, STATE_SIZE * sizeof *states);
    write_reals(request, a->states, states, columns * STATE_SIZE);
    free(states);
}

void apply_with(struct linear_operator *a, double alpha, double beta, struct product product) {
    set_states(a, (double[STATE_SIZE]){[STATE_ALPHA] = alpha, [STATE_BETA] = beta},
               product.columns);
    apply(a, product);
}

void copy_diagonal(struct linear_operator *a, char *to) {
    struct request *request = a->space->request;
    struct device_matrix dense = a->shape.matrix;
    if (!a->given.sparse) {
        copy_vector(request, dense.rows, (struct vector){dense.data, dense.ld + 1},
                    (struct vector){to, 1});
        return;
    }
    struct product_job job = job_on(a->stored[0]);
    job.y = to;
    launch(request, FUSED_find_diagonal, groups_for(request, job.n), &job);
}
