#include "algorithms/points.h"

#include <stdlib.h>

#include "transfer/move.h"

static const int64_t SEGMENT_BYTES = 1024 * (int64_t)MIB;

static int64_t bytes_of_point(const struct points *points) {
    return points->all.rows * element_size(points->all.type);
}

static struct device_matrix packed_at(const struct points *points, char *data, int64_t count) {
    return (struct device_matrix){points->all.type, data, points->all.rows, points->all.rows,
                                  count};
}

/* On a device that is nearly full, shorter segments are the only way. */
static int64_t length_that_fits(const struct points *points, int64_t length) {
    enum { WORKING_BYTES_A_POINT = 100, SHORTEST = 4096 };
    int64_t room = (int64_t)points->available * 3 / 4 - points->all.columns * (int64_t)sizeof(int);
    while (length > SHORTEST &&
           length * (2 * bytes_of_point(points) + WORKING_BYTES_A_POINT) > room)
        length /= 2;
    return length;
}

struct points divide_points(struct request *request, const struct matrix_argument *all,
                            uint64_t memory_limit) {
    struct points points = {request, all->matrix, .is_on_host = all->is_on_host};
    const struct device_info *info = &request->context->device->info;
    points.is_copied =
        all->is_on_host && (memory_limit || request->context->description.backend != HOIST_HOST);
    int64_t bytes = smaller(
        SEGMENT_BYTES, (int64_t)(info->largest_arena ? info->largest_arena : info->memory) / 8);
    if (all->is_on_host && memory_limit && memory_limit / 4 < (uint64_t)bytes)
        bytes = (int64_t)(memory_limit / 4);
    REQUIRE(request,
            !all->is_on_host || !memory_limit ||
                memory_limit / 2 >= (uint64_t)bytes_of_point(&points),
            "'memory_limit' is %lu bytes, which is less than two points", memory_limit);
    int64_t length = smaller(larger(bytes / bytes_of_point(&points), 1), points.all.columns);
    if (points.is_copied && on_device(request)) {
        request->status = link_arena_limit(request->context->link, &points.available);
        length = length_that_fits(&points, length);
    }
    points.segments = points.kept = divide_up(points.all.columns, length);
    points.segment_length = divide_up(points.all.columns, points.segments);
    return points;
}

void reserve_for_points(struct points *points, struct workspace *space, uint64_t memory_limit,
                        int64_t if_all_stay) {
    if (!points->is_copied)
        return;
    int64_t whole = points->all.columns * bytes_of_point(points);
    int64_t segment = points->segment_length * bytes_of_point(points);
    int64_t room = (int64_t)points->available - space->bytes - if_all_stay;
    if (memory_limit && memory_limit < (uint64_t)larger(room, 0))
        room = (int64_t)memory_limit;
    if (whole > larger(room, 2 * segment))
        points->kept = larger(room / segment - 2, 0);
    reserve_bytes(space, &points->room, all_stay(points) ? whole : points->kept * segment);
    reserve_bytes(space, &points->passing, all_stay(points) ? 0 : 2 * segment);
}

static struct region region_of(struct device_matrix matrix) {
    return (struct region){matrix.data, matrix.ld, matrix.rows, matrix.columns,
                           .element_size = element_size(matrix.type)};
}

struct segment fetch_segment(struct points *points, int64_t index) {
    struct request *request = points->request;
    int64_t first = index * points->segment_length;
    struct range columns =
        range_between(first, smaller(first + points->segment_length, points->all.columns));
    struct device_matrix given = columns_of(points->all, columns);
    if (!points->is_copied || !is_live(request))
        return (struct segment){first, given};
    int64_t bytes = points->segment_length * bytes_of_point(points);
    bool stays = index < points->kept;
    struct device_matrix copy = packed_at(
        points, stays ? points->room + index * bytes : points->passing + points->turn++ % 2 * bytes,
        columns.count);
    if (index < points->loaded)
        return (struct segment){first, copy};
    struct region region = region_of(given);
    request->status =
        link_move_plainly(request->context->link, TO_DEVICE, &region, matrix_of(copy));
    points->loaded += stays;
    /* That frees the other of the two places for the next call. */
    wait_for_work(request);
    return (struct segment){first, copy};
}

int64_t seeding_count(const struct points *points, int64_t k) {
    enum { LEAST_SAMPLE = 1 << 20, SAMPLE_FOR_EACH_CLUSTER = 64 };
    int64_t enough = larger(LEAST_SAMPLE, SAMPLE_FOR_EACH_CLUSTER * k);
    return all_stay(points)
               ? points->all.columns
               : smaller(smaller(enough, 2 * points->segment_length), points->all.columns);
}

/* One point from each of `count` equal stretches. */
static void upload_sample(struct points *points, int64_t count, uint64_t seed) {
    int64_t bytes = bytes_of_point(points);
    char *sample = host_memory(points->request, count * bytes);
    unsigned short random[3] = {(unsigned short)seed, (unsigned short)(seed >> 16),
                                (unsigned short)(seed >> 32)};
    for (int64_t i = 0; sample && i < count; i++) {
        int64_t point = (i * points->all.columns + nrand48(random) % points->all.columns) / count;
        memcpy(sample + i * bytes,
               points->all.data + point * points->all.ld * element_size(points->all.type),
               (size_t)bytes);
    }
    move_bytes(points->request, TO_DEVICE, sample, points->passing, (size_t)(count * bytes));
    free(sample);
}

struct device_matrix points_to_seed_from(struct points *points, int64_t k, uint64_t seed) {
    if (!points->is_copied)
        return points->all;
    int64_t count = seeding_count(points, k);
    if (!all_stay(points))
        upload_sample(points, count, seed);
    return packed_at(points, all_stay(points) ? points->room : points->passing, count);
}

void move_packed(struct request *request, enum direction direction, struct device_matrix matrix,
                 bool is_on_host, char *packed) {
    int64_t size = element_size(matrix.type);
    if (!is_on_host) {
        move_matrix(request, direction, array_like(matrix, packed), matrix_of(matrix));
        return;
    }
    for (int64_t i = 0; is_live(request) && i < matrix.columns; i++) {
        char *spread = matrix.data + i * matrix.ld * size;
        char *close = packed + i * matrix.rows * size;
        memcpy(direction == TO_DEVICE ? spread : close, direction == TO_DEVICE ? close : spread,
               (size_t)(matrix.rows * size));
    }
}
