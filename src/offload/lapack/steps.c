#include "offload/lapack/steps.h"

#include <math.h>
#include <string.h>

bool is_moderate(enum element_type type, double magnitude) {
    return is_double(type) ? magnitude >= 0x1p-480 && magnitude <= 0x1p500
                           : magnitude >= 0x1p-50 && magnitude <= 0x1p62;
}

double magnitude_at(enum element_type type, const void *array, int64_t index) {
    struct scalar value = scalar_at(type, array, index);
    return fabs(value.real) + fabs(value.imaginary);
}

double pivot_noise(enum element_type type, int64_t order) {
    /* Without the cap, sound matrices in single precision would be declined. */
    return fmin(16 * (double)order * unit_roundoff(type), 2e-4);
}

enum route screen_diagonal(enum element_type type, struct region factor) {
    for (int64_t i = 0; factor.diagonal != DIAGONAL_UNIT && i < factor.columns; i++) {
        double magnitude = magnitude_at(type, factor.data, i * (factor.ld + 1));
        if (!is_moderate(type, magnitude))
            return magnitude == 0 ? STAY_SINGULAR : STAY_EXTREME;
    }
    return OFFLOADED;
}

double check_input(struct trip *trip, struct device_matrix matrix) {
    double sum = sum_of_magnitudes(trip, matrix);
    double mean = sum / ((double)matrix.rows * (double)matrix.columns);
    if (sum != 0 && !(is_moderate(matrix.type, sum) && is_moderate(matrix.type, mean)))
        trip_decline(trip, STAY_EXTREME);
    return mean;
}

void check_result(struct trip *trip, struct device_matrix matrix) {
    if (!isfinite(sum_of_magnitudes(trip, matrix)))
        trip_decline(trip, STAY_EXTREME);
}

struct device_matrix new_input(struct trip *trip, struct region region) {
    struct device_matrix matrix = new_matrix(trip, region.rows, region.columns);
    upload(trip, region, matrix);
    check_input(trip, matrix);
    return matrix;
}

struct device_matrix given_factor(struct trip *trip) {
    struct region a = operand(trip, LAPACK_A);
    struct matrix copy = trip->copy_of_a;
    return copy.data
               ? (struct device_matrix){trip->call->type, copy.data, copy.ld, a.rows, a.columns}
               : new_input(trip, a);
}

void deliver(struct trip *trip, struct device_matrix result, struct region region) {
    check_result(trip, result);
    overwrite(trip, result, region);
}

double normalise(struct trip *trip, struct device_matrix matrix) {
    double mean = check_input(trip, matrix);
    if (!trip_is_live(trip) || mean == 0)
        return 1;
    double factor = ldexp(1, ilogb(mean));
    copy_matrix(trip, 'N', 1 / factor, matrix, matrix);
    return factor;
}

struct device_matrix new_normalised_input(struct trip *trip, struct region region, double *factor) {
    struct device_matrix matrix = new_matrix(trip, region.rows, region.columns);
    upload(trip, region, matrix);
    *factor = normalise(trip, matrix);
    return matrix;
}

void fetch_diagonal(struct trip *trip, struct device_matrix matrix, void *array) {
    download(trip, diagonal_of(matrix), array_like(diagonal_of(matrix), array));
}

/* Two lines of a matrix, each of `length` elements that are `step` apart. */
static void swap_lines(struct trip *trip, struct device_matrix first, struct device_matrix second,
                       int64_t step) {
    compute_vector(trip,
                   (struct vector_call){VECTOR_SWAP, first.type, .n = first.rows * first.columns,
                                        .x = {first.data, step}, .y = {second.data, step}});
}

void sort_spectrum(struct trip *trip, struct device_matrix values, double direction,
                   struct device_matrix u, struct device_matrix vh) {
    enum element_type type = values.type;
    void *numbers = trip->numbers;
    download(trip, values, array_like(values, numbers));
    bool is_sorted = true;
    for (int64_t i = 1; trip_is_live(trip) && i < values.rows; i++)
        is_sorted &=
            !(direction * real_at(type, numbers, i) < direction * real_at(type, numbers, i - 1));
    if (is_sorted)
        return;
    for (int64_t i = 0; i < values.rows; i++) {
        int64_t least = i;
        for (int64_t j = i + 1; j < values.rows; j++)
            if (direction * real_at(type, numbers, j) < direction * real_at(type, numbers, least))
                least = j;
        double displaced = real_at(type, numbers, i);
        set_real(type, numbers, i, real_at(type, numbers, least));
        set_real(type, numbers, least, displaced);
        struct range here = {i, 1};
        struct range there = {least, 1};
        struct range all = {0, vh.columns};
        if (least != i && !is_empty(u))
            swap_lines(trip, columns_of(u, here), columns_of(u, there), 1);
        if (least != i && !is_empty(vh))
            swap_lines(trip, block_of(vh, here, all), block_of(vh, there, all), vh.ld);
    }
    upload(trip, array_like(values, numbers), values);
}

