#include "dense.h"

struct dense zeros(int64_t rows, int64_t columns) {
    return (struct dense){rows, columns, scratch(rows * columns, sizeof(number))};
}

struct dense nans(int64_t rows, int64_t columns) {
    return draw_factored(0, rows, columns);
}

struct dense identity(int64_t order) {
    struct dense result = zeros(order, order);
    for (int64_t i = 0; i < order; i++)
        AT(result, i, i) = 1;
    return result;
}

struct dense draw_dense(int64_t rows, int64_t columns) {
    return draw_factored(1, rows, columns);
}

struct dense draw_factored(number factor, int64_t rows, int64_t columns) {
    struct dense result = zeros(rows, columns);
    for (int64_t i = 0; i < rows * columns; i++)
        result.elements[i] = factor == 0 ? NUMBER(NAN, NAN) : draw_number();
    return result;
}

struct dense draw_conditioned(int64_t rows, int64_t columns) {
    double spread = 0.25 / sqrt((double)larger(1, larger(rows, columns)));
    struct dense result = scaled(spread, draw_dense(rows, columns));
    for (int64_t i = 0; i < smaller(rows, columns); i++)
        AT(result, i, i) += 1.5;
    return rounded_dense(result);
}

static number implied_element(struct dense a, struct form form, int64_t i, int64_t j) {
    if (form.structure == HERMITIAN && i == j)
        return creal(AT(a, i, j));
    if (is_stored(form, i, j))
        return AT(a, i, j);
    if (form.structure == HERMITIAN)
        return conj(AT(a, j, i));
    return form.structure == SYMMETRIC ? AT(a, j, i) : i == j;
}

struct dense completed(struct dense a, struct form form) {
    if (form.structure == GENERAL)
        return a;
    struct dense result = zeros(a.rows, a.columns);
    for (int64_t j = 0; j < a.columns; j++)
        for (int64_t i = 0; i < a.rows; i++)
            AT(result, i, j) = implied_element(a, form, i, j);
    return result;
}

struct dense block(struct dense a, int64_t row, int64_t column, int64_t rows, int64_t columns) {
    struct dense result = zeros(rows, columns);
    for (int64_t j = 0; j < columns; j++)
        for (int64_t i = 0; i < rows; i++)
            AT(result, i, j) = AT(a, row + i, column + j);
    return result;
}

struct dense op(hoist_trans trans, struct dense a) {
    if (trans == HOIST_NO_TRANS)
        return a;
    struct dense result = zeros(a.columns, a.rows);
    for (int64_t j = 0; j < a.columns; j++)
        for (int64_t i = 0; i < a.rows; i++)
            AT(result, j, i) = trans == HOIST_TRANS ? AT(a, i, j) : conj(AT(a, i, j));
    return result;
}

struct dense adjoint(struct dense a) {
    return op(HOIST_CONJ_TRANS, a);
}

struct dense scaled(number factor, struct dense a) {
    struct dense result = zeros(a.rows, a.columns);
    for (int64_t i = 0; factor != 0 && i < a.rows * a.columns; i++)
        result.elements[i] = factor * a.elements[i];
    return result;
}

struct dense rounded_dense(struct dense a) {
    struct dense result = zeros(a.rows, a.columns);
    for (int64_t i = 0; i < a.rows * a.columns; i++)
        result.elements[i] = rounded(a.elements[i]);
    return result;
}

struct dense product(struct dense a, struct dense b) {
    assert_int_equal(a.columns, b.rows);
    struct dense result = zeros(a.rows, b.columns);
    for (int64_t j = 0; j < b.columns; j++)
        for (int64_t k = 0; k < a.columns; k++)
            for (int64_t i = 0; i < a.rows; i++)
                AT(result, i, j) += AT(a, i, k) * AT(b, k, j);
    return result;
}

struct dense scaled_columns(struct dense a, struct dense factors) {
    struct dense result = zeros(a.rows, a.columns);
    for (int64_t j = 0; j < a.columns; j++)
        for (int64_t i = 0; i < a.rows; i++)
            AT(result, i, j) = AT(a, i, j) * factors.elements[j];
    return result;
}

void reflect(struct dense a, struct dense v, number tau) {
    for (int64_t j = 0; j < a.columns; j++) {
        number along = 0;
        for (int64_t i = 0; i < a.rows; i++)
            along += conj(v.elements[i]) * AT(a, i, j);
        along *= tau;
        for (int64_t i = 0; i < a.rows; i++)
            AT(a, i, j) -= along * v.elements[i];
    }
}
