/* syev, syevd, syevr and sygvd, and their Hermitian forms. */
#include "offload/lapack/drivers.h"

struct device_matrix decompose_symmetric(struct trip *trip, char job, char uplo,
                                         struct device_matrix a) {
    struct device_matrix values = new_typed(trip, real_type(a.type), a.rows, 1);
    struct device_matrix none = {0};
    if (run_solver(
            trip,
            (struct lapack_call){FAMILY_SYEVD, .job = job, .uplo = uplo, .values = values.data}, a))
        trip_decline(trip, STAY_NOT_CONVERGED);
    sort_spectrum(trip, values, 1, job == 'N' ? none : a, none);
    return values;
}

/* Leaves the eigenvalues in `trip->numbers`, and any eigenvectors in `a`. */
static void decompose(struct trip *trip, struct device_matrix a, double scale) {
    fetch_values(trip, decompose_symmetric(trip, trip->call->job, trip->call->uplo, a), scale);
}

static struct device_matrix decompose_input(struct trip *trip) {
    double scale = 1;
    struct device_matrix a = new_normalised_input(trip, operand(trip, LAPACK_A), &scale);
    decompose(trip, a, scale);
    return a;
}

static void deliver_all(struct trip *trip, struct device_matrix vectors) {
    struct region a = operand(trip, LAPACK_A);
    struct range all = {0, a.rows};
    deliver_values(trip, all);
    if (trip->call->job == 'V')
        deliver(trip, vectors, region_block(&a, all, all));
}

static void syevd(struct trip *trip) {
    deliver_all(trip, decompose_input(trip));
}

static int64_t count_up_to(const struct trip *trip, const void *bound) {
    enum element_type type = trip->call->type;
    int64_t count = 0;
    while (count < trip->call->n && real_at(type, trip->numbers, count) <= real_at(type, bound, 0))
        count++;
    return count;
}

static struct range wanted_range(const struct trip *trip) {
    const struct lapack_call *call = trip->call;
    if (call->range == 'V')
        return range_between(count_up_to(trip, call->lower), count_up_to(trip, call->upper));
    return call->range == 'I' ? range_between(call->first - 1, call->last)
                              : range_between(0, call->n);
}

/* Nearly all of the time goes to the tridiagonal form, so a part costs as much as the whole. */
static void syevr(struct trip *trip) {
    const struct lapack_call *call = trip->call;
    struct device_matrix vectors = decompose_input(trip);
    if (!trip_is_live(trip))
        return;
    struct range wanted = wanted_range(trip);
    deliver_values(trip, wanted);
    set_integer(call->integer_bits, call->found, 0, wanted.count);
    if (call->job == 'N')
        return;
    struct region z = operand(trip, LAPACK_V);
    z.columns = wanted.count;
    check_result(trip, vectors);
    download(trip, block_of(vectors, (struct range){0, call->n}, wanted), z);
    /* LAPACK fills these only when asked for all, and SciPy gives them no room otherwise. */
    for (int64_t i = 0; call->range != 'V' && wanted.count == call->n && i < 2 * call->n; i++)
        set_integer(call->integer_bits, call->supports, i, i % 2 ? call->n : 1);
}

static enum route screen_b(const struct lapack_call *call, const struct cpu_blas *library) {
    return screen_definite(call, LAPACK_B, library);
}

/* With B = L L', problem 1 becomes that of L^-1 A L^-'; problems 2 and 3, that of L' A L. */
static void sygvd(struct trip *trip) {
    const struct lapack_call *call = trip->call;
    struct cholesky b = factor_cholesky(trip, operand(trip, LAPACK_B));
    struct device_matrix spare = new_input(trip, operand(trip, LAPACK_A));
    struct device_matrix a = new_matrix(trip, call->n, call->n);
    struct level3_call fill_in = {.operation = is_complex(a.type) ? OP_HEMM : OP_SYMM,
                                  .side = 'L',
                                  .uplo = call->uplo,
                                  .alpha = {1, 0}};
    compute(trip, fill_in, spare, new_identity(trip, call->n, call->n), a);
    if (call->problem == 1) {
        solve_triangle(trip, 'L', 'N', b.lower, a);
        solve_triangle(trip, 'R', 'C', b.lower, a);
    } else {
        multiply_triangle(trip, 'L', 'C', b.lower, a, spare);
        multiply_triangle(trip, 'R', 'N', b.lower, spare, a);
    }
    decompose(trip, a, normalise(trip, a));
    if (call->job == 'V' && call->problem == 3)
        multiply_triangle(trip, 'L', 'N', b.lower, a, spare);
    else if (call->job == 'V')
        solve_triangle(trip, 'L', 'C', b.lower, a);
    deliver_all(trip, call->problem == 3 ? spare : a);
    overwrite(trip, b.as_given, operand(trip, LAPACK_B));
}

const struct driver_steps syev_driver = {NULL, syevd};
const struct driver_steps syevd_driver = {NULL, syevd};
const struct driver_steps syevr_driver = {NULL, syevr};
const struct driver_steps sygvd_driver = {screen_b, sygvd};
