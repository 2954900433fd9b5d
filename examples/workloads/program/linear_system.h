/* The parts of a x = b, from files to the device and back. */
#ifndef LINEAR_SYSTEM_H
#define LINEAR_SYSTEM_H

#include "../input/table.h"
#include "command_line.h"

#include <hoist.h>

struct system_files {
    const char *matrix, *b, *solution;
    struct table_layout b_layout;
};

// clang-format off
#define SYSTEM_ARGUMENTS(files)                                                        \
    {"MATRIX", "a Matrix Market file", .text = &(files).matrix},                       \
    {"[B]", "a Matrix Market, CSV or .npy file; ones by default", .text = &(files).b}, \
    LAYOUT_ARGUMENTS((files).b_layout),                                                \
    {"--solution FILE", "write x there, with all its digits", .text = &(files).solution}
// clang-format on

struct sparse_matrix {
    hoist_operator as_operator;
    int64_t rows, columns;
};

enum shape { ANY_SHAPE, SYMMETRIC };

struct sparse_matrix load_matrix(hoist_context *context, const char *path, enum shape shape);

/* All ones if `path` is null. */
hoist_vector load_right_side(hoist_context *context, const char *path, struct table_layout layout,
                             int64_t rows);

/* Prints the result and the start of x, and writes all of x unless `path` is null. */
void report_solution(hoist_context *context, hoist_solve_result result, hoist_vector x,
                     const char *path);

#endif
