/* What the sparse functions share. */
#ifndef HOIST_API_SPARSE_H
#define HOIST_API_SPARSE_H

#include "api/steps.h"

/* Checks the caller's arrays, and makes a matrix on the host if the request is still live. */
struct csr read_sparse_arrays(struct request *request, const hoist_sparse_arrays *arrays);

/* Checks that the context owns the matrix, and sets the request's type. Returns whether the request
 * is still live. */
bool take_sparse(struct request *request, const char *name, const hoist_sparse *matrix);

/* A copy on the host, which has no values after a failure. */
struct csr fetch_csr(struct request *request, const struct csr *stored);

/* A transpose is made on first use and kept, since a product with it needs no atomics. */
struct csr *stored_as(struct request *request, hoist_sparse *a, char trans);

void multiply_sparse(struct request *request, struct sparse_product product);

static inline struct device_matrix shape_of(const hoist_sparse *a) {
    return (struct device_matrix){.rows = a->as[0].rows, .columns = a->as[0].columns};
}

#endif
