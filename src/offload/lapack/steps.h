/* Steps that several drivers share. */
#ifndef HOIST_OFFLOAD_LAPACK_STEPS_H
#define HOIST_OFFLOAD_LAPACK_STEPS_H

#include "offload/lapack/trip.h"

static inline struct region operand(const struct trip *trip, enum lapack_operand which) {
    return lapack_operand(trip->call, which);
}

/* Whether its square neither overflows nor loses digits. NaN is not, and nor is zero. The vendors'
 * routines lack LAPACK's guards for other numbers, and may hide a NaN. */
bool is_moderate(enum element_type type, double magnitude);

double magnitude_at(enum element_type type, const void *array, int64_t index);

/* What rounding may leave of a pivot that should be zero, as a share of the terms that made it. */
double pivot_noise(enum element_type type, int64_t order);

/* For a triangular factor on the host. Returns OFFLOADED if it is fit to solve with. */
enum route screen_diagonal(enum element_type type, struct region factor);

/* Declines unless the matrix is moderate or zero. Returns the mean magnitude. */
double check_input(struct trip *trip, struct device_matrix matrix);
void check_result(struct trip *trip, struct device_matrix matrix);

/* A checked copy on the device. */
struct device_matrix new_input(struct trip *trip, struct region region);

/* The call's A. A resident copy is not to be written, and is not checked: a solve hides no NaN. */
struct device_matrix given_factor(struct trip *trip);

/* Checks a result, and makes it the new value of an operand. */
void deliver(struct trip *trip, struct device_matrix result, struct region region);

/* Checks an input, and scales it by a power of two so that a solver's tolerances suit it. Returns
 * the factor by which its spectrum is then to be multiplied. */
double normalise(struct trip *trip, struct device_matrix matrix);
struct device_matrix new_normalised_input(struct trip *trip, struct region region, double *factor);

void fetch_diagonal(struct trip *trip, struct device_matrix matrix, void *array);

/* cuSOLVER may leave close values out of order. This puts them in rising order, or falling if
 * `direction` is -1, with their columns of `u` and rows of `vh`, which may be empty. */
void sort_spectrum(struct trip *trip, struct device_matrix values, double direction,
                   struct device_matrix u, struct device_matrix vh);

/* Leaves `factor` times a vector of real numbers in `trip->numbers`. */
void fetch_values(struct trip *trip, struct device_matrix values, double factor);

/* Copies some of those to the start of the call's own array. */
void deliver_values(struct trip *trip, struct range which);

void fill_diagonal_with_ones(struct trip *trip, struct device_matrix matrix);
struct device_matrix new_identity(struct trip *trip, int64_t rows, int64_t columns);
struct device_matrix new_adjoint(struct trip *trip, struct device_matrix matrix);

/* product = op(a) op(b), and c -= op(a) op(b). `trans` has the two flags. */
void multiply(struct trip *trip, const char *trans, struct device_matrix a, struct device_matrix b,
              struct device_matrix product);
void subtract_product(struct trip *trip, const char *trans, struct device_matrix a,
                      struct device_matrix b, struct device_matrix c);

/* One triangle of a' a if `trans` is C, or of a a' if it is N. */
void multiply_by_adjoint(struct trip *trip, char uplo, char trans, struct device_matrix a,
                         struct device_matrix product);

struct triangle {
    struct device_matrix matrix;
    char uplo, diag;
};

/* b = op(triangle)^-1 b on side L, or b op(triangle)^-1 on side R. */
void solve_triangle(struct trip *trip, char side, char trans, struct triangle triangle,
                    struct device_matrix b);

/* B, solved with the triangle once for each flag in `trans`. */
struct device_matrix new_solution(struct trip *trip, struct triangle triangle, const char *trans);

/* product = op(triangle) b on side L, or b op(triangle) on side R. */
void multiply_triangle(struct trip *trip, char side, char trans, struct triangle triangle,
                       struct device_matrix b, struct device_matrix product);

#endif
