#include "api/solvers.h"

struct device_matrix take_numbers(struct request *request, const char *name,
                                  const hoist_vector *vector, hoist_type type,
                                  const struct matrix_argument *a) {
    struct vector_argument numbers = take_stored_vector(request, name, vector);
    REQUIRE(request, vector->type == type, "'%s' is %s, but must be %s", name,
            name_of_type(vector->type), name_of_type(type));
    REQUIRE(request, numbers.vector.stride == 1, "'%s' has a stride of %ld, not 1", name,
            vector->stride);
    require_length(request, &numbers, smaller(a->matrix.rows, a->matrix.columns),
                   "the matrix's shorter side");
    require_apart(request, vector_footprint(&numbers), matrix_footprint(a));
    return (struct device_matrix){moved_type(type), numbers.vector.data, larger(numbers.length, 1),
                                  numbers.length, 1};
}

hoist_status solve_with(struct request *request, void (*drive)(struct trip *trip), const void *job,
                        struct device_matrix a) {
    if (is_empty(a)) {
        wait_for_work(request);
    } else {
        start_part_for(request, PART_SOLVER);
        travel(request, drive, job, smaller(a.rows, a.columns));
    }
    return request_end(request);
}
