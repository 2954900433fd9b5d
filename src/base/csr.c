#include "base/csr.h"

#include <stdlib.h>

enum { ALIGNMENT = 256 };

struct csr csr_shape(enum element_type type, int64_t rows, int64_t columns, int64_t entries) {
    bool is_narrow = larger(entries, larger(rows, columns)) < INT32_MAX;
    return (struct csr){type, is_narrow ? 32 : 64, rows, columns, .entries = entries};
}

static int64_t value_bytes(const struct csr *csr) {
    return round_up(csr->entries * element_size(csr->type), ALIGNMENT);
}

static int64_t index_bytes(const struct csr *csr, int64_t count) {
    return round_up(count * (csr->index_bits / 8), ALIGNMENT);
}

size_t csr_bytes(const struct csr *csr) {
    return (size_t)(value_bytes(csr) + index_bytes(csr, csr->rows + 1) +
                    index_bytes(csr, csr->entries));
}

void csr_place(struct csr *csr, char *block) {
    csr->values = block;
    csr->starts = block + value_bytes(csr);
    csr->indices = csr->starts + index_bytes(csr, csr->rows + 1);
}

hoist_status csr_allocate(struct csr *csr) {
    char *block = calloc(csr_bytes(csr), 1);
    if (!block)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    csr_place(csr, block);
    return HOIST_OK;
}

void csr_free(struct csr *csr) {
    free(csr->values);
    csr->values = NULL;
}

hoist_status expand_starts(int bits, const void *starts, int64_t count, int64_t **indices) {
    *indices = calloc((size_t)integer_at(bits, starts, count) + 1, sizeof **indices);
    if (!*indices)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    for (int64_t line = 0; line < count; line++)
        for (int64_t at = integer_at(bits, starts, line); at < integer_at(bits, starts, line + 1);
             at++)
            (*indices)[at] = line;
    return HOIST_OK;
}

/* An entry within its row. Its place in the input breaks ties, so repeats add up in one order. */
struct entry {
    int64_t column, source;
};

static int compare_entries(const void *left, const void *right) {
    const struct entry *a = left;
    const struct entry *b = right;
    int64_t difference = a->column != b->column ? a->column - b->column : a->source - b->source;
    return (difference > 0) - (difference < 0);
}

/* Leaves in `ends` where each row ends. */
static void group_by_row(const struct triplets *given, int64_t *ends, struct entry *entries) {
    for (int64_t at = 0; at < given->entries; at++)
        ends[integer_at(given->row_bits, given->row_indices, at) + 1]++;
    for (int64_t row = 0; row < given->rows; row++)
        ends[row + 1] += ends[row];
    for (int64_t at = 0; at < given->entries; at++)
        entries[ends[integer_at(given->row_bits, given->row_indices, at)]++] =
            (struct entry){integer_at(given->column_bits, given->column_indices, at), at};
}

/* Returns how many positions the row has. */
static int64_t sort_row(struct entry *entries, int64_t count) {
    bool is_sorted = true;
    for (int64_t at = 1; is_sorted && at < count; at++)
        is_sorted = entries[at - 1].column <= entries[at].column;
    if (!is_sorted)
        qsort(entries, (size_t)count, sizeof *entries, compare_entries);
    int64_t positions = 0;
    for (int64_t at = 0; at < count; at++)
        positions += at == 0 || entries[at - 1].column != entries[at].column;
    return positions;
}

static void fill(const struct triplets *given, const int64_t *ends, const struct entry *entries,
                 struct csr *csr) {
    int64_t filled = 0;
    for (int64_t row = 0, at = 0; row < csr->rows; row++) {
        for (; at < ends[row]; filled++) {
            int64_t column = entries[at].column;
            struct scalar sum = {0};
            for (; at < ends[row] && entries[at].column == column; at++)
                sum = scalar_sum(sum, scalar_at(given->type, given->values, entries[at].source));
            set_integer(csr->index_bits, csr->indices, filled, column);
            set_scalar(csr->type, csr->values, filled, sum);
        }
        set_integer(csr->index_bits, csr->starts, row + 1, filled);
        csr->longest_row = larger(csr->longest_row, filled - csr_start(csr, row));
    }
}

static hoist_status compress(const struct triplets *given, int64_t *ends, struct entry *entries,
                             struct csr *csr) {
    group_by_row(given, ends, entries);
    int64_t positions = 0;
    for (int64_t row = 0, first = 0; row < given->rows; first = ends[row++])
        positions += sort_row(entries + first, ends[row] - first);
    *csr = csr_shape(given->type, given->rows, given->columns, positions);
    TRY(csr_allocate(csr));
    fill(given, ends, entries, csr);
    return HOIST_OK;
}

hoist_status csr_from_triplets(const struct triplets *triplets, struct csr *csr) {
    int64_t *ends = calloc((size_t)triplets->rows + 1, sizeof *ends);
    struct entry *entries = calloc((size_t)triplets->entries + 1, sizeof *entries);
    hoist_status status = ends && entries ? compress(triplets, ends, entries, csr)
                                          : FAIL(HOIST_NO_MEMORY, "out of host memory");
    free(ends);
    free(entries);
    return status;
}

hoist_status csr_transpose(const struct csr *csr, char trans, struct csr *transpose) {
    int64_t *rows = NULL;
    TRY(expand_starts(csr->index_bits, csr->starts, csr->rows, &rows));
    struct triplets mirrored = {csr->type,    csr->columns, csr->rows,
                                csr->entries, csr->values,  csr->index_bits,
                                64,           csr->indices, rows};
    hoist_status status = csr_from_triplets(&mirrored, transpose);
    free(rows);
    for (int64_t at = 0; status == HOIST_OK && trans == 'C' && at < csr->entries; at++)
        set_scalar(csr->type, transpose->values, at,
                   conjugate(scalar_at(csr->type, transpose->values, at)));
    return status;
}
