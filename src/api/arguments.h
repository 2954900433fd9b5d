/* Checks the API's arguments, and turns them into the engine's. What fails comes back empty. */
#ifndef HOIST_API_ARGUMENTS_H
#define HOIST_API_ARGUMENTS_H

#include "api/request.h"

struct matrix_argument {
    const char *name;
    struct device_matrix matrix;
    bool is_on_host;
};

struct vector_argument {
    const char *name;
    struct vector vector;
    int64_t length, element_size;
};

/* 0 for a type that no array has. */
int64_t size_of_type(hoist_type type);

const char *name_of_type(hoist_type type);

/* Pivots move as pairs of floats, which every device has. */
static inline enum element_type moved_type(hoist_type type) {
    bool is_floating = type >= HOIST_FLOAT && type <= HOIST_COMPLEX_DOUBLE;
    return is_floating ? (enum element_type)(type - HOIST_FLOAT) : TYPE_C;
}

/* These take any type of array, and do not look for its memory. */
void check_matrix_shape(struct request *request, const char *name, const hoist_matrix *matrix);
void check_vector_shape(struct request *request, const char *name, const hoist_vector *vector);

/* These take any type of array on the device. */
struct matrix_argument take_stored_matrix(struct request *request, const char *name,
                                          const hoist_matrix *matrix);
struct vector_argument take_stored_vector(struct request *request, const char *name,
                                          const hoist_vector *vector);

/* Sets the request's type, or checks it. */
void take_type(struct request *request, const char *name, hoist_type type);
void require_real_type(struct request *request);
void check_precision(struct request *request, const char *name, hoist_type type);

/* Operands, which have the request's type. */
struct matrix_argument take_matrix(struct request *request, const char *name,
                                   const hoist_matrix *matrix);
struct matrix_argument take_matrix_anywhere(struct request *request, const char *name,
                                            const hoist_matrix *matrix);
struct vector_argument take_vector(struct request *request, const char *name,
                                   const hoist_vector *vector);

/* After an operand. With real ones, C is given as T. */
struct scalar take_scalar(struct request *request, const char *name, hoist_scalar scalar);
char take_trans(struct request *request, const char *name, hoist_trans trans);
char take_uplo(struct request *request, hoist_uplo uplo);
char take_diag(struct request *request, hoist_diag diag);
char take_side(struct request *request, hoist_side side);

static inline int64_t rows_as(char trans, struct device_matrix matrix) {
    return trans == 'N' ? matrix.rows : matrix.columns;
}

static inline int64_t columns_as(char trans, struct device_matrix matrix) {
    return trans == 'N' ? matrix.columns : matrix.rows;
}

/* `by` names the arguments that give the size. */
void require_shape(struct request *request, const struct matrix_argument *argument, char trans,
                   int64_t rows, int64_t columns, const char *by);
void require_square(struct request *request, const struct matrix_argument *argument);
void require_length(struct request *request, const struct vector_argument *argument, int64_t length,
                    const char *by);

/* The bytes that an argument covers. */
struct footprint {
    const char *name;
    struct region region;
};

struct footprint matrix_footprint(const struct matrix_argument *argument);
struct footprint vector_footprint(const struct vector_argument *argument);

/* It finds an overlap between blocks, rows and columns of one array, but not every other. */
void require_apart(struct request *request, struct footprint output, struct footprint other);

/* Whether so many bytes from the first element lie within the matrix's array. */
bool lies_within(const hoist_context *context, uint64_t allocation, const char *first,
                 int64_t bytes);

static inline struct matrix matrix_of(struct device_matrix matrix) {
    return (struct matrix){matrix.data, matrix.ld};
}

#endif
