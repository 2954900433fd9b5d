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

/* To the last bit as LAPACK sums it, and NaN if any element is. */
static double one_norm(const struct lapack_call *call) {
    enum element_type type = call->type;
    double norm = 0;
    for (int64_t column = 0; column < call->n && !isnan(norm); column++) {
        double sum = 0;
        for (int64_t row = 0; row < call->n; row++) {
            struct scalar value = scalar_at(type, call->a, row + column * call->lda);
            double size = is_complex(type) ? hypot(value.real, value.imaginary) : fabs(value.real);
            sum = rounded(type, sum + rounded(type, size));
        }
        if (!(sum <= norm))
            norm = sum;
    }
    return norm;
}

/* The solver balances the matrix too, but does not say how, and geevx must. */
static enum route report_balancing(const struct lapack_call *call, const struct cpu_blas *library) {
    struct region a = lapack_operand(call, LAPACK_A);
    struct lapack_call balancing = *call;
    balancing.family = FAMILY_GEBAL;
    if (!library->routines[lapack_routine(&balancing)])
        return STAY_UNSUPPORTED;
    /* gebal would call xerbla over a NaN. */
    if (!is_moderate(call->type, one_norm(call)))
        return STAY_EXTREME;
    balancing.lda = packed_ld(a.rows, a.element_size);
    balancing.a = malloc((size_t)packed_bytes(&a));
    if (!balancing.a)
        return STAY_NO_MEMORY;
    pack(&a, (struct range){0, a.columns}, balancing.a);
    cpu_lapack_call(library, &balancing);
    set_real(call->type, call->norm, 0, one_norm(&balancing));
    free(balancing.a);
    return OFFLOADED;
}

/* geevx promises the Schur form. cuSOLVER leaves it in A, but its manual does not say that it will.
 */
static void deliver_schur_form(struct trip *trip, struct device_matrix a) {
    struct device_matrix diagonal = diagonal_of(a);
    struct region on_host = array_like(diagonal, trip->numbers);
    download(trip, diagonal, on_host);
    if (trip_is_live(trip) && memcmp(on_host.data, trip->call->values,
                                     (size_t)(on_host.columns * on_host.element_size)) != 0)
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
    if (run_solver(trip,
                   (struct lapack_call){FAMILY_GEEV, .job_u = 'N', .job_v = call->job_v,
                                        .values = values.data, .imaginary = imaginary.data,
                                        .ldu = 1, .v = vectors.data, .ldv = vectors.ld},
                   a))
        trip_decline(trip, STAY_NOT_CONVERGED);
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
const struct driver_steps geevx_driver = {report_balancing, run};
