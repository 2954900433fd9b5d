#include "table.h"

#include "allocate.h"
#include "columns.h"
#include "csv.h"
#include "matrix_market.h"
#include "messages.h"
#include "npy.h"

#include <math.h>

static struct table read_dense_matrix_market(struct source *source) {
    struct triplets matrix = read_matrix_market(source);
    struct table table = {matrix.rows, matrix.columns, NULL};
    if (!fits_in_memory((double)table.rows * (double)table.columns * sizeof(double)))
        FAIL(source->path, 0, "a dense %" PRId64 " x %" PRId64 " table does not fit in memory",
             table.rows, table.columns);
    table.values = allocate_zeros(table.rows * table.columns, sizeof(double));
    for (int64_t i = 0; i < matrix.entries; i++)
        table.values[matrix.row_indices[i] * table.columns + matrix.column_indices[i]] +=
            matrix.values[i];
    free_triplets(matrix);
    return table;
}

static void keep_finite_columns(const char *path, const char *list, struct table *table) {
    bool *chosen = choose_columns(path, list, table->columns);
    int64_t kept = 0;
    for (int64_t row = 0; row < table->rows; row++)
        for (int64_t column = 0; column < table->columns; column++) {
            double value = table->values[row * table->columns + column];
            if (!chosen[column])
                continue;
            if (!isfinite(value))
                FAIL(path, 0, "row %" PRId64 ", column %" PRId64 " (from 1) is %s", row + 1,
                     column + 1, isnan(value) ? "NaN" : "infinite");
            table->values[kept++] = value;
        }
    table->columns = count_chosen(chosen, table->columns);
    free(chosen);
}

struct table read_table(const char *path, struct table_layout layout) {
    struct source source = load_source(path);
    struct table table;
    if (is_npy(&source) || is_matrix_market(&source)) {
        if (layout.skip || layout.decimal)
            FAIL(path, 0, "--skip and --decimal are only for CSV files");
        table = is_npy(&source) ? read_npy(&source) : read_dense_matrix_market(&source);
        keep_finite_columns(path, layout.columns, &table);
    } else {
        table = read_csv(&source, layout);
    }
    free(source.bytes);
    return table;
}
