/* Squared distances from points to centroids, as sums of squared differences. Unlike a product's
 * expansion, these stay accurate however far from the origin the data lie. */

enum {
    POINTS_AT_ONCE = IS_DOUBLE ? 1 : 2,
    TILE_DEPTH = ITEMS == 1 ? 64 : 8,
    /* Padding that keeps the coordinates of one point in different banks. */
    TILE_MARGIN = 4,
    TILE_SIZE = TILE_DEPTH * (ITEMS * POINTS_AT_ONCE + CENTROIDS_AT_ONCE + 2 * TILE_MARGIN)
};

/* Some neighbours among the columns of an array, or among those that a list names. */
struct columns {
    const GLOBAL real *data;
    const GLOBAL int *list;
    long ld, first, end;
    int is_listed;
};

/* Coordinate j of column i goes to tile[j * (width + TILE_MARGIN) + i]. Past the end, the last
 * column comes again. */
FUNCTION void stage(LOCAL real *tile, int width, struct columns from, long top, int depth,
                    real scale) {
    const int across = ITEMS == 1 ? 1 : TILE_DEPTH;
#if defined(__CUDACC__)
#pragma unroll 4
#endif
    for (int i = ITEM / across; i < width; i += ITEMS / across) {
        long column = least(from.first + i, from.end - 1);
        const GLOBAL real *source =
            from.data + (from.is_listed ? from.list[column] : column) * from.ld + top;
        for (int j = ITEM % across; j < depth; j += across) {
            tile[j * (width + TILE_MARGIN) + i] = scale * source[j];
            if (across > 1)
                break;
        }
    }
}

/* The group is `shares` rows of work-items. Each row takes `breadth` centroids of its own, and its
 * work-items take turns along the points. */
FUNCTION void measure(LOCAL real *tile, struct columns points, struct columns centroids,
                      long dimension, real scale, int shares, const int breadth,
                      real sums[POINTS_AT_ONCE][CENTROIDS_AT_ONCE]) {
    int row_length = ITEMS / shares;
    int point_pitch = row_length * POINTS_AT_ONCE + TILE_MARGIN;
    int centroid_pitch = shares * breadth + TILE_MARGIN;
    LOCAL real *point_tile = tile + (long)TILE_DEPTH * centroid_pitch;
    UNROLLED
    for (int p = 0; p < POINTS_AT_ONCE; p++) {
        UNROLLED
        for (int c = 0; c < breadth; c++)
            sums[p][c] = 0;
    }
    for (long top = 0; top < dimension; top += TILE_DEPTH) {
        int depth = (int)least(TILE_DEPTH, dimension - top);
        BARRIER();
        stage(point_tile, row_length * POINTS_AT_ONCE, points, top, depth, scale);
        stage(tile, shares * breadth, centroids, top, depth, scale);
        BARRIER();
        for (int j = 0; j < depth; j++) {
            UNROLLED
            for (int p = 0; p < POINTS_AT_ONCE; p++) {
                real x = point_tile[j * point_pitch + p * row_length + ITEM % row_length];
                UNROLLED
                for (int c = 0; c < breadth; c++) {
                    real difference =
                        x - tile[j * centroid_pitch + ITEM / row_length * breadth + c];
                    sums[p][c] += difference * difference;
                }
            }
        }
    }
}

struct nearest {
    real distance;
    int label;
};

FUNCTION struct nearest nearer(struct nearest a, struct nearest b) {
    return b.distance < a.distance || (b.distance == a.distance && b.label < a.label) ? b : a;
}

/* The first row of work-items gets the nearest that any row has found. */
FUNCTION struct nearest nearest_of_all(LOCAL struct nearest *found, struct nearest own,
                                       int shares) {
    if (shares == 1)
        return own;
    BARRIER();
    found[ITEM] = own;
    BARRIER();
    for (int other = ITEM + ITEMS / shares; ITEM < ITEMS / shares && other < ITEMS;
         other += ITEMS / shares)
        own = nearer(own, found[other]);
    return own;
}

/* A repeat of the last centroid is never nearer than it, and loses a tie. */
FUNCTION void keep_nearest(struct nearest best[POINTS_AT_ONCE],
                           real sums[POINTS_AT_ONCE][CENTROIDS_AT_ONCE], int first_label) {
    UNROLLED
    for (int p = 0; p < POINTS_AT_ONCE; p++) {
        UNROLLED
        for (int c = 0; c < CENTROIDS_AT_ONCE; c++) {
            best[p].label = sums[p][c] < best[p].distance ? first_label + c : best[p].label;
            best[p].distance = sums[p][c] < best[p].distance ? sums[p][c] : best[p].distance;
        }
    }
}

KERNEL(find_nearest, nearest_job) {
    SHARED real tile[TILE_SIZE];
    SHARED struct nearest found[ITEMS];
    int shares = (int)least(job.shares, ITEMS);
    int row_length = ITEMS / shares;
    long width = (long)row_length * POINTS_AT_ONCE;
    real scale = power_of_two(job.exponent);
    struct columns points = {AT(real, points),
                             AT(int, list),
                             job.ld,
                             THIS_GROUP * width,
                             job.is_listed ? *AT(int, listed) : job.n,
                             (int)job.is_listed};
    int changes = 0;
    for (; points.first < points.end; points.first += GROUPS * width) {
        struct columns centroids = {AT(real, centroids), points.list, job.dimension, 0, job.k, 0};
        struct nearest best[POINTS_AT_ONCE];
        UNROLLED
        for (int p = 0; p < POINTS_AT_ONCE; p++) {
            best[p].distance = INFINITY;
            best[p].label = 0;
        }
        for (; centroids.first < job.k; centroids.first += (long)shares * CENTROIDS_AT_ONCE) {
            real sums[POINTS_AT_ONCE][CENTROIDS_AT_ONCE];
            measure(tile, points, centroids, job.dimension, scale, shares, CENTROIDS_AT_ONCE, sums);
            keep_nearest(best, sums, (int)centroids.first + ITEM / row_length * CENTROIDS_AT_ONCE);
        }
        UNROLLED
        for (int p = 0; p < POINTS_AT_ONCE; p++) {
            struct nearest nearest = nearest_of_all(found, best[p], shares);
            long at = points.first + (long)p * row_length + ITEM;
            if (ITEM >= row_length || at >= points.end)
                continue;
            long point = job.is_listed ? points.list[at] : at;
            int label = (int)least(nearest.label, job.k - 1);
            changes |= AT(int, labels)[point] != label;
            AT(int, labels)[point] = label;
            if (job.keeps_distances)
                AT(real, distances)[point] = nearest.distance;
        }
    }
    if (changes)
        RAISE_FLAG(AT(int, changes));
}
