/* getrf, getrs, gesv and getri. */
#include <math.h>

#include "offload/lapack/drivers.h"

struct lu {
    struct device_matrix factors, pivots;
};

static struct lu new_lu(struct trip *trip) {
    struct device_matrix a = given_factor(trip);
    /* The type only gives a pivot its size. */
    return (struct lu){a, new_typed(trip, TYPE_D, smaller(a.rows, a.columns), 1)};
}

/* Whether a pivot is no more than what is left when the terms of its sum cancel. */
static bool is_rounding_noise(struct trip *trip, struct device_matrix factors, int64_t at,
                              double slack) {
    struct device_matrix row = block_of(factors, (struct range){at, 1}, (struct range){0, at + 1});
    struct device_matrix column =
        block_of(factors, (struct range){0, at + 1}, (struct range){at, 1});
    void *of_l = trip->numbers;
    void *of_u = trip->more_numbers;
    download(trip, row, array_like(row, of_l));
    download(trip, column, array_like(column, of_u));
    double squares = 0;
    double pivot = magnitude_at(factors.type, of_u, at);
    for (int64_t i = 0; i < at; i++)
        squares += pow(
            magnitude_at(factors.type, of_l, i) * magnitude_at(factors.type, of_u, i) / pivot, 2);
    return slack * pivot_noise(factors.type, at) * sqrt(squares) > 1;
}

/* Whether such a matrix gets an exact zero, and so an error, depends on how the library rounds.
 * Only the program's own can say. */
static void check_pivots(struct trip *trip, struct device_matrix factors) {
    fetch_diagonal(trip, factors, trip->numbers);
    if (!trip_is_live(trip))
        return;
    enum element_type type = factors.type;
    int64_t last = smaller(factors.rows, factors.columns) - 1;
    int64_t least = 0;
    double largest = 0;
    for (int64_t i = 0; i <= last; i++) {
        double pivot = magnitude_at(type, trip->numbers, i);
        if (!is_moderate(type, pivot))
            trip_decline(trip, STAY_EXTREME);
        if (pivot < magnitude_at(type, trip->numbers, least))
            least = i;
        largest = fmax(largest, pivot);
    }
    /* Bad scaling makes small pivots too, and is no reason to decline. */
    bool has_small = magnitude_at(type, trip->numbers, least) < pivot_noise(type, last) * largest;
    /* Later steps may have magnified the noise. A dependent row comes last, whatever the scaling.
     */
    double slack = has_small ? 16 : 1;
    if ((has_small && least < last && is_rounding_noise(trip, factors, least, slack)) ||
        is_rounding_noise(trip, factors, last, slack))
        trip_decline(trip, STAY_SINGULAR);
}

static struct lu factor_lu(struct trip *trip) {
    const struct lapack_call *call = trip->call;
    struct lu lu = new_lu(trip);
    if (run_solver(trip, (struct lapack_call){FAMILY_GETRF, .pivots = lu.pivots.data}, lu.factors))
        trip_decline(trip, STAY_SINGULAR);
    check_result(trip, lu.factors);
    check_pivots(trip, lu.factors);
    download(trip, lu.pivots, array_like(lu.pivots, trip->pivots));
    for (int64_t i = 0; trip_is_live(trip) && i < lu.pivots.rows; i++)
        set_integer(call->integer_bits, call->pivots, i, trip->pivots[i]);
    return lu;
}

static enum route screen_factors(const struct lapack_call *call, const struct cpu_blas *library) {
    (void)library;
    for (int64_t i = 0; i < call->n; i++) {
        int64_t pivot = integer_at(call->integer_bits, call->pivots, i);
        if (pivot < 1 || pivot > call->n)
            return STAY_INVALID;
    }
    return screen_diagonal(call->type, lapack_operand(call, LAPACK_A));
}

static struct lu given_factors(struct trip *trip) {
    const struct lapack_call *call = trip->call;
    for (int64_t i = 0; trip_is_live(trip) && i < call->n; i++)
        trip->pivots[i] = integer_at(call->integer_bits, call->pivots, i);
    return new_lu(trip);
}

