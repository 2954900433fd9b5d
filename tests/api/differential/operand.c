#include "operand.h"

static struct operand *newest_operand;

static size_t part_size(hoist_type type) {
    return type == HOIST_FLOAT || type == HOIST_COMPLEX_FLOAT || type == HOIST_INT32 ? 4 : 8;
}

static int64_t parts_of(hoist_type type) {
    return type == HOIST_COMPLEX_FLOAT || type == HOIST_COMPLEX_DOUBLE ? 2 : 1;
}

size_t size_of(hoist_type type) {
    return part_size(type) * (size_t)parts_of(type);
}

static void store_part(void *array, hoist_type type, int64_t part, double value) {
    if (type == HOIST_INT32)
        ((int32_t *)array)[part] = (int32_t)value;
    else if (type == HOIST_INT64)
        ((int64_t *)array)[part] = (int64_t)value;
    else if (part_size(type) == sizeof(float))
        ((float *)array)[part] = (float)value;
    else
        ((double *)array)[part] = value;
}

static double load_part(const void *array, hoist_type type, int64_t part) {
    if (type == HOIST_INT64)
        return (double)((const int64_t *)array)[part];
    return part_size(type) == sizeof(float) ? ((const float *)array)[part]
                                            : ((const double *)array)[part];
}

void store(void *array, hoist_type type, int64_t at, number value) {
    store_part(array, type, at * parts_of(type), creal(value));
    if (parts_of(type) == 2)
        store_part(array, type, 2 * at + 1, cimag(value));
}

static number load(const void *array, hoist_type type, int64_t at) {
    return NUMBER(load_part(array, type, at * parts_of(type)),
                  parts_of(type) == 2 ? load_part(array, type, 2 * at + 1) : 0);
}

/* Signalling NaNs that differ, so that neither arithmetic on one nor a move of one keeps its bits.
 */
static void fill_with_guards(char *array, size_t bytes, hoist_type type) {
    size_t step = part_size(type);
    for (size_t at = 0; at < bytes; at += step) {
        uint32_t narrow = 0x7f800001 | (at & 0xfffff);
        uint64_t wide = 0x7ff0000000000001 | at;
        if (step == sizeof narrow)
            memcpy(array + at, &narrow, sizeof narrow);
        else
            memcpy(array + at, &wide, sizeof wide);
    }
}

static size_t bytes_of(hoist_matrix whole) {
    return (size_t)(whole.rows * whole.columns) * size_of(whole.type);
}

static int64_t position(const struct operand *operand, int64_t row, int64_t column) {
    return operand->first + row * operand->row_step + column * operand->column_step;
}

static void take_first_snapshot(struct operand *operand) {
    hoist_type type = operand->whole.type;
    operand->snapshot = scratch(1, bytes_of(operand->whole));
    fill_with_guards(operand->snapshot, bytes_of(operand->whole), type);
    for (int64_t j = 0; j < operand->value.columns; j++) {
        for (int64_t i = 0; i < operand->value.rows; i++) {
            number value = AT(operand->value, i, j);
            if (operand->form.structure == HERMITIAN && i == j)
                value = NUMBER(creal(value), NAN);
            if (is_stored(operand->form, i, j))
                store(operand->snapshot, type, position(operand, i, j), value);
        }
    }
}

/* `plan` has the value, the form, the view's position, and the type and shape of the whole. */
static struct operand *realize(struct operand plan, enum location location) {
    struct operand *operand = scratch(1, sizeof *operand);
    *operand = plan;
    take_first_snapshot(operand);
    hoist_matrix *whole = &operand->whole;
    if (location == ON_HOST) {
        whole->data = memcpy(scratch(1, bytes_of(*whole)), operand->snapshot, bytes_of(*whole));
    } else {
        assert_ok(hoist_matrix_create(context, whole->type, whole->rows, whole->columns, whole));
        assert_ok(hoist_matrix_upload(context, *whole, operand->snapshot, whole->rows));
    }
    operand->older = newest_operand;
    newest_operand = operand;
    return operand;
}

