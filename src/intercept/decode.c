#include "intercept/decode.h"

#include <string.h>

static const char INVALID_FLAG = '?';

char read_letter(const void *flag) {
    char letter = *(const char *)flag;
    if (letter == '\0')
        return INVALID_FLAG;
    return (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}

static char read_flag(const struct raw_arguments *raw, const void *flag, int first,
                      const char *letters) {
    if (!flag)
        return '\0';
    if (!raw->order)
        return read_letter(flag);
    size_t index = (size_t)(*(const int *)flag) - (size_t)first;
    return (char)(index < strlen(letters) ? letters[index] : INVALID_FLAG);
}

int64_t read_integer(const void *integer, int bits) {
    int32_t narrow = 0;
    int64_t wide = 0;
    if (integer && bits == 32)
        memcpy(&narrow, integer, sizeof narrow);
    else if (integer)
        memcpy(&wide, integer, sizeof wide);
    return narrow + wide;
}

static struct scalar read_scalar(const void *scalar, enum element_type type, bool real_only) {
    return scalar ? scalar_at(real_only ? real_type(type) : type, scalar, 0)
                  : (struct scalar){0, 0};
}

static char exchanged(char flag, char one, char other) {
    if (flag == one)
        return other;
    return (char)(flag == other ? one : flag);
}

/* A row-major matrix is its own transpose in column-major order, so transpose the equation. */
static void transpose(struct level3_call *call) {
    struct level3_call given = *call;
    call->uplo = exchanged(given.uplo, 'L', 'U');
    call->side = exchanged(given.side, 'L', 'R');
    call->m = given.n;
    call->n = given.m;
    if (call->operation == OP_GEMM) {
        call->trans_a = given.trans_b;
        call->trans_b = given.trans_a;
        call->matrices[OPERAND_A] = given.matrices[OPERAND_B];
        call->matrices[OPERAND_B] = given.matrices[OPERAND_A];
    }
    if (is_rank_update(call->operation))
        call->trans_a = exchanged(given.trans_a, 'N', mirror_flag(call->operation));
    if (call->operation == OP_HER2K)
        call->alpha.imaginary = -given.alpha.imaginary;
}

struct level3_call decode_level3(enum routine routine, const struct raw_arguments *raw,
                                 int integer_bits) {
    struct level3_call call = level3_blank(routine);
    call.trans_a = read_flag(raw, raw->trans_a, CBLAS_FIRST_TRANS, "NTC");
    call.trans_b = read_flag(raw, raw->trans_b, CBLAS_FIRST_TRANS, "NTC");
    call.side = read_flag(raw, raw->side, CBLAS_FIRST_SIDE, "LR");
    call.uplo = read_flag(raw, raw->uplo, CBLAS_FIRST_UPLO, "UL");
    call.diag = read_flag(raw, raw->diag, CBLAS_FIRST_DIAG, "NU");
    call.m = read_integer(raw->m, integer_bits);
    call.n = read_integer(raw->n, integer_bits);
    call.k = read_integer(raw->k, integer_bits);
    call.alpha = read_scalar(raw->alpha, call.type, call.operation == OP_HERK);
    call.beta =
        read_scalar(raw->beta, call.type, call.operation == OP_HERK || call.operation == OP_HER2K);
    call.matrices[OPERAND_A] = (struct matrix){raw->a, read_integer(raw->lda, integer_bits)};
    call.matrices[OPERAND_B] = (struct matrix){raw->b, read_integer(raw->ldb, integer_bits)};
    call.matrices[OPERAND_C] = (struct matrix){raw->c, read_integer(raw->ldc, integer_bits)};
    level3_complete(&call);

    if (raw->order && *raw->order == CBLAS_ROW_MAJOR)
        transpose(&call);
    else if (raw->order && *raw->order != CBLAS_COLUMN_MAJOR)
        call.trans_a = call.uplo = INVALID_FLAG;
    return call;
}

static void transpose_level2(struct level2_call *call) {
    struct vector_call *product = &call->product;
    struct vector_call given = *product;
    product->m = given.n;
    product->n = given.m;
    product->uplo = exchanged(given.uplo, 'L', 'U');
    product->trans = (char)(given.trans == 'C' ? 'N' : exchanged(given.trans, 'N', 'T'));
    call->conjugates_a =
        is_complex(given.type) && (given.operation == VECTOR_HEMV || given.trans == 'C');
}

/* The arithmetic is unsigned because the arguments are not yet known to be valid. */
static struct vector read_vector(void *lowest, int64_t stride, int64_t length,
                                 enum element_type type) {
    uintptr_t back =
        stride < 0 ? (uintptr_t)stride * ((uintptr_t)length - 1) * (uintptr_t)element_size(type)
                   : 0;
    return (struct vector){(char *)((uintptr_t)lowest - back), stride};
}

struct level2_call decode_level2(enum routine routine, const struct raw_arguments *raw,
                                 int integer_bits) {
    struct level2_call call = level2_blank(routine);
    struct vector_call *product = &call.product;
    enum element_type type = product->type;
    product->trans = read_flag(raw, raw->trans_a, CBLAS_FIRST_TRANS, "NTC");
    product->uplo = read_flag(raw, raw->uplo, CBLAS_FIRST_UPLO, "UL");
    product->n = read_integer(raw->n, integer_bits);
    product->m = raw->m ? read_integer(raw->m, integer_bits) : product->n;
    product->alpha = read_scalar(raw->alpha, type, false);
    product->beta = read_scalar(raw->beta, type, false);
    product->a = (struct matrix){raw->a, read_integer(raw->lda, integer_bits)};
    if (product->trans == 'C')
        product->trans = adjoint_flag(type);

    if (raw->order && *raw->order == CBLAS_ROW_MAJOR)
        transpose_level2(&call);
    else if (raw->order && *raw->order != CBLAS_COLUMN_MAJOR)
        product->trans = product->uplo = INVALID_FLAG;
    product->x =
        read_vector(raw->b, read_integer(raw->ldb, integer_bits), vector_x_length(product), type);
    product->y =
        read_vector(raw->c, read_integer(raw->ldc, integer_bits), vector_y_length(product), type);
    return call;
}
