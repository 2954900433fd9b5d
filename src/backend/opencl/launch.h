/* Launches the kernels in kernels/. */
#ifndef HOIST_BACKEND_OPENCL_LAUNCH_H
#define HOIST_BACKEND_OPENCL_LAUNCH_H

#include "backend/opencl/memory.h"

/* Any walk through a matrix or a vector, which is one column. Steps are in elements. */
struct view {
    char *data;
    int64_t row_step, column_step;
    int flags;
};

static inline struct view matrix_view(struct matrix matrix, int flags) {
    return (struct view){matrix.data, 1, matrix.ld, flags};
}

static inline struct view vector_view(struct vector vector, int flags) {
    return (struct view){vector.data, vector.stride, 0, flags};
}

static inline int triangle_flags(char uplo, char diag) {
    return (uplo == 'L' ? VIEW_LOWER : VIEW_UPPER) | (diag == 'U' ? VIEW_UNIT : 0);
}

/* op(view), for N, T or C. */
struct view operated(struct view view, char trans);

/* A launch whose arguments are being given, in order. After a failure the rest does nothing. */
struct launch {
    struct lane lane;
    enum element_type type;
    ocl_kernel kernel;
    uint32_t given;
    hoist_status status;
};

struct launch launch_begin(struct lane lane, enum kernel kernel, enum element_type type);
void give_integer(struct launch *launch, int64_t value);
void give_real(struct launch *launch, double value);
void give_element(struct launch *launch, struct scalar value);
void give_buffer(struct launch *launch, ocl_memory memory);
void give_view(struct launch *launch, struct view view);
hoist_status launch_end(struct launch *launch, int64_t work_items);

/* AMD's driver takes fewer than 2^32. Kernels that walk over elements take what is left in turns.
 */
#define MOST_WORK_ITEMS ((int64_t)1 << 31)

/* The kernels that several routines use. */

struct shape {
    enum element_type type;
    int64_t rows, columns;
};

/* c = alpha a + beta c, within c's triangle. */
hoist_status combine(struct lane lane, struct shape shape, struct scalar alpha, struct view a,
                     struct scalar beta, struct view c);

/* y = alpha a x + beta y, where the shape is a's. */
hoist_status multiply_vector(struct lane lane, struct shape shape, struct scalar alpha,
                             struct view a, struct view x, struct scalar beta, struct view y);

#endif
