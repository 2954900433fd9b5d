/* The host back end's sparse product. */
#include "backend/host/host.h"

/* Inlined once for each type, which takes the tests of it out of the loops. */
__attribute__((always_inline)) static inline void
multiply_in(enum element_type type, const struct sparse_product *product) {
    const struct csr a = *product->a;
    for (int64_t column = 0; column < product->c.columns; column++) {
        const char *x = product->b.data + column * product->b.ld * element_size(type);
        char *y = product->c.data + column * product->c.ld * element_size(type);
        for (int64_t row = 0, at = 0; row < a.rows; row++) {
            struct scalar sum = {0};
            for (int64_t end = csr_start(&a, row + 1); at < end; at++)
                sum = scalar_sum(sum, scalar_product(type, scalar_at(type, a.values, at),
                                                     scalar_at(type, x, csr_column(&a, at))));
            sum = scalar_product(type, product->alpha, sum);
            if (!is_zero(product->beta))
                sum = scalar_sum(sum, scalar_product(type, product->beta, scalar_at(type, y, row)));
            set_scalar(type, y, row, sum);
        }
    }
}

static hoist_status multiply(struct device *device, const struct sparse_product *product) {
    (void)device;
    switch (product->a->type) {
    case TYPE_S:
        multiply_in(TYPE_S, product);
        break;
    case TYPE_D:
        multiply_in(TYPE_D, product);
        break;
    case TYPE_C:
        multiply_in(TYPE_C, product);
        break;
    default:
        multiply_in(TYPE_Z, product);
    }
    return HOIST_OK;
}

const struct sparse_routines host_sparse = {.multiply = multiply};
