#include "base/vector.h"

int64_t vector_x_length(const struct vector_call *call) {
    bool runs_down = call->operation == VECTOR_GER || call->operation == VECTOR_GERC ||
                     (call->operation == VECTOR_GEMV && call->trans != 'N');
    return runs_down ? call->m : call->n;
}

int64_t vector_y_length(const struct vector_call *call) {
    return call->operation == VECTOR_GEMV && call->trans == 'N' ? call->m : call->n;
}

char *vector_lowest(struct vector vector, int64_t length, enum element_type type) {
    return vector.stride < 0 ? vector.data + (length - 1) * vector.stride * element_size(type)
                             : vector.data;
}

void vector_arguments(const struct vector_call *call, struct vector_arguments *arguments) {
    *arguments = (struct vector_arguments){
        .trans = call->trans,
        .uplo = call->uplo,
        .diag = call->diag,
        .m = call->m,
        .n = call->n,
        .lda = call->a.ld,
        .incx = call->x.stride,
        .incy = call->y.stride,
        .alpha = &arguments->scalars[0],
        .beta = &arguments->scalars[1],
        .a = call->a.data,
        .x = vector_lowest(call->x, vector_x_length(call), call->type),
        .y = vector_lowest(call->y, vector_y_length(call), call->type),
        .scalars = {native_scalar(call->alpha, call->type), native_scalar(call->beta, call->type)}};
}

const char *vector_routine_name(const struct vector_call *call) {
#define SPELLINGS(operation, list, result, s, d, c, z) {#s, #d, #c, #z},
    static const char *const names[][TYPE_COUNT] = {VECTOR_OPERATIONS(SPELLINGS)};
    return names[call->operation][call->type];
}
