#include "base/level3.h"

enum routine level3_routine(const struct level3_call *call) {
#define ROUTINE_BY_KIND(name, vendor, operation, type, ...) [operation][type] = ROUTINE_##name,
    static const enum routine routines[OP_COUNT][TYPE_COUNT] = {LEVEL3_ROUTINES(ROUTINE_BY_KIND, )};
    return routines[call->operation][call->type];
}

struct level3_call level3_blank(enum routine routine) {
#define KIND_BY_ROUTINE(name, vendor, operation, type, ...) {operation, type},
    static const struct {
        enum operation operation;
        enum element_type type;
    } kinds[] = {LEVEL3_ROUTINES(KIND_BY_ROUTINE, )};
    return (struct level3_call){.operation = kinds[routine].operation, .type = kinds[routine].type};
}

void level3_complete(struct level3_call *call) {
    if (is_rank_update(call->operation))
        call->m = call->n;
    if (is_sided(call->operation))
        call->k = call->side == 'L' ? call->m : call->n;
    if (is_triangular(call->operation))
        call->matrices[OPERAND_C] = call->matrices[OPERAND_B];
    if (!is_complex(call->type) && call->trans_a == 'C')
        call->trans_a = 'T';
    if (!is_complex(call->type) && call->trans_b == 'C')
        call->trans_b = 'T';
}

static bool flags_are_valid(const struct level3_call *call) {
    enum operation operation = call->operation;
    if (operation == OP_GEMM)
        return is_one_of(call->trans_a, "NTC") && is_one_of(call->trans_b, "NTC");
    if (!is_one_of(call->uplo, "LU"))
        return false;
    if (is_rank_update(operation))
        return call->trans_a == 'N' || call->trans_a == mirror_flag(operation);
    if (is_triangular(operation) &&
        !(is_one_of(call->trans_a, "NTC") && is_one_of(call->diag, "NU")))
        return false;
    return is_one_of(call->side, "LR");
}

bool level3_is_valid(const struct level3_call *call) {
    if (!flags_are_valid(call) || call->m < 0 || call->n < 0 || call->k < 0)
        return false;
    for (enum operand operand = 0; operand < OPERAND_COUNT; operand++) {
        bool absent =
            operand == OPERAND_B && (call->operation == OP_SYRK || call->operation == OP_HERK);
        if (!absent && call->matrices[operand].ld < larger(level3_operand(call, operand).rows, 1))
            return false;
    }
    return true;
}

static void set_shape(struct region *region, char trans, int64_t rows, int64_t columns) {
    region->rows = trans == 'N' ? rows : columns;
    region->columns = trans == 'N' ? columns : rows;
}

static void set_triangle(struct region *region, const struct level3_call *call, int64_t order) {
    set_shape(region, 'N', order, order);
    region->part = call->uplo == 'L' ? PART_LOWER : PART_UPPER;
    if (is_hermitian(call->operation))
        region->diagonal = DIAGONAL_REAL;
    else if (is_triangular(call->operation) && call->diag == 'U')
        region->diagonal = DIAGONAL_UNIT;
}

struct region level3_operand(const struct level3_call *call, enum operand operand) {
    struct region region = {.data = call->matrices[operand].data,
                            .ld = call->matrices[operand].ld,
                            .element_size = element_size(call->type)};
    if (is_rank_update(call->operation)) {
        if (operand == OPERAND_C)
            set_triangle(&region, call, call->n);
        else if (operand == OPERAND_A || is_rank_2k(call->operation))
            set_shape(&region, call->trans_a, call->n, call->k);
    } else if (operand == OPERAND_C) {
        set_shape(&region, 'N', call->m, call->n);
    } else if (call->operation == OP_GEMM) {
        if (operand == OPERAND_A)
            set_shape(&region, call->trans_a, call->m, call->k);
        else
            set_shape(&region, call->trans_b, call->k, call->n);
    } else if (operand == OPERAND_A) {
        set_triangle(&region, call, call->k);
    } else if (call->operation != OP_TRSM) {
        set_shape(&region, 'N', call->m, call->n);
    }
    return region;
}

bool level3_reads_output(const struct level3_call *call) {
    return is_triangular(call->operation) ? call->operation == OP_TRSM : !is_zero(call->beta);
}

bool level3_output_overlaps_input(const struct level3_call *call) {
    struct region a = level3_operand(call, OPERAND_A);
    struct region b = level3_operand(call, OPERAND_B);
    struct region c = level3_operand(call, OPERAND_C);
    return regions_overlap(&a, &c) || (call->operation != OP_TRMM && regions_overlap(&b, &c));
}

double level3_flops(const struct level3_call *call) {
    enum operation operation = call->operation;
    bool halved = is_triangular(operation) || operation == OP_SYRK || operation == OP_HERK;
    return (double)call->m * (double)call->n * (double)call->k * (halved ? 1 : 2) *
           (is_complex(call->type) ? 4 : 1);
}
