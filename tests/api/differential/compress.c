#include "compress.h"

struct entry {
    int64_t row, column;
    number value;
};

struct entries {
    struct entry *at;
    int64_t count;
};

static void insert_anywhere(struct entries *entries, struct entry entry) {
    int64_t place = draw_between(0, entries->count);
    entries->at[entries->count++] = entries->at[place];
    entries->at[place] = entry;
}

static struct entries shuffled_entries(struct dense a) {
    struct entries entries = {scratch(2 * a.rows * a.columns, sizeof(struct entry)), 0};
    for (int64_t j = 0; j < a.columns; j++) {
        for (int64_t i = 0; i < a.rows; i++) {
            number value = AT(a, i, j);
            if (value == 0)
                continue;
            bool splits = draw_between(0, 4) == 0;
            insert_anywhere(&entries, (struct entry){i, j, splits ? 2 * value : value});
            if (splits)
                insert_anywhere(&entries, (struct entry){i, j, -value});
        }
    }
    return entries;
}

/* Groups the entries by row or by column, without sorting the groups, and returns the starts. */
static void *group(struct entries *entries, const hoist_sparse_arrays *arrays) {
    bool by_row = arrays->format == HOIST_CSR;
    int64_t groups = by_row ? arrays->rows : arrays->columns;
    void *starts = scratch(groups + 1, size_of(arrays->index_type));
    struct entries grouped = {scratch(entries->count, sizeof(struct entry)), 0};
    for (int64_t line = 0; line < groups; line++) {
        for (const struct entry *entry = entries->at; entry < entries->at + entries->count; entry++)
            if ((by_row ? entry->row : entry->column) == line)
                grouped.at[grouped.count++] = *entry;
        store(starts, arrays->index_type, line + 1, (double)grouped.count);
    }
    *entries = grouped;
    return starts;
}

hoist_sparse *compress(struct dense a) {
    struct entries entries = shuffled_entries(a);
    int layout = (trial.round + (int)trial.type) % SPARSE_LAYOUTS;
    hoist_sparse_arrays arrays = {.format = HOIST_CSR + layout / 2,
                                  .type = trial.type,
                                  .index_type = layout % 2 ? HOIST_INT64 : HOIST_INT32,
                                  .rows = a.rows,
                                  .columns = a.columns,
                                  .entries = entries.count};
    note(" %ld x %ld with %ld entries in format %d with %zu-byte indices,", a.rows, a.columns,
         entries.count, arrays.format, size_of(arrays.index_type));
    if (arrays.format != HOIST_TRIPLETS)
        arrays.starts = group(&entries, &arrays);
    void *rows = scratch(entries.count, size_of(arrays.index_type));
    void *columns = scratch(entries.count, size_of(arrays.index_type));
    void *values = scratch(entries.count, size_of(trial.type));
    for (int64_t i = 0; i < entries.count; i++) {
        store(rows, arrays.index_type, i, (double)entries.at[i].row);
        store(columns, arrays.index_type, i, (double)entries.at[i].column);
        store(values, trial.type, i, entries.at[i].value);
    }
    arrays.row_indices = arrays.format == HOIST_CSR ? NULL : rows;
    arrays.column_indices = arrays.format == HOIST_CSC ? NULL : columns;
    arrays.values = values;
    hoist_sparse *matrix = NULL;
    assert_ok(hoist_sparse_create(context, &arrays, &matrix));
    /* The arrays are the caller's again. */
    memset(values, 0xff, (size_t)entries.count * size_of(trial.type));
    return matrix;
}
