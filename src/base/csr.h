/* A sparse matrix in compressed rows, on the host or on a device. */
#ifndef HOIST_BASE_CSR_H
#define HOIST_BASE_CSR_H

#include "base/element.h"
#include "base/status.h"

/* Each row's columns rise, and none repeats. The three arrays lie in one block, at `values`. */
struct csr {
    enum element_type type;
    int index_bits;
    int64_t rows, columns, entries;
    char *values, *starts, *indices;
    int64_t longest_row;
    void *prepared; /* what a back end keeps for its products */
};

/* Entries in any order, which may repeat a position. */
struct triplets {
    enum element_type type;
    int64_t rows, columns, entries;
    const void *values;
    int row_bits, column_bits;
    const void *row_indices, *column_indices;
};

/* With the narrowest indices that will do, and no memory yet. */
struct csr csr_shape(enum element_type type, int64_t rows, int64_t columns, int64_t entries);
size_t csr_bytes(const struct csr *csr);
void csr_place(struct csr *csr, char *block);

static inline int64_t csr_start(const struct csr *csr, int64_t row) {
    return integer_at(csr->index_bits, csr->starts, row);
}

static inline int64_t csr_column(const struct csr *csr, int64_t entry) {
    return integer_at(csr->index_bits, csr->indices, entry);
}

/* The rest is for the host. What they make is freed with csr_free. */

hoist_status csr_allocate(struct csr *csr);
void csr_free(struct csr *csr);

/* For each entry, which of `count` compressed rows or columns it is in. Free it with free. */
hoist_status expand_starts(int bits, const void *starts, int64_t count, int64_t **indices);

hoist_status csr_from_triplets(const struct triplets *triplets, struct csr *csr);

/* `trans` is T or C. */
hoist_status csr_transpose(const struct csr *csr, char trans, struct csr *transpose);

#endif
