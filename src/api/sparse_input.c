/* Checks a caller's sparse arrays. */
#include <stdlib.h>

#include "api/sparse.h"

static void check_starts(struct request *request, const hoist_sparse_arrays *arrays, int bits,
                         int64_t lines) {
    if (!given(request, "starts", arrays->starts))
        return;
    REQUIRE(request, integer_at(bits, arrays->starts, 0) == 0, "'starts' begins with %ld, not 0",
            integer_at(bits, arrays->starts, 0));
    for (int64_t line = 0; line < lines && is_live(request); line++)
        REQUIRE(request,
                integer_at(bits, arrays->starts, line) <=
                    integer_at(bits, arrays->starts, line + 1),
                "'starts' falls at its element %ld", line + 1);
    REQUIRE(request, integer_at(bits, arrays->starts, lines) == arrays->entries,
            "'starts' ends with %ld, but 'entries' is %ld", integer_at(bits, arrays->starts, lines),
            arrays->entries);
}

static void check_indices(struct request *request, const char *name, int bits, const void *indices,
                          int64_t count, int64_t limit) {
    if (count > 0)
        given(request, name, indices);
    for (int64_t at = 0; at < count && is_live(request); at++) {
        int64_t index = integer_at(bits, indices, at);
        REQUIRE(request, index >= 0 && index < limit,
                "element %ld of '%s' is %ld, but must be from 0 to %ld", at, name, index,
                limit - 1);
    }
}

static void check_size(struct request *request, const char *name, int64_t size) {
    REQUIRE(request, size >= 0 && size < (int64_t)1 << 48, "'%s' is %ld", name, size);
}

static void check_arrays(struct request *request, const hoist_sparse_arrays *arrays, int bits) {
    hoist_sparse_format format = arrays->format;
    REQUIRE(request, format >= HOIST_CSR && format <= HOIST_TRIPLETS,
            "'format' is %d, which is not a hoist_sparse_format", (int)format);
    take_type(request, "type", arrays->type);
    REQUIRE(request, arrays->index_type == HOIST_INT32 || arrays->index_type == HOIST_INT64,
            "'index_type' must be HOIST_INT32 or HOIST_INT64");
    check_size(request, "rows", arrays->rows);
    check_size(request, "columns", arrays->columns);
    check_size(request, "entries", arrays->entries);
    if (arrays->entries > 0)
        given(request, "values", arrays->values);
    if (format != HOIST_TRIPLETS)
        check_starts(request, arrays, bits, format == HOIST_CSR ? arrays->rows : arrays->columns);
    if (format != HOIST_CSR)
        check_indices(request, "row_indices", bits, arrays->row_indices, arrays->entries,
                      arrays->rows);
    if (format != HOIST_CSC)
        check_indices(request, "column_indices", bits, arrays->column_indices, arrays->entries,
                      arrays->columns);
}

struct csr read_sparse_arrays(struct request *request, const hoist_sparse_arrays *arrays) {
    struct csr csr = {0};
    if (!given(request, "arrays", arrays))
        return csr;
    int bits = arrays->index_type == HOIST_INT32 ? 32 : 64;
    check_arrays(request, arrays, bits);
    struct triplets triplets = {
        request->type, arrays->rows, arrays->columns,     arrays->entries,       arrays->values,
        bits,          bits,         arrays->row_indices, arrays->column_indices};
    int64_t *lines = NULL;
    if (is_live(request) && arrays->format == HOIST_CSR) {
        request->status = expand_starts(bits, arrays->starts, arrays->rows, &lines);
        triplets.row_bits = 64;
        triplets.row_indices = lines;
    } else if (is_live(request) && arrays->format == HOIST_CSC) {
        request->status = expand_starts(bits, arrays->starts, arrays->columns, &lines);
        triplets.column_bits = 64;
        triplets.column_indices = lines;
    }
    if (is_live(request))
        request->status = csr_from_triplets(&triplets, &csr);
    free(lines);
    return csr;
}
