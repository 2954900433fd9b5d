/* Operands for the API: views of larger arrays in which every unused element is a guard. */
#ifndef HOIST_TESTS_OPERAND_H
#define HOIST_TESTS_OPERAND_H

#include "expect.h"

struct operand {
    hoist_matrix matrix; /* one of these two is the view */
    hoist_vector vector;
    struct dense value; /* what the view stood for when it was placed */
    struct form form;

    hoist_matrix whole;
    int64_t first, row_step, column_step; /* of the view within the whole */
    char *snapshot;                       /* the whole, as last seen */
    bool was_fetched;
    struct operand *older;
};

enum location { ON_DEVICE, ON_HOST };

struct operand *place_matrix(struct dense value, struct form form, enum location location);

/* A general matrix on the device. */
struct operand *place(struct dense value);

struct operand *place_strided(struct dense column, hoist_type type, int64_t stride);

/* With a random stride. */
struct operand *place_vector(struct dense column);

/* What the view stands for now. Fails if a guard has changed. */
struct dense fetch(struct operand *operand);

/* Since it was placed or last fetched. */
void expect_unchanged(struct operand *operand);

/* An operand that a trial never fetches is an input. */
void expect_inputs_unchanged(void);

void free_operands(void);

size_t size_of(hoist_type type);
void store(void *array, hoist_type type, int64_t at, number value);

#endif
