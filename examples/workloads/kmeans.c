/* Clusters the rows of a table. */
#include "input/allocate.h"
#include "input/messages.h"
#include "input/table.h"
#include "program/command_line.h"
#include "program/output.h"
#include "program/run.h"

static void print_clusters(struct table centroids, const int32_t *labels, int64_t point_count) {
    int64_t *sizes = allocate_zeros(centroids.rows, sizeof *sizes);
    for (int64_t point = 0; point < point_count; point++)
        sizes[labels[point]]++;
    for (int64_t cluster = 0; cluster < centroids.rows; cluster++) {
        printf("cluster %" PRId64 ": size %" PRId64 ", centroid", cluster, sizes[cluster]);
        for (int64_t i = 0; i < centroids.columns; i++)
            printf(" %.12g", centroids.values[cluster * centroids.columns + i]);
        putchar('\n');
    }
    free(sizes);
}

int main(int argc, char **argv) {
    const char *backend = NULL;
    const char *points_path = NULL;
    const char *labels_path = NULL;
    int64_t k = 0;
    int64_t seed = 0;
    struct table_layout layout = {0};
    hoist_kmeans_options options = hoist_kmeans_defaults();
    const struct argument arguments[] = {
        {"POINTS", "a CSV or .npy file with one point a row", .text = &points_path},
        {"K", "the number of clusters", .count = &k},
        {"--labels FILE", "write each point's cluster there", .text = &labels_path},
        {"--seed N", "for the k-means++ start", .count = &seed},
        {"--tolerance T", "for the centroids' moves", .number = &options.tolerance},
        {"--max-iterations N", "give up after so many", .count = &options.max_iterations},
        LAYOUT_ARGUMENTS(layout),
        BACKEND_ARGUMENT(backend),
        {0}};
    parse_command_line(argc, argv, "Clusters points by k-means.", arguments);
    options.seed = seed;

    struct table points = read_table(points_path, layout);
    if (k < 1 || k > points.rows)
        FAIL(points_path, 0, "K must be from 1 to the number of points, %" PRId64, points.rows);
    int64_t d = points.columns;
    struct table centroids = {k, d, allocate_zeros(k * d, sizeof(double))};
    int32_t *labels = allocate_zeros(points.rows, sizeof *labels);
    hoist_context *context = open_device(backend);
    printf("points: %" PRId64 " x %" PRId64 "\n", points.rows, d);

    /* A C array's rows are Hoist's columns. On the host, the points need not fit in the device. */
    hoist_matrix x = hoist_host_matrix(HOIST_DOUBLE, points.values, d, points.rows, d);
    hoist_matrix c = hoist_host_matrix(HOIST_DOUBLE, centroids.values, d, k, d);
    hoist_kmeans_result result;
    hoist_status status = hoist_kmeans(context, x, c, labels, &options, &result);
    require_result(status, points_path);

    printf("inertia: %.12g\n", result.inertia);
    printf("iterations: %" PRId64 "\n", result.iterations);
    print_clusters(centroids, labels, points.rows);
    if (labels_path)
        write_labels(labels_path, labels, points.rows);
    free(labels);
    free(centroids.values);
    free(points.values);
    return finish(context, status, points_path);
}
