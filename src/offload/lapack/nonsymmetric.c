/* geev and geevx, without left vectors or condition numbers. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/cpu_lapack.h"
#include "offload/lapack/drivers.h"
#include "transfer/pack.h"

static double rounded(enum element_type type, double value) {
    return is_double(type) ? value : (float)value;
}

/* To the last bit as LAPACK sums it. */
static double one_norm(const struct lapack_call *call) {
    enum element_type type = call->type;
    double norm = 0;
    for (int64_t column = 0; column < call->n; column++) {
        double sum = 0;
        for (int64_t row = 0; row < call->n; row++) {
            struct scalar value = scalar_at(type, call->a, row + column * call->lda);
            double size = is_complex(type) ? hypot(value.real, value.imaginary) : fabs(value.real);
            sum = rounded(type, sum + rounded(type, size));
        }
        norm = fmax(norm, sum);
    }
    return norm;
}

/* The solver balances the matrix too, but does not say how, and geevx must. So the program's
 * library balances a copy, on another thread while the solver works. */
struct balancing {
    const struct trip *trip;
    char *copy;
    pthread_t thread;
};

static void *balancing_main(void *argument) {
    const struct balancing *balancing = argument;
    struct lapack_call call = *balancing->trip->call;
    struct region a = lapack_operand(&call, LAPACK_A);
    pack(&a, (struct range){0, a.columns}, balancing->copy, false);
    call.family = FAMILY_GEBAL;
    call.a = balancing->copy;
    call.lda = packed_ld(a.rows, a.element_size);
    cpu_lapack_call(balancing->trip->library, &call);
    set_real(call.type, call.norm, 0, one_norm(&call));
    return NULL;
}

/* Only once A has been checked: gebal would call xerbla over a NaN. */
static bool start_balancing(struct trip *trip, struct balancing *balancing) {
    if (!trip_is_live(trip) || trip->call->family != FAMILY_GEEVX)
        return false;
    struct region a = operand(trip, LAPACK_A);
    *balancing = (struct balancing){trip, .copy = malloc((size_t)packed_bytes(&a))};
    if (balancing->copy &&
        start_thread(&balancing->thread, "hoist-balance", balancing_main, balancing) == HOIST_OK)
        return true;
    free(balancing->copy);
    trip_decline(trip, STAY_NO_MEMORY);
    return false;
}

static enum route screen_expert(const struct lapack_call *call, const struct cpu_blas *library) {
    struct lapack_call balancing = {FAMILY_GEBAL, .type = call->type};
    return library->routines[lapack_routine(&balancing)] ? OFFLOADED : STAY_UNSUPPORTED;
}

/* geevx promises the Schur form. cuSOLVER leaves it in A, but its manual does not say that it will.
 */
static void deliver_schur_form(struct trip *trip, struct device_matrix a) {
    fetch_diagonal(trip, a, trip->numbers);
    if (trip_is_live(trip) &&
        memcmp(trip->numbers, trip->call->values, (size_t)(a.rows * element_size(a.type))) != 0)
        trip_decline(trip, STAY_UNSUPPORTED);
    overwrite(trip, a, operand(trip, LAPACK_A));
}

static void run(struct trip *trip) {
    const struct lapack_call *call = trip->call;
    int64_t n = call->n;
    bool is_real = !is_complex(call->type);
    struct device_matrix a = new_input(trip, operand(trip, LAPACK_A));
    struct device_matrix values = new_matrix(trip, is_real ? 2 * n : n, 1);
    struct device_matrix first = corner_of(values, n, 1);
    struct device_matrix imaginary =
        block_of(values, (struct range){is_real ? n : 0, n}, (struct range){0, 1});
    struct device_matrix vectors = call->job_v == 'V' ? new_matrix(trip, n, n) : a;
    struct balancing balancing;
    bool is_balancing = start_balancing(trip, &balancing);
    if (run_solver(trip,
                   (struct lapack_call){FAMILY_GEEV, .job_u = 'N', .job_v = call->job_v,
                                        .values = values.data, .imaginary = imaginary.data,
                                        .ldu = 1, .v = vectors.data, .ldv = vectors.ld},
                   a))
        trip_decline(trip, STAY_NOT_CONVERGED);
    if (is_balancing) {
        pthread_join(balancing.thread, NULL);
        free(balancing.copy);
    }
    check_result(trip, values);
    check_result(trip, vectors);
    download(trip, first, array_like(first, call->values));
    if (is_real)
        download(trip, imaginary, array_like(imaginary, call->imaginary));
    download(trip, vectors, operand(trip, LAPACK_V));
    if (call->family == FAMILY_GEEVX && call->job_v == 'V')
        deliver_schur_form(trip, a);
}

const struct driver_steps geev_driver = {NULL, run};
const struct driver_steps geevx_driver = {screen_expert, run};
