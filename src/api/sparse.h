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

#endif