struct operand *place_matrix(struct dense value, struct form form, enum location location) {
    /* Sometimes none, since columns without gaps may take a path of their own. */
    int64_t margin = draw_between(0, 3) > 0 || value.rows == 0;
    int64_t top = margin * draw_between(0, 2);
    int64_t left = draw_between(0, 1);
    int64_t ld = top + value.rows + margin;
    note(" %ld x %ld at (%ld, %ld) with ld %ld%s,", value.rows, value.columns, top, left, ld,
         location == ON_HOST ? " on the host" : "");
    struct operand plan = {
        .value = completed(value, form),
        .form = form,
        .whole = hoist_host_matrix(trial.type, NULL, ld, left + value.columns + 1, ld),
        .first = top + left * ld,
        .row_step = 1,
        .column_step = ld};
    struct operand *operand = realize(plan, location);
    assert_ok(hoist_block(operand->whole, top, left, value.rows, value.columns, &operand->matrix));
    return operand;
}

struct operand *place(struct dense value) {
    return place_matrix(value, FULL, ON_DEVICE);
}

struct operand *place_strided(struct dense column, hoist_type type, int64_t stride) {
    int64_t lead = draw_between(0, 3);
    int64_t span = larger(0, column.rows - 1) * labs(stride);
    int64_t length = lead + span + 3;
    note(" %ld with stride %ld,", column.rows, stride);
    struct operand plan = {.value = column,
                           .form = FULL,
                           .whole = hoist_host_matrix(type, NULL, length, 1, length),
                           .first = stride > 0 ? lead : lead + span,
                           .row_step = stride};
    struct operand *operand = realize(plan, ON_DEVICE);
    hoist_vector all;
    assert_ok(hoist_column(operand->whole, 0, &all));
    assert_ok(hoist_slice(all, operand->first, column.rows, stride, &operand->vector));
    return operand;
}

struct operand *place_vector(struct dense column) {
    static const int64_t strides[] = {1, 1, 1, 2, 3, -1, -2};
    return place_strided(column, trial.type, strides[draw_between(0, COUNT_OF(strides) - 1)]);
}

static const char *current_contents(const struct operand *operand) {
    if (!operand->whole.context)
        return operand->whole.data;
    char *contents = scratch(1, bytes_of(operand->whole));
    assert_ok(hoist_matrix_download(context, operand->whole, contents, operand->whole.rows));
    return contents;
}

static void expect_snapshot(const struct operand *operand, const char *contents,
                            const char *fault) {
    hoist_matrix whole = operand->whole;
    if (memcmp(contents, operand->snapshot, bytes_of(whole)) == 0)
        return;
    size_t byte = 0;
    while (contents[byte] == operand->snapshot[byte])
        byte++;
    int64_t at = (int64_t)(byte / size_of(whole.type));
    fail_with("%s: (%ld, %ld) of the array around the %ld x %ld operand", fault, at % whole.rows,
              at / whole.rows, operand->value.rows, operand->value.columns);
}

struct dense fetch(struct operand *operand) {
    const char *contents = current_contents(operand);
    hoist_type type = operand->whole.type;
    size_t size = size_of(type);
    struct dense result = zeros(operand->value.rows, operand->value.columns);
    for (int64_t j = 0; j < result.columns; j++) {
        for (int64_t i = 0; i < result.rows; i++) {
            if (!is_stored(operand->form, i, j))
                continue;
            int64_t at = position(operand, i, j);
            AT(result, i, j) = load(contents, type, at);
            memcpy(operand->snapshot + (size_t)at * size, contents + (size_t)at * size, size);
        }
    }
    expect_snapshot(operand, contents, "an unused element changed");
    operand->was_fetched = true;
    return completed(result, operand->form);
}

void expect_unchanged(struct operand *operand) {
    expect_snapshot(operand, current_contents(operand), "an input changed");
}

void expect_inputs_unchanged(void) {
    for (struct operand *operand = newest_operand; operand; operand = operand->older)
        if (!operand->was_fetched)
            expect_unchanged(operand);
}

void free_operands(void) {
    while (newest_operand) {
        hoist_matrix whole = newest_operand->whole;
        newest_operand = newest_operand->older;
        if (whole.context)
            assert_ok(hoist_matrix_free(context, whole));
    }
}
