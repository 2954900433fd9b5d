/* Lloyd's algorithm, with scikit-learn's rules for when to stop. */
#include <math.h>
#include <stdlib.h>

#include "algorithms/clustering.h"
#include "algorithms/frame.h"

struct kmeans {
    struct clustering clustering;
    struct matrix_argument points, centroids;
    int32_t *labels;
    hoist_kmeans_options options;
    struct seeding_job seeding;
};

/* A mean is accurate for the size of its points' offsets, so one far from its anchor is taken
 * again. */
static struct findings average_closely(struct clustering *clustering, struct findings found) {
    enum { MOST_TRIES = 24 };
    for (int i = 0;
         i < MOST_TRIES && found.savings > 0.99 * found.inertia && is_live(clustering->request);
         i++) {
        exchange(&clustering->anchors, &clustering->means);
        double before = found.inertia;
        found = average(clustering, clustering->k, clustering->anchors, false);
        if (found.inertia > before / 2)
            break;
    }
    return found;
}

static size_t label_bytes(const struct kmeans *kmeans) {
    return (size_t)kmeans->points.matrix.columns * sizeof *kmeans->labels;
}

static int64_t centroid_bytes(const struct clustering *clustering) {
    return clustering->k * clustering->dimension * element_size(clustering->request->type);
}

/* The coordinates' mean variance. As the first pass, it brings the points and finds any NaN. */
static double find_variance(struct kmeans *kmeans) {
    struct clustering *clustering = &kmeans->clustering;
    struct findings found = average(clustering, 1, clustering->origin, false);
    return fmax(found.inertia - found.savings, 0) /
           (double)(kmeans->points.matrix.columns * clustering->dimension);
}

static void start_from_labels(struct kmeans *kmeans) {
    struct clustering *clustering = &kmeans->clustering;
    struct request *request = clustering->request;
    int64_t dimension = clustering->dimension;
    move_bytes(request, TO_DEVICE, kmeans->labels, clustering->labels, label_bytes(kmeans));
    for (int64_t i = 0; i < clustering->k && is_live(request); i++)
        copy_vector(request, dimension, (struct vector){clustering->origin, 1},
                    (struct vector){
                        clustering->centroids + i * dimension * element_size(request->type), 1});
    average_closely(clustering, average(clustering, clustering->k, clustering->centroids, false));
    exchange(&clustering->centroids, &clustering->means);
}

/* Leaves each point with the label of its nearest centroid. Returns whether it converged. */
static bool iterate(struct kmeans *kmeans, double settled_moves, hoist_kmeans_result *result) {
    struct clustering *clustering = &kmeans->clustering;
    bool has_settled = false;
    while (is_live(clustering->request)) {
        struct findings found = average(clustering, clustering->k, clustering->centroids, true);
        result->inertia = found.inertia;
        /* Means that lie close together may still leave a cluster empty. */
        has_settled = has_settled && !found.has_empties;
        if (has_settled || result->iterations == kmeans->options.max_iterations)
            return has_settled;
        bool had_labels = result->iterations++ > 0 || kmeans->options.start == HOIST_FROM_LABELS;
        if (had_labels && !found.has_changed && !found.has_empties)
            return true;
        bool had_empties = found.has_empties;
        if (had_empties) {
            fill_empty_clusters(clustering);
            found = average(clustering, clustering->k, clustering->centroids, false);
        }
        has_settled = average_closely(clustering, found).moves <= settled_moves && !had_empties;
        exchange(&clustering->centroids, &clustering->means);
    }
    return false;
}

/* Packed on the host. */
static char *read_centroids(struct kmeans *kmeans) {
    struct clustering *clustering = &kmeans->clustering;
    struct request *request = clustering->request;
    char *packed = host_memory(request, centroid_bytes(clustering));
    move_packed(request, FROM_DEVICE, kmeans->centroids.matrix, kmeans->centroids.is_on_host,
                packed);
    for (int64_t i = 0; i < clustering->k * clustering->dimension && is_live(request); i++)
        if (!isfinite(real_at(request->type, packed, i)))
            STOP_WITH(request, HOIST_NOT_FINITE, "NaN or Inf in column %ld of 'centroids'",
                      i / clustering->dimension);
    return packed;
}

