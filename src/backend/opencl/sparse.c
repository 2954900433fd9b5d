/* The OpenCL back end's sparse product. */
#include "backend/opencl/launch.h"

static hoist_status multiply_columns(struct device *device, const struct sparse_product *product,
                                     int64_t shares) {
    const struct csr *a = product->a;
    size_t index_size = (size_t)a->index_bits / 8;
    struct launch launch = launch_begin(main_lane(device), KERNEL_MULTIPLY_SPARSE, a->type);
    give_integer(&launch, a->rows);
    give_integer(&launch, product->c.columns);
    give_integer(&launch, shares);
    give_integer(&launch, a->index_bits == 64);
    give_integer(&launch, (int64_t)(place_of(opencl_of(device), a->starts).offset / index_size));
    give_integer(&launch, (int64_t)(place_of(opencl_of(device), a->indices).offset / index_size));
    give_element(&launch, product->alpha);
    give_view(&launch, vector_view((struct vector){a->values, 1}, 0));
    give_view(&launch, matrix_view((struct matrix){product->b.data, product->b.ld}, 0));
    give_element(&launch, product->beta);
    give_view(&launch, matrix_view((struct matrix){product->c.data, product->c.ld}, 0));
    return launch_end(&launch, a->rows * product->c.columns * shares);
}

static hoist_status multiply(struct device *device, const struct sparse_product *product) {
    enum { MOST_SHARES = 64 };
    const struct csr *a = product->a;
    int64_t shares = 1;
    while (shares < MOST_SHARES && 4 * shares * a->rows <= a->entries)
        shares *= 2;
    int64_t width = larger(MOST_WORK_ITEMS / (a->rows * shares), 1);
    for (int64_t first = 0; first < product->c.columns; first += width) {
        struct sparse_product part = *product;
        part.b.data += first * part.b.ld * element_size(a->type);
        part.c.data += first * part.c.ld * element_size(a->type);
        part.c.columns = smaller(width, product->c.columns - first);
        TRY(multiply_columns(device, &part, shares));
    }
    return HOIST_OK;
}

const struct sparse_routines opencl_sparse = {.multiply = multiply};
