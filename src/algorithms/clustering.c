#include "algorithms/clustering.h"

#include <math.h>
#include <stdlib.h>

enum { FLAG_CHANGES, FLAG_EMPTIES, FLAG_COUNT };

/* More groups than run at once even out their unequal work. */
static int64_t most_groups(const struct request *request) {
    return 3 * groups_at_once(request);
}

/* As many as leave little of a tile to padding, since more centroids share each read of a point. */
static int64_t shares_for(int64_t k) {
    int64_t shares = MOST_CENTROID_SHARES;
    while (5 * round_up(k, shares * CENTROIDS_AT_ONCE) > 6 * round_up(k, CENTROIDS_AT_ONCE))
        shares /= 2;
    return shares;
}

static struct nearest_job nearest_in(const struct clustering *clustering, struct segment segment) {
    return (struct nearest_job){segment.points.data,
                                clustering->centroids,
                                clustering->origin,
                                clustering->labels + segment.first * (int64_t)sizeof(int),
                                clustering->flags + FLAG_CHANGES * sizeof(int),
                                clustering->distances,
                                .n = segment.points.columns,
                                .ld = segment.points.ld,
                                .dimension = clustering->dimension,
                                .k = clustering->k,
                                .exponent = clustering->exponent,
                                .shares = shares_for(clustering->k)};
}

static size_t screen_bytes(const struct request *request, const struct nearest_job *job) {
    struct device *device = request->context->device;
    return device->backend->screen ? device->backend->screen->workspace(device, job) : 0;
}

static void find_nearest(struct request *request, struct nearest_job job) {
    struct device *device = request->context->device;
    int64_t groups = device->info.is_gpu ? divide_up(job.n * job.shares, GROUP_SIZE)
                                         : groups_for(request, job.n * job.k);
    launch(request, FUSED_find_nearest, smaller(groups, 2 * groups_at_once(request)), &job);
}

static void relabel(struct clustering *clustering, struct segment segment) {
    struct request *request = clustering->request;
    struct device *device = request->context->device;
    struct nearest_job job = nearest_in(clustering, segment);
    if (screen_bytes(request, &job) > 0 && is_live(request))
        request->status =
            device->backend->screen->run(device, request->type, &job, clustering->screen_room);
    find_nearest(request, job);
}

struct segment measure_segment(struct clustering *clustering, int64_t index) {
    struct segment segment = fetch_segment(&clustering->points, index);
    if (!is_live(clustering->request))
        return segment;
    struct nearest_job job = nearest_in(clustering, segment);
    job.keeps_distances = true;
    find_nearest(clustering->request, job);
    return segment;
}

/* The fewest whose copies keep three quarters of a group busy. */
static int64_t slices_for(int64_t dimension) {
    int64_t slices = divide_up(dimension, GROUP_SIZE);
    while (GROUP_SIZE % divide_up(dimension, slices) > GROUP_SIZE / 4)
        slices++;
    return slices;
}

static struct averaging_job plan_averaging(const struct clustering *clustering, int64_t k) {
    const struct request *request = clustering->request;
    struct averaging_job job = {
        .dimension = clustering->dimension, .k = k, .exponent = clustering->exponent};
    job.slices = slices_for(job.dimension);
    job.subsets = divide_up(k, SUBSET_BYTES / element_size(request->type));
    job.ranges = smaller(larger(most_groups(request) / (job.slices * job.subsets), 1),
                         divide_up(clustering->points.segment_length, LABELS_AT_ONCE));
    job.team = team_within(job.ranges / 4);
    return job;
}

void reserve_for_clustering(struct clustering *clustering) {
    struct request *request = clustering->request;
    struct workspace *space = &clustering->space;
    int64_t dimension = clustering->dimension;
    int64_t k = clustering->k;
    int64_t length = clustering->points.segment_length;
    int64_t sums =
        larger(plan_averaging(clustering, 1).ranges, plan_averaging(clustering, k).ranges * k);
    reserve_bytes(space, &clustering->labels,
                  clustering->points.all.columns * (int64_t)sizeof(int));
    reserve_reals(space, &clustering->origin, dimension);
    reserve_reals(space, &clustering->centroids, k * dimension);
    reserve_reals(space, &clustering->means, k * dimension);
    reserve_reals(space, &clustering->anchors, k * dimension);
    reserve_reals(space, &clustering->distances, length);
    reserve_bytes(space, &clustering->screen_room,
                  (int64_t)screen_bytes(
                      request, &(struct nearest_job){.n = length, .dimension = dimension, .k = k}));
    reserve_reals(space, &clustering->moves, 2 * groups_at_once(request));
    reserve_bytes(space, &clustering->flags, FLAG_COUNT * sizeof(int));
    reserve_reals(space, &clustering->inertia, most_groups(request));
    reserve_bytes(space, &clustering->counts, k * (int64_t)sizeof(int));
    reserve_reals(space, &clustering->offsets, sums * dimension);
    reserve_bytes(space, &clustering->end, 0);
}

static double sum_of(enum element_type type, const char *numbers, struct range range) {
    double sum = 0;
    for (int64_t i = range.first; i < range_end(range); i++)
        sum += real_at(type, numbers, i);
    return sum;
}

static struct findings read_findings(struct clustering *clustering, int64_t movers) {
    struct request *request = clustering->request;
    const char *first = clustering->moves;
    char *copy = host_memory(request, clustering->counts - first);
    move_bytes(request, FROM_DEVICE, copy, clustering->moves, (size_t)(clustering->counts - first));
    struct findings found = {0};
    if (is_live(request)) {
        const char *flags = copy + (clustering->flags - first);
        found = (struct findings){integer_at(32, flags, FLAG_CHANGES),
                                  integer_at(32, flags, FLAG_EMPTIES),
                                  sum_of(request->type, copy + (clustering->inertia - first),
                                         (struct range){0, most_groups(request)}),
                                  sum_of(request->type, copy, (struct range){movers, movers}),
                                  sum_of(request->type, copy, (struct range){0, movers})};
    }
    free(copy);
    if (!isfinite(found.inertia))
        STOP_WITH(request, HOIST_NOT_FINITE,
                  "NaN or Inf in 'points', or a squared distance that overflows");
    return found;
}

struct findings average(struct clustering *clustering, int64_t k, char *anchors, bool relabels) {
    struct request *request = clustering->request;
    if (!is_live(request))
        return (struct findings){0};
    struct averaging_job job = plan_averaging(clustering, k);
    job.anchors = anchors;
    job.previous = clustering->centroids;
    job.means = clustering->means;
    job.counts = clustering->counts;
    job.offsets = clustering->offsets;
    job.inertia = clustering->inertia;
    job.moves = clustering->moves;
    job.empties = clustering->flags + FLAG_EMPTIES * sizeof(int);
    ON_DEVICE(request, clear, clustering->flags, (size_t)(clustering->end - clustering->flags));
    for (int64_t i = 0; i < clustering->points.segments && is_live(request); i++) {
        struct segment segment = fetch_segment(&clustering->points, i);
        if (relabels)
            relabel(clustering, segment);
        job.points = segment.points.data;
        job.labels = clustering->labels + segment.first * (int64_t)sizeof(int);
        job.n = segment.points.columns;
        job.ld = segment.points.ld;
        launch(request, FUSED_sum_clusters,
               smaller(job.slices * job.subsets * job.ranges, most_groups(request)), &job);
    }
    int64_t movers = groups_for(request, k * job.dimension * job.team);
    launch(request, FUSED_move_centroids, movers, &job);
    return read_findings(clustering, movers);
}