static void write_centroids(struct kmeans *kmeans) {
    struct clustering *clustering = &kmeans->clustering;
    struct request *request = clustering->request;
    char *packed = host_memory(request, centroid_bytes(clustering));
    move_bytes(request, FROM_DEVICE, packed, clustering->centroids,
               (size_t)centroid_bytes(clustering));
    move_packed(request, TO_DEVICE, kmeans->centroids.matrix, kmeans->centroids.is_on_host, packed);
    free(packed);
}

static void begin(struct kmeans *kmeans) {
    struct clustering *clustering = &kmeans->clustering;
    struct request *request = clustering->request;
    uint64_t limit = kmeans->options.memory_limit;
    bool seeds = kmeans->options.start == HOIST_KMEANS_PLUS_PLUS;
    char *given = kmeans->options.start == HOIST_FROM_CENTROIDS ? read_centroids(kmeans) : NULL;
    clustering->points = divide_points(request, &kmeans->points, limit);
    reserve_for_clustering(clustering);
    reserve_for_points(&clustering->points, &clustering->space, limit,
                       seeds ? seeding_bytes(clustering, kmeans->points.matrix.columns) : 0);
    if (seeds)
        reserve_for_seeding(clustering, &kmeans->seeding);
    workspace_open(&clustering->space);
    clustering->exponent =
        choose_frame(&clustering->points, given, clustering->k, clustering->origin);
    if (given)
        move_bytes(request, TO_DEVICE, given, clustering->centroids,
                   (size_t)centroid_bytes(clustering));
    free(given);
    ON_DEVICE(request, clear, clustering->labels, label_bytes(kmeans));
}

/* Gives the labels, and returns the inertia in the points' own units. */
static double conclude_labels(struct kmeans *kmeans, double scaled_inertia) {
    struct clustering *clustering = &kmeans->clustering;
    double inertia = ldexp(scaled_inertia, -2 * clustering->exponent);
    if (!isfinite(inertia))
        STOP_WITH(clustering->request, HOIST_NOT_FINITE, "the inertia of 'points' overflows");
    if (kmeans->labels)
        move_bytes(clustering->request, FROM_DEVICE, kmeans->labels, clustering->labels,
                   label_bytes(kmeans));
    return inertia;
}

static struct footprint label_footprint(const struct kmeans *kmeans) {
    int64_t bytes = (int64_t)label_bytes(kmeans);
    return (struct footprint){"labels",
                              {(char *)kmeans->labels, bytes, bytes, 1, .element_size = 1}};
}

static void take_arguments(struct kmeans *kmeans, struct request *request, hoist_matrix points,
                           hoist_matrix centroids) {
    kmeans->points = take_matrix_anywhere(request, "points", &points);
    kmeans->centroids = take_matrix_anywhere(request, "centroids", &centroids);
    require_real_type(request);
    int64_t k = kmeans->centroids.matrix.columns;
    kmeans->clustering = (struct clustering){
        request, {.request = request}, .dimension = kmeans->points.matrix.rows, .k = k};
    require_shape(request, &kmeans->centroids, 'N', kmeans->points.matrix.rows, k, "'points'");
    REQUIRE(request, k > 0, "'centroids' has no columns");
    if (kmeans->labels && kmeans->points.is_on_host)
        require_apart(request, label_footprint(kmeans), matrix_footprint(&kmeans->points));
    if (kmeans->labels && kmeans->centroids.is_on_host)
        require_apart(request, label_footprint(kmeans), matrix_footprint(&kmeans->centroids));
}

