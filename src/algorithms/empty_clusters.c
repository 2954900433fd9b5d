#include <stdlib.h>

#include "algorithms/clustering.h"

/* The farthest first. */
struct ranking {
    struct outlier {
        double distance;
        int64_t point;
    } *outliers;
    int64_t count, most;
};

/* A point that is just as far as another is likely its copy, and would leave its cluster empty
 * again. */
static void consider(struct ranking *ranking, struct outlier outlier) {
    int64_t at = ranking->count;
    while (at > 0 && ranking->outliers[at - 1].distance < outlier.distance)
        at--;
    if (at == ranking->most || !(outlier.distance > 0) ||
        (at > 0 && ranking->outliers[at - 1].distance == outlier.distance))
        return;
    ranking->count = smaller(ranking->count + 1, ranking->most);
    memmove(ranking->outliers + at + 1, ranking->outliers + at,
            (size_t)(ranking->count - 1 - at) * sizeof outlier);
    ranking->outliers[at] = outlier;
}

static void rank_points(struct clustering *clustering, struct ranking *ranking) {
    struct request *request = clustering->request;
    int64_t size = element_size(request->type);
    char *distances = host_memory(request, clustering->points.segment_length * size);
    for (int64_t index = 0; index < clustering->points.segments && is_live(request); index++) {
        struct segment segment = measure_segment(clustering, index);
        move_bytes(request, FROM_DEVICE, distances, clustering->distances,
                   (size_t)(segment.points.columns * size));
        for (int64_t i = 0; i < segment.points.columns && is_live(request); i++)
            consider(ranking,
                     (struct outlier){real_at(request->type, distances, i), segment.first + i});
    }
    free(distances);
}

void fill_empty_clusters(struct clustering *clustering) {
    struct request *request = clustering->request;
    int64_t k = clustering->k;
    int32_t *counts = host_memory(request, k * (int64_t)sizeof *counts);
    struct ranking ranking = {.outliers =
                                  host_memory(request, k * (int64_t)sizeof *ranking.outliers)};
    move_bytes(request, FROM_DEVICE, counts, clustering->counts, (size_t)k * sizeof *counts);
    for (int64_t cluster = 0; cluster < k && is_live(request); cluster++)
        ranking.most += counts[cluster] == 0;
    rank_points(clustering, &ranking);
    if (ranking.count == 0)
        STOP_WITH(request, HOIST_TOO_FEW_POINTS,
                  "%ld clusters need as many distinct points, but 'points' has %ld", k,
                  k - ranking.most);
    for (int32_t cluster = 0, taken = 0; taken < ranking.count && is_live(request); cluster++)
        if (counts[cluster] == 0)
            move_bytes(request, TO_DEVICE, &cluster,
                       clustering->labels +
                           ranking.outliers[taken++].point * (int64_t)sizeof cluster,
                       sizeof cluster);
    free(ranking.outliers);
    free(counts);
}
