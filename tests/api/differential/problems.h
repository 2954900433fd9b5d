/* The shapes and scales that each dense solver goes through, one a round. */
#ifndef HOIST_TESTS_PROBLEMS_H
#define HOIST_TESTS_PROBLEMS_H

#include "operand.h"

enum { UNSCALED_ROUNDS = 8, PROBLEM_ROUNDS = 12 };

struct problem {
    int64_t rows, columns;
    double scale;
};

static inline struct problem draw_problem(void) {
    int64_t large = draw_large_size();
    int64_t few = draw_between(2, 35);
    int64_t many = few + draw_between(1, 35);
    double huge = huge_scale();
    bool flips = trial.type == HOIST_DOUBLE || trial.type == HOIST_COMPLEX_FLOAT;
    const struct problem problems[PROBLEM_ROUNDS] = {
        {large, large, 1}, {flips ? large / 2 : large, flips ? large : large / 2, 1},
        {many, few, 1},    {few, many, 1},
        {many, many, 1},   {flips ? 1 : many, flips ? many : 1, 1},
        {1, 1, 1},         {flips ? few : 0, flips ? 0 : few, 1},
        {many, few, huge}, {many, few, 1 / huge},
        {few, many, huge}, {few, many, 1 / huge},
    };
    struct problem problem = problems[trial.round % PROBLEM_ROUNDS];
    note(" scale %g,", problem.scale);
    return problem;
}

/* `pivots`, `tau` or `values` for the matrix a. */
static inline struct operand *place_beside(const struct operand *a, hoist_type type) {
    int64_t length = smaller(a->value.rows, a->value.columns);
    return place_strided(type == HOIST_INT64 ? zeros(length, 1) : nans(length, 1), type, 1);
}

#endif