static void check_fit(struct kmeans *kmeans, struct request *request) {
    const hoist_kmeans_options *options = &kmeans->options;
    int64_t count = kmeans->points.matrix.columns;
    int64_t k = kmeans->clustering.k;
    require_apart(request, matrix_footprint(&kmeans->centroids), matrix_footprint(&kmeans->points));
    REQUIRE(request,
            options->start >= HOIST_KMEANS_PLUS_PLUS && options->start <= HOIST_FROM_LABELS,
            "'start' is %d, which is not a hoist_kmeans_start", (int)options->start);
    REQUIRE(request, options->max_iterations > 0, "'max_iterations' is %ld, but must be at least 1",
            options->max_iterations);
    REQUIRE_NOT_NEGATIVE(request, options, tolerance);
    if (options->start == HOIST_FROM_LABELS && given(request, "labels", kmeans->labels))
        for (int64_t i = 0; i < count; i++)
            REQUIRE(request, kmeans->labels[i] >= 0 && kmeans->labels[i] < k,
                    "'labels' has %d at %ld, but there are %ld clusters", kmeans->labels[i], i, k);
    int64_t most_distinct = kmeans->clustering.dimension > 0 ? count : smaller(count, 1);
    if (k > most_distinct)
        STOP_WITH(request, HOIST_TOO_FEW_POINTS,
                  "%ld clusters need as many points, but 'points' has %ld", k, most_distinct);
}

/* With no points, or no coordinates. */
static void label_trivially(struct kmeans *kmeans) {
    free(read_centroids(kmeans));
    if (kmeans->labels && is_live(kmeans->clustering.request))
        memset(kmeans->labels, 0, label_bytes(kmeans));
}

static bool fit(struct kmeans *kmeans, hoist_kmeans_result *found) {
    struct clustering *clustering = &kmeans->clustering;
    begin(kmeans);
    double variance = find_variance(kmeans);
    if (kmeans->options.start == HOIST_KMEANS_PLUS_PLUS)
        choose_centroids(clustering, &kmeans->seeding, kmeans->options.seed);
    else if (kmeans->options.start == HOIST_FROM_LABELS)
        start_from_labels(kmeans);
    bool has_converged = iterate(kmeans, kmeans->options.tolerance * variance, found);
    found->inertia = conclude_labels(kmeans, found->inertia);
    write_centroids(kmeans);
    workspace_close(&clustering->space);
    return has_converged;
}

hoist_status hoist_kmeans(hoist_context *context, hoist_matrix points, hoist_matrix centroids,
                          int32_t *labels, const hoist_kmeans_options *options,
                          hoist_kmeans_result *result) {
    struct request request = request_begin(context, __func__);
    struct kmeans kmeans = {.labels = labels,
                            .options = options ? *options : hoist_kmeans_defaults()};
    take_arguments(&kmeans, &request, points, centroids);
    check_fit(&kmeans, &request);
    hoist_kmeans_result found = {0};
    bool has_converged = true;
    if (is_empty(kmeans.points.matrix))
        label_trivially(&kmeans);
    else if (is_live(&request))
        has_converged = fit(&kmeans, &found);
    if (is_live(&request) && result)
        *result = found;
    if (!has_converged)
        STOP_WITH(&request, HOIST_NOT_CONVERGED, "the centroids still move after %ld iterations",
                  found.iterations);
    return request_end(&request);
}

hoist_status hoist_kmeans_assign(hoist_context *context, hoist_matrix points,
                                 hoist_matrix centroids, int32_t *labels, double *inertia) {
    struct request request = request_begin(context, __func__);
    struct kmeans kmeans = {.labels = labels, .options.start = HOIST_FROM_CENTROIDS};
    struct clustering *clustering = &kmeans.clustering;
    take_arguments(&kmeans, &request, points, centroids);
    double found = 0;
    if (is_empty(kmeans.points.matrix)) {
        label_trivially(&kmeans);
    } else if (is_live(&request)) {
        begin(&kmeans);
        found = conclude_labels(
            &kmeans, average(clustering, clustering->k, clustering->centroids, true).inertia);
        workspace_close(&clustering->space);
    }
    if (is_live(&request) && inertia)
        *inertia = found;
    return request_end(&request);
}
