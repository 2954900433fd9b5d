#include "poisson.h"

#include "support.h"

enum { STENCIL = 7, LARGEST_SIDE = 674 /* whose entries 32 bits can count */ };

hoist_sparse_arrays poisson_make(hoist_type type, int side) {
    if (side < 1 || side > LARGEST_SIDE)
        fail("the side must be from 1 to %d", LARGEST_SIDE);
    int plane = side * side;
    int64_t rows = (int64_t)plane * side;
    int32_t *starts = allocate((rows + 1) * sizeof *starts);
    int32_t *columns = allocate(STENCIL * rows * sizeof *columns);
    void *values = allocate(bytes_of(type, STENCIL * rows));
    const int offsets[STENCIL] = {-plane, -side, -1, 0, 1, side, plane};
    int entries = 0;
    for (int row = 0; row < rows; row++) {
        int x = row % side;
        int y = row / side % side;
        int z = row / plane;
        int last = side - 1;
        bool is_inside[STENCIL] = {z > 0, y > 0, x > 0, true, x < last, y < last, z < last};
        starts[row] = entries;
        for (int point = 0; point < STENCIL; point++) {
            if (is_inside[point]) {
                columns[entries] = row + offsets[point];
                store_element(type, values, entries++, hoist_real(offsets[point] ? -1 : 6));
            }
        }
    }
    starts[rows] = entries;
    return (hoist_sparse_arrays){.format = HOIST_CSR,
                                 .type = type,
                                 .index_type = HOIST_INT32,
                                 .rows = rows,
                                 .columns = rows,
                                 .entries = entries,
                                 .starts = starts,
                                 .column_indices = columns,
                                 .values = values};
}

void poisson_free(const hoist_sparse_arrays *arrays) {
    free((void *)arrays->starts);
    free((void *)arrays->column_indices);
    free((void *)arrays->values);
}
