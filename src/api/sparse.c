/* Sparse matrices on the device, and products with them. */
#include "api/sparse.h"

#include <stdlib.h>

/* `stored` is set only on success. */
static void store_csr(struct request *request, const struct csr *on_host, struct csr *stored) {
    hoist_context *context = request->context;
    char *block = NULL;
    if (on_device(request))
        request->status = context_allocate(context, csr_bytes(on_host), &block);
    if (block)
        move_bytes(request, TO_DEVICE, on_host->values, block, csr_bytes(on_host));
    if (is_live(request)) {
        *stored = *on_host;
        csr_place(stored, block);
    } else if (block) {
        context->device->backend->release(context->device, block);
    }
}

struct csr fetch_csr(struct request *request, const struct csr *stored) {
    struct csr copy = csr_shape(stored->type, stored->rows, stored->columns, stored->entries);
    if (is_live(request))
        request->status = csr_allocate(&copy);
    move_bytes(request, FROM_DEVICE, copy.values, stored->values, csr_bytes(&copy));
    if (!is_live(request))
        csr_free(&copy);
    return copy;
}

hoist_status hoist_sparse_create(hoist_context *context, const hoist_sparse_arrays *arrays,
                                 hoist_sparse **matrix) {
    struct request request = request_begin(context, __func__);
    given(&request, "matrix", matrix);
    struct csr on_host = read_sparse_arrays(&request, arrays);
    if (!is_live(&request))
        return request_end(&request);
    hoist_sparse *made = calloc(1, sizeof *made);
    if (made)
        store_csr(&request, &on_host, made->as);
    else
        request.status = FAIL(HOIST_NO_MEMORY, "out of host memory");
    csr_free(&on_host);
    if (is_live(&request)) {
        LIST_INSERT_HEAD(&context->sparse_matrices, made, siblings);
        *matrix = made;
    } else {
        free(made);
    }
    return request_end(&request);
}

/* The pointer is only compared, since it may be stale. */
static bool owns(const hoist_context *context, const hoist_sparse *matrix) {
    const hoist_sparse *own = LIST_FIRST(&context->sparse_matrices);
    while (own && own != matrix)
        own = LIST_NEXT(own, siblings);
    return own;
}

bool take_sparse(struct request *request, const char *name, const hoist_sparse *matrix) {
    given(request, name, matrix);
    REQUIRE(request, owns(request->context, matrix),
            "'%s' has been freed, or belongs to another context", name);
    if (is_live(request))
        take_type(request, name, (hoist_type)(matrix->as[0].type + HOIST_FLOAT));
    return is_live(request);
}

hoist_status hoist_sparse_free(hoist_context *context, hoist_sparse *matrix) {
    struct request request = request_begin(context, __func__);
    if (matrix && take_sparse(&request, "matrix", matrix))
        wait_for_work(&request);
    if (matrix && is_live(&request))
        context_release_sparse(context, matrix);
    return request_end(&request);
}

struct csr *stored_as(struct request *request, hoist_sparse *a, char trans) {
    struct csr *stored = &a->as[(trans != 'N') + (trans == 'C')];
    if (stored->values)
        return stored;
    struct csr plain = fetch_csr(request, a->as);
    struct csr transpose = {0};
    if (is_live(request))
        request->status = csr_transpose(&plain, trans, &transpose);
    csr_free(&plain);
    store_csr(request, &transpose, stored);
    csr_free(&transpose);
    return stored;
}

void multiply_sparse(struct request *request, struct sparse_product product) {
    start_part_for(request, PART_SPARSE_PRODUCTS);
    if (is_live(request))
        request->status =
            request->context->device->backend->sparse->multiply(request->context->device, &product);
}

static struct device_matrix dense_column(const struct request *request, char *data,
                                         int64_t length) {
    return (struct device_matrix){request->type, data, length, length, 1};
}

/* The back ends take dense vectors only. */
static void multiply_strided(struct request *request, struct sparse_product product,
                             const struct vector_argument *x, const struct vector_argument *y) {
    bool moves_x = x->vector.stride != 1;
    bool moves_y = y->vector.stride != 1;
    int64_t room_for_x = round_up(x->length, 16);
    char *room = moves_x || moves_y ? scratch(request, room_for_x + y->length) : NULL;
    if (!is_live(request))
        return;
    product.b = dense_column(request, moves_x ? room : x->vector.data, x->length);
    product.c = dense_column(
        request, moves_y ? room + room_for_x * x->element_size : y->vector.data, y->length);
    if (moves_x)
        copy_vector(request, x->length, x->vector, (struct vector){product.b.data, 1});
    if (moves_y)
        copy_vector(request, y->length, y->vector, (struct vector){product.c.data, 1});
    multiply_sparse(request, product);
    if (moves_y)
        copy_vector(request, y->length, (struct vector){product.c.data, 1}, y->vector);
}

hoist_status hoist_spmv(hoist_context *context, hoist_trans trans, hoist_scalar alpha,
                        hoist_sparse *a, hoist_vector x, hoist_scalar beta, hoist_vector y) {
    struct request request = request_begin(context, __func__);
    if (!take_sparse(&request, "a", a))
        return request_end(&request);
    char flag = take_trans(&request, "trans", trans);
    struct vector_argument input = take_vector(&request, "x", &x);
    struct vector_argument output = take_vector(&request, "y", &y);
    require_length(&request, &input, columns_as(flag, shape_of(a)), "'a'");
    require_length(&request, &output, rows_as(flag, shape_of(a)), "'a'");
    require_apart(&request, vector_footprint(&output), vector_footprint(&input));
    struct sparse_product product = {.trans = 'N', .alpha = take_scalar(&request, "alpha", alpha)};
    product.beta = take_scalar(&request, "beta", beta);
    if (is_zero(product.alpha) || a->as[0].entries == 0) {
        scale_vector(&request, product.beta, &output);
    } else {
        product.a = stored_as(&request, a, flag);
        multiply_strided(&request, product, &input, &output);
    }
    return request_end(&request);
}

hoist_status hoist_spmm(hoist_context *context, hoist_trans trans, hoist_scalar alpha,
                        hoist_sparse *a, hoist_matrix b, hoist_scalar beta, hoist_matrix c) {
    struct request request = request_begin(context, __func__);
    if (!take_sparse(&request, "a", a))
        return request_end(&request);
    char flag = take_trans(&request, "trans", trans);
    struct matrix_argument input = take_matrix(&request, "b", &b);
    struct matrix_argument output = take_matrix(&request, "c", &c);
    require_shape(&request, &input, 'N', columns_as(flag, shape_of(a)), input.matrix.columns,
                  "'a'");
    require_shape(&request, &output, 'N', rows_as(flag, shape_of(a)), input.matrix.columns,
                  "'a' and 'b'");
    require_apart(&request, matrix_footprint(&output), matrix_footprint(&input));
    struct sparse_product product = {.trans = 'N', .b = input.matrix, .c = output.matrix};
    product.alpha = take_scalar(&request, "alpha", alpha);
    product.beta = take_scalar(&request, "beta", beta);
    if (is_zero(product.alpha) || a->as[0].entries == 0) {
        scale_matrix(&request, product.beta, product.c);
    } else if (!is_empty(product.c)) {
        if (product.c.columns > 1 &&
            context->device->backend->sparse->transposes_for_several_columns)
            product.trans = flag;
        product.a = product.trans == flag ? a->as : stored_as(&request, a, flag);
        multiply_sparse(&request, product);
    }
    return request_end(&request);
}