void fetch_values(struct trip *trip, struct device_matrix values, double factor) {
    download(trip, values, array_like(values, trip->numbers));
    for (int64_t i = 0; trip_is_live(trip) && i < values.rows; i++) {
        double value = factor * real_at(values.type, trip->numbers, i);
        set_real(values.type, trip->numbers, i, value);
        if (!isfinite(value))
            trip_decline(trip, STAY_NOT_CONVERGED);
    }
}

void deliver_values(struct trip *trip, struct range which) {
    int64_t size = element_size(real_type(trip->call->type));
    if (trip_is_live(trip))
        memcpy(trip->call->values, (char *)trip->numbers + which.first * size,
               (size_t)(which.count * size));
}

void fill_diagonal_with_ones(struct trip *trip, struct device_matrix matrix) {
    union native_scalar one = native_scalar((struct scalar){1, 0}, matrix.type);
    struct region ones = array_like(diagonal_of(matrix), &one);
    ones.ld = 0;
    upload(trip, ones, diagonal_of(matrix));
}

struct device_matrix new_identity(struct trip *trip, int64_t rows, int64_t columns) {
    struct device_matrix identity = new_matrix(trip, rows, columns);
    fill_diagonal_with_ones(trip, identity);
    return identity;
}

struct device_matrix new_adjoint(struct trip *trip, struct device_matrix matrix) {
    struct device_matrix adjoint = new_matrix(trip, matrix.columns, matrix.rows);
    copy_matrix(trip, 'C', 1, matrix, adjoint);
    return adjoint;
}

void multiply(struct trip *trip, const char *trans, struct device_matrix a, struct device_matrix b,
              struct device_matrix product) {
    compute(
        trip,
        (struct level3_call){OP_GEMM, .trans_a = trans[0], .trans_b = trans[1], .alpha = {1, 0}}, a,
        b, product);
}

void subtract_product(struct trip *trip, const char *trans, struct device_matrix a,
                      struct device_matrix b, struct device_matrix c) {
    compute(trip,
            (struct level3_call){OP_GEMM, .trans_a = trans[0], .trans_b = trans[1],
                                 .alpha = {-1, 0}, .beta = {1, 0}},
            a, b, c);
}

void multiply_by_adjoint(struct trip *trip, char uplo, char trans, struct device_matrix a,
                         struct device_matrix product) {
    compute(trip,
            (struct level3_call){is_complex(a.type) ? OP_HERK : OP_SYRK, .uplo = uplo,
                                 .trans_a = trans, .alpha = {1, 0}},
            a, a, product);
}

static struct level3_call triangular_call(enum operation operation, char side, char trans,
                                          struct triangle triangle) {
    return (struct level3_call){.operation = operation,
                                .side = side,
                                .trans_a = trans,
                                .uplo = triangle.uplo,
                                .diag = triangle.diag,
                                .alpha = {1, 0}};
}

void solve_triangle(struct trip *trip, char side, char trans, struct triangle triangle,
                    struct device_matrix b) {
    compute(trip, triangular_call(OP_TRSM, side, trans, triangle), triangle.matrix, b, b);
}

void multiply_triangle(struct trip *trip, char side, char trans, struct triangle triangle,
                       struct device_matrix b, struct device_matrix product) {
    compute(trip, triangular_call(OP_TRMM, side, trans, triangle), triangle.matrix, b, product);
}

/* Each panel is solved in a lane of its own while the next arrives. B needs no check of its own:
 * these solves hide no NaN, and LAPACK does not scale for them either. */
struct device_matrix new_solution(struct trip *trip, struct triangle triangle, const char *trans) {
    /* Launching a solve holds up the link for as long as a narrower panel takes to cross. */
    enum { NARROWEST_PANEL = 2048 };
    struct region given = operand(trip, LAPACK_B);
    struct device_matrix b = new_matrix(trip, given.rows, given.columns);
    struct range rows = {0, b.rows};
    int64_t width = round_up(divide_up(b.columns, COMPUTE_LANES), NARROWEST_PANEL);
    finish_work(trip);
    for (int64_t first = 0; first < b.columns; first += width) {
        struct range columns = {first, smaller(width, b.columns - first)};
        struct device_matrix panel = block_of(b, rows, columns);
        upload_meanwhile(trip, region_block(&given, rows, columns), panel);
        trip->lane = (int)(first / width);
        for (const char *flag = trans; *flag; flag++)
            solve_triangle(trip, 'L', *flag, triangle, panel);
    }
    trip->lane = MAIN_LANE;
    finish_work(trip);
    return b;
}
