/* It works in long double, where no square of a double overflows. */
#include "algorithms/frame.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLE_SIZE = 64 };

/* Half precision reaches 2^15, and loses digits below 2^-14. */
enum { TYPICAL_EXPONENT = 5 };

struct sample {
    enum element_type type;
    const char *data;
    int64_t dimension, count;
};

static long double distance_to(struct sample sample, int64_t point, const double *origin) {
    long double squares = 0;
    for (int64_t j = 0; j < sample.dimension; j++) {
        long double offset =
            (long double)real_at(sample.type, sample.data, point * sample.dimension + j) -
            (origin ? origin[j] : 0);
        squares += offset * offset;
    }
    return sqrtl(squares);
}

static long double farthest_from(struct sample sample, const double *origin) {
    long double farthest = 0;
    for (int64_t point = 0; point < sample.count; point++)
        farthest = fmaxl(farthest, distance_to(sample, point, origin));
    return farthest;
}

/* Sets the mean of the points that are not left out, and returns their mean distance from it. */
static long double find_centre(struct sample sample, const bool *is_left_out, double *mean) {
    int count = 0;
    for (int64_t point = 0; point < sample.count; point++)
        count += !is_left_out[point];
    for (int64_t j = 0; j < sample.dimension; j++) {
        long double sum = 0;
        for (int64_t point = 0; point < sample.count; point++)
            sum += is_left_out[point]
                       ? 0
                       : real_at(sample.type, sample.data, point * sample.dimension + j);
        mean[j] = (double)(sum / count);
    }
    long double spread = 0;
    for (int64_t point = 0; point < sample.count; point++)
        spread += is_left_out[point] ? 0 : distance_to(sample, point, mean);
    return spread / count;
}

/* Without the eighth that lie farthest out. */
static long double find_robust_centre(struct sample sample, double *centre) {
    bool is_left_out[SAMPLE_SIZE] = {0};
    long double distances[SAMPLE_SIZE];
    find_centre(sample, is_left_out, centre);
    for (int64_t point = 0; point < sample.count; point++)
        distances[point] = distance_to(sample, point, centre);
    for (int64_t point = 0; point < sample.count; point++) {
        int as_far = 0;
        for (int64_t other = 0; other < sample.count; other++)
            as_far += distances[other] >= distances[point];
        is_left_out[point] = as_far > 0 && as_far <= sample.count / 8;
    }
    return find_centre(sample, is_left_out, centre);
}

/* The greatest that keeps a length below 2^(limit + 1). */
static int64_t exponent_within(long double length, int limit) {
    return length > 0 && isfinite(length) ? (int64_t)limit - ilogbl(length) : INT32_MAX;
}

static int choose_exponent(struct sample points, struct sample centroids, double *origin) {
    int largest = largest_exponent(points.type);
    int for_squares = largest / 2 - 16;
    long double spread = find_robust_centre(points, origin);
    long double reach = fmaxl(farthest_from(points, origin), farthest_from(centroids, origin));
    long double size = fmaxl(farthest_from(points, NULL), farthest_from(centroids, NULL));
    if (spread == 0)
        spread = reach;
    if (spread == 0)
        spread = size > 0 ? size : 1;
    int64_t exponent =
        smaller(exponent_within(spread, TYPICAL_EXPONENT), exponent_within(reach, for_squares));
    /* An overflow is noticed and an underflow is not, so that is the one to rule out. */
    exponent = larger(exponent, exponent_within(spread, -for_squares + 8));
    exponent = smaller(exponent, exponent_within(size, largest - 8));
    return (int)larger(smaller(exponent, largest), -largest);
}

/* The first point that is not at `place`, or their count. */
static int64_t first_apart(struct sample sample, const char *place) {
    int64_t size = sample.count * sample.dimension;
    int64_t at = 0;
    while (at < size && real_at(sample.type, sample.data, at) ==
                            real_at(sample.type, place, at % sample.dimension))
        at++;
    return at / sample.dimension;
}

/* Points that are all the same say nothing of the scale, so another takes the first one's place. */
static void ensure_spread(const struct points *points, char *packed, int64_t count) {
    struct device_matrix all = points->all;
    struct sample sample = {all.type, packed, all.rows, count};
    if (!is_live(points->request) || first_apart(sample, packed) < count || count == all.columns)
        return;
    int64_t bytes = all.rows * element_size(all.type);
    int64_t length = divide_up(4 * MIB, bytes);
    char *batch = host_memory(points->request, length * bytes);
    for (int64_t first = 0; first < all.columns && is_live(points->request); first += length) {
        struct range columns = {first, smaller(length, all.columns - first)};
        move_packed(points->request, FROM_DEVICE, columns_of(all, columns), points->is_on_host,
                    batch);
        int64_t other =
            first_apart((struct sample){all.type, batch, all.rows, columns.count}, packed);
        if (other < columns.count) {
            memcpy(packed, batch + other * bytes, (size_t)bytes);
            break;
        }
    }
    free(batch);
}

int choose_frame(const struct points *points, const char *centroids, int64_t k, char *origin) {
    enum { WIDEST_PITCH = 1 << 30 }; /* that a card's copies take */
    struct request *request = points->request;
    struct device_matrix spaced = points->all;
    int64_t size = element_size(spaced.type);
    spaced.columns = smaller(spaced.columns, SAMPLE_SIZE);
    int64_t step = points->all.columns / spaced.columns;
    spaced.ld *=
        points->is_on_host ? step : larger(smaller(step, WIDEST_PITCH / size / spaced.ld), 1);
    char *packed = host_memory(request, spaced.rows * spaced.columns * size);
    double *centre = host_memory(request, spaced.rows * (int64_t)sizeof *centre);
    move_packed(request, FROM_DEVICE, spaced, points->is_on_host, packed);
    ensure_spread(points, packed, spaced.columns);
    int exponent = 0;
    if (is_live(request))
        exponent = choose_exponent(
            (struct sample){spaced.type, packed, spaced.rows, spaced.columns},
            (struct sample){spaced.type, centroids, spaced.rows, centroids ? k : 0}, centre);
    write_reals(request, origin, centre, spaced.rows);
    free(centre);
    free(packed);
    return exponent;
}
