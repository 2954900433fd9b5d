#include "api/scaling.h"

#include <math.h>

#include "offload/lapack/steps.h"

/* Of a copy, a few columns at a time. */
static double scaled_sum(struct trip *trip, struct device_matrix a, double factor) {
    enum { ELEMENTS_AT_ONCE = 1 << 24 };
    size_t used = trip->used;
    int64_t width = smaller(divide_up(ELEMENTS_AT_ONCE, a.rows), a.columns);
    struct device_matrix room = new_matrix(trip, a.rows, width);
    double sum = 0;
    for (int64_t first = 0; first < a.columns && trip_is_live(trip); first += width) {
        struct device_matrix part =
            columns_of(a, range_between(first, smaller(first + width, a.columns)));
        struct device_matrix copy = corner_of(room, part.rows, part.columns);
        copy_matrix(trip, 'N', factor, part, copy);
        sum += sum_of_magnitudes(trip, copy);
    }
    trip->used = used;
    return sum;
}

double scale_of(struct trip *trip, const char *name, struct device_matrix a) {
    enum { HEADROOM = 64 };
    double sum = a.ld == a.rows ? sum_of_magnitudes(trip, a) : scaled_sum(trip, a, 1);
    int exponent = 0;
    /* The sum alone may have overflowed. */
    if (!isfinite(sum) || trip->is_rehearsal) {
        exponent = HEADROOM;
        sum = scaled_sum(trip, a, ldexp(1, -HEADROOM));
    }
    if (trip_is_live(trip) && !isfinite(sum))
        trip->status = FAIL(HOIST_NOT_FINITE, "'%s' holds NaN or Inf", name);
    if (!trip_is_live(trip) || sum == 0)
        return 1;
    exponent += ilogb(sum) - ilogb((double)a.rows * (double)a.columns);
    int most = is_double(a.type) ? 1020 : 124;
    return ldexp(1, (int)larger(smaller(exponent, most), -most));
}

double scale_if_extreme(struct trip *trip, const char *name, struct device_matrix a) {
    double scale = scale_of(trip, name, a);
    bool is_safe = is_moderate(a.type, scale) &&
                   is_moderate(a.type, scale * (double)a.rows * (double)a.columns);
    return is_safe ? 1 : scale;
}

void scale_triangle(struct trip *trip, char uplo, double factor, struct device_matrix square) {
    struct device_matrix zeros = new_matrix(trip, square.rows, 1);
    compute(trip,
            (struct level3_call){OP_SYRK, .uplo = uplo, .trans_a = 'N', .alpha = {1, 0},
                                 .beta = {factor, 0}},
            zeros, zeros, square);
}
