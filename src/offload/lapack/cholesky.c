/* potrf and posv. */
#include <math.h>
#include <stdlib.h>

#include "base/cpu_lapack.h"
#include "offload/lapack/drivers.h"
#include "transfer/pack.h"

/* Programs use potrf to ask if a matrix is definite, and the CPU mostly says no within a few
 * columns, long before the matrix could have crossed the link. */
enum { TRIAL_ORDER = 48 };

enum route screen_definite(const struct lapack_call *call, enum lapack_operand which,
                           const struct cpu_blas *library) {
    struct region matrix = lapack_operand(call, which);
    for (int64_t i = 0; i < call->n; i++)
        if (scalar_at(call->type, matrix.data, i * (matrix.ld + 1)).real <= 0)
            return STAY_SINGULAR;
    matrix.rows = matrix.columns = smaller(call->n, TRIAL_ORDER);
    struct lapack_call trial = {FAMILY_POTRF, call->type, .uplo = call->uplo, .n = matrix.rows,
                                .lda = packed_ld(matrix.rows, matrix.element_size)};
    if (!library->routines[lapack_routine(&trial)])
        return OFFLOADED;
    trial.a = malloc((size_t)packed_bytes(&matrix));
    if (!trial.a)
        return STAY_NO_MEMORY;
    pack(&matrix, (struct range){0, matrix.columns}, trial.a, false);
    int64_t info = cpu_lapack_call(library, &trial);
    free(trial.a);
    return info == 0 ? OFFLOADED : STAY_SINGULAR;
}

/* Each small pivot magnifies the rounding in later ones, so the smallest need not be the worst. */
enum { MOST_SUSPECTS = 8 };

/* The pivots that are the least shares of their elements of A's diagonal, the least first. */
struct suspects {
    int64_t count, rows[MOST_SUSPECTS + 1];
    double shares[MOST_SUSPECTS + 1];
};

static struct suspects small_pivots(struct trip *trip, struct device_matrix factor,
                                    const void *old_diagonal) {
    fetch_diagonal(trip, factor, trip->numbers);
    struct suspects found = {0};
    for (int64_t i = 0; trip_is_live(trip) && i < factor.rows; i++) {
        double root = magnitude_at(factor.type, trip->numbers, i);
        double share = root * root / magnitude_at(factor.type, old_diagonal, i);
        if (!is_moderate(factor.type, root))
            trip_decline(trip, STAY_EXTREME);
        if (!(share < 1e-2))
            continue;
        int64_t at = found.count;
        for (; at > 0 && found.shares[at - 1] > share; at--) {
            found.rows[at] = found.rows[at - 1];
            found.shares[at] = found.shares[at - 1];
        }
        found.rows[at] = i;
        found.shares[at] = share;
        found.count = smaller(found.count + 1, MOST_SUSPECTS);
    }
    return found;
}

/* Whether a pivot that is all rounding comes out positive depends on the library, so only the
 * program's own can say. With L' x = e, x' A x is 1, and rounding in A moves it by this much. */
static void check_pivots(struct trip *trip, struct triangle lower, const void *old_diagonal) {
    enum element_type type = lower.matrix.type;
    struct range rows = {0, lower.matrix.rows};
    struct device_matrix room = new_matrix(trip, rows.count, MOST_SUSPECTS);
    struct suspects suspects = small_pivots(trip, lower.matrix, old_diagonal);
    for (int64_t i = 0; i < suspects.count; i++)
        fill_diagonal_with_ones(
            trip, block_of(room, (struct range){suspects.rows[i], 1}, (struct range){i, 1}));
    if (suspects.count > 0)
        solve_triangle(trip, 'L', 'C', lower, corner_of(room, rows.count, suspects.count));
    for (int64_t column = 0; column < suspects.count && trip_is_live(trip); column++) {
        struct device_matrix x = block_of(room, rows, (struct range){column, 1});
        download(trip, x, array_like(x, trip->numbers));
        double weight = 0;
        for (int64_t i = 0; i < rows.count; i++)
            weight +=
                magnitude_at(type, old_diagonal, i) * pow(magnitude_at(type, trip->numbers, i), 2);
        if (!(4 * sqrt((double)rows.count + 16) * unit_roundoff(type) * weight < 1))
            trip_decline(trip, STAY_SINGULAR);
    }
}

struct cholesky factor_cholesky(struct trip *trip, struct region matrix) {
    struct device_matrix given = new_input(trip, matrix);
    void *old_diagonal = trip->more_numbers;
    fetch_diagonal(trip, given, old_diagonal);
    /* cuSOLVER takes twice as long over an upper triangle. */
    bool is_upper = matrix.part == PART_UPPER;
    struct device_matrix lower = is_upper ? new_adjoint(trip, given) : given;
    if (run_solver(trip, (struct lapack_call){FAMILY_POTRF, .uplo = 'L'}, lower))
        trip_decline(trip, STAY_SINGULAR);
    check_result(trip, lower);
    check_pivots(trip, (struct triangle){lower, 'L', 'N'}, old_diagonal);
    if (is_upper)
        copy_matrix(trip, 'C', 1, lower, given);
    return (struct cholesky){{lower, 'L', 'N'}, given};
}

static enum route screen(const struct lapack_call *call, const struct cpu_blas *library) {
    return screen_definite(call, LAPACK_A, library);
}

static void potrf(struct trip *trip) {
    struct region a = operand(trip, LAPACK_A);
    overwrite(trip, factor_cholesky(trip, a).as_given, a);
}

static void posv(struct trip *trip) {
    struct cholesky factor = factor_cholesky(trip, operand(trip, LAPACK_A));
    deliver(trip, new_solution(trip, factor.lower, "NC"), operand(trip, LAPACK_B));
    overwrite(trip, factor.as_given, operand(trip, LAPACK_A));
}

const struct driver_steps potrf_driver = {screen, potrf};
const struct driver_steps posv_driver = {screen, posv};