static void solve(struct trip *trip, char trans, struct lu lu, struct device_matrix b) {
    if (trans == 'C')
        trans = adjoint_flag(b.type);
    upload(trip, array_like(lu.pivots, trip->pivots), lu.pivots);
    run_solver(trip,
               (struct lapack_call){FAMILY_GETRS, .trans = trans, .nrhs = b.columns,
                                    .pivots = lu.pivots.data, .b = b.data, .ldb = b.ld},
               lu.factors);
}

static void getrf(struct trip *trip) {
    overwrite(trip, factor_lu(trip).factors, operand(trip, LAPACK_A));
}

static inline void swap_words(char *one, char *other, size_t bytes) {
    char held[sizeof(union native_scalar)];
    memcpy(held, one, bytes);
    memmove(one, other, bytes);
    memcpy(other, held, bytes);
}

/* In the program's B, as LAPACK's laswp does. Going backwards undoes going forwards. */
static void exchange_rows(const struct trip *trip, bool backwards) {
    struct region b = operand(trip, LAPACK_B);
    int64_t size = b.element_size;
    for (int64_t column = 0; column < b.columns; column++) {
        char *top = b.data + column * b.ld * size;
        for (int64_t step = 0; step < b.rows; step++) {
            int64_t row = backwards ? b.rows - 1 - step : step;
            char *one = top + row * size;
            char *other = top + (trip->pivots[row] - 1) * size;
            /* A size that the compiler knows makes each copy one move. */
            if (size == 4)
                swap_words(one, other, 4);
            else if (size == 8)
                swap_words(one, other, 8);
            else
                swap_words(one, other, 16);
        }
    }
}

/* cuSOLVER takes a microsecond for each exchange of rows, however short they are. */
static void solve_few(struct trip *trip, char trans, struct device_matrix factors) {
    struct triangle lower = {factors, 'L', 'U'};
    struct triangle upper = {factors, 'U', 'N'};
    struct region given = operand(trip, LAPACK_B);
    bool is_plain = trans == 'N';
    bool exchanges_first = is_plain && trip_is_live(trip);
    if (exchanges_first)
        exchange_rows(trip, false);
    struct device_matrix b = new_input(trip, given);
    solve_triangle(trip, 'L', trans, is_plain ? lower : upper, b);
    solve_triangle(trip, 'L', trans, is_plain ? upper : lower, b);
    deliver(trip, b, given);
    /* If the call goes back to the program's library, that needs B as it was. */
    if (trip_is_live(trip) ? !is_plain : exchanges_first)
        exchange_rows(trip, true);
}

static void solve_for_b(struct trip *trip, char trans, struct lu lu) {
    enum { MOST_SIDES_EXCHANGED_ON_HOST = 256 };
    if (trip->call->nrhs <= MOST_SIDES_EXCHANGED_ON_HOST && trip->link->device->backend->solver) {
        solve_few(trip, trans, lu.factors);
        return;
    }
    struct device_matrix b = new_input(trip, operand(trip, LAPACK_B));
    solve(trip, trans, lu, b);
    deliver(trip, b, operand(trip, LAPACK_B));
}

static void getrs(struct trip *trip) {
    solve_for_b(trip, trip->call->trans, given_factors(trip));
}

static void gesv(struct trip *trip) {
    struct lu lu = factor_lu(trip);
    solve_for_b(trip, 'N', lu);
    overwrite(trip, lu.factors, operand(trip, LAPACK_A));
}

/* Solves X A = I, since LAPACK's inverse has its small residual on that side. */
static void getri(struct trip *trip) {
    struct lu lu = given_factors(trip);
    struct device_matrix adjoint = new_identity(trip, lu.factors.rows, lu.factors.rows);
    solve(trip, 'C', lu, adjoint);
    copy_matrix(trip, 'C', 1, adjoint, lu.factors);
    deliver(trip, lu.factors, operand(trip, LAPACK_A));
}

const struct driver_steps getrf_driver = {NULL, getrf};
const struct driver_steps getrs_driver = {screen_factors, getrs};
const struct driver_steps gesv_driver = {NULL, gesv};
const struct driver_steps getri_driver = {screen_factors, getri};
