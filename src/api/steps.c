#include "api/steps.h"

#include <stdlib.h>

#include "transfer/move.h"

struct vector_result run_vector(struct request *request, struct vector_call call) {
    struct vector_result result = {.index = -1};
    call.type = request->type;
    if (call.n > 0 && (call.m > 0 || !call.a.data))
        ON_DEVICE(request, vector, &call, &result);
    return result;
}

void copy_vector(struct request *request, int64_t length, struct vector from, struct vector to) {
    run_vector(request, (struct vector_call){VECTOR_COPY, .n = length, .x = from, .y = to});
}

struct vector forwards(const struct vector_argument *x) {
    return (struct vector){vector_footprint(x).region.data, labs(x->vector.stride)};
}

static char *zeros(struct request *request, int64_t count) {
    char *memory = scratch(request, count);
    ON_DEVICE(request, clear, memory, (size_t)(count * element_size(request->type)));
    return memory;
}

void scale_vector(struct request *request, struct scalar factor, const struct vector_argument *x) {
    struct vector all = forwards(x);
    if (x->length == 0)
        return;
    if (!is_zero(factor))
        run_vector(request,
                   (struct vector_call){VECTOR_SCAL, .n = x->length, .alpha = factor, .x = all});
    else if (all.stride == 1)
        ON_DEVICE(request, clear, all.data, (size_t)(x->length * x->element_size));
    else
        copy_vector(request, x->length, (struct vector){zeros(request, x->length), 1}, all);
}

/* As a product with a line of zeros that is as long as either side of C. */
static struct level3_call scaling_call(struct level3_call call, char *zero_line) {
    if (!is_rank_update(call.operation))
        call.operation = OP_GEMM;
    call.trans_a = call.trans_b = 'N';
    call.k = 1;
    call.alpha = (struct scalar){1, 0};
    call.matrices[OPERAND_A] = (struct matrix){zero_line, call.m};
    call.matrices[OPERAND_B] = (struct matrix){zero_line, call.operation == OP_GEMM ? 1 : call.m};
    return call;
}

void scale_output(struct request *request, struct level3_call call) {
    if (call.m == 0 || call.n == 0 || is_one(call.beta))
        return;
    call = scaling_call(call, zeros(request, larger(call.m, call.n)));
    ON_DEVICE(request, level3, MAIN_LANE, &call);
}

void scale_matrix(struct request *request, struct scalar factor, struct device_matrix matrix) {
    scale_output(request,
                 (struct level3_call){OP_GEMM, matrix.type, .m = matrix.rows, .n = matrix.columns,
                                      .beta = factor, .matrices[OPERAND_C] = matrix_of(matrix)});
}

void move_matrix(struct request *request, enum direction direction, struct region host,
                 struct matrix stored) {
    wait_for_work(request);
    if (!on_device(request))
        return;
    request->status = link_move_plainly(request->context->link, direction, &host, stored);
    /* The caller may free the host's side next. */
    if (!is_live(request))
        settle(request);
}

void move_bytes(struct request *request, enum direction direction, const void *host, char *stored,
                size_t bytes) {
    int64_t length = (int64_t)bytes;
    move_matrix(request, direction,
                (struct region){(char *)host, length, length, 1, .element_size = 1},
                (struct matrix){stored, length});
}

/* A device gathers strided elements far faster than the link can. */
void move_vector(struct request *request, enum direction direction, const void *host,
                 const struct vector_argument *x) {
    bool is_dense = x->vector.stride == 1;
    struct vector dense = is_dense ? x->vector : (struct vector){scratch(request, x->length), 1};
    if (!is_dense && direction == FROM_DEVICE)
        copy_vector(request, x->length, x->vector, dense);
    move_bytes(request, direction, host, dense.data, (size_t)(x->length * x->element_size));
    if (!is_dense && direction == TO_DEVICE) {
        copy_vector(request, x->length, dense, x->vector);
        wait_for_work(request);
    }
}
