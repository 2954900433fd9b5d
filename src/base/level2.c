#include "base/level2.h"

#include <stdlib.h>

struct level2_call level2_blank(enum routine routine) {
#define KIND_BY_ROUTINE(name, vendor, operation, type, ...) {operation, type},
    static const struct {
        enum vector_operation operation;
        enum element_type type;
    } kinds[] = {LEVEL2_ROUTINES(KIND_BY_ROUTINE, )};
    return (struct level2_call){routine, .product = {kinds[routine - LEVEL3_COUNT].operation,
                                                     .type = kinds[routine - LEVEL3_COUNT].type}};
}

bool level2_is_valid(const struct level2_call *call) {
    const struct vector_call *product = &call->product;
    bool has_flag = product->operation == VECTOR_GEMV ? is_one_of(product->trans, "NTC")
                                                      : is_one_of(product->uplo, "LU");
    return has_flag && product->m >= 0 && product->n >= 0 &&
           product->a.ld >= larger(product->m, 1) && product->x.stride != 0 &&
           product->y.stride != 0;
}

struct region level2_matrix(const struct level2_call *call) {
    const struct vector_call *product = &call->product;
    struct region matrix = {product->a.data, product->a.ld, product->m, product->n,
                            .element_size = element_size(product->type)};
    if (product->operation == VECTOR_HEMV) {
        matrix.part = product->uplo == 'L' ? PART_LOWER : PART_UPPER;
        matrix.diagonal = is_complex(product->type) ? DIAGONAL_REAL : DIAGONAL_STORED;
    }
    return matrix;
}

static struct region as_row(struct vector vector, int64_t length, enum element_type type) {
    return (struct region){vector_lowest(vector, length, type), labs(vector.stride), 1, length,
                           .element_size = element_size(type)};
}

bool level2_output_overlaps_input(const struct level2_call *call) {
    const struct vector_call *product = &call->product;
    struct region a = level2_matrix(call);
    struct region x = as_row(product->x, vector_x_length(product), product->type);
    struct region y = as_row(product->y, vector_y_length(product), product->type);
    return regions_overlap(&a, &y) || regions_overlap(&x, &y);
}
