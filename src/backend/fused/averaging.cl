/* The clusters' means. No two work-items add to the same real, so each run gives the same bits. */

enum {
    SUBSET = SUBSET_BYTES / sizeof(real),
    LABELS_A_MEMBER = LABELS_AT_ONCE / GROUP_SIZE,
    SCAN_WIDTH = 16,
    READS_AT_ONCE = 4
};

/* An entry of a roster is a point's place among LABELS_AT_ONCE, and its cluster's in the subset. */
enum { CLUSTER_BITS = 5, CLUSTER_MASK = (1 << CLUSTER_BITS) - 1 };

struct roster {
    unsigned short entries[LABELS_AT_ONCE];
    int found[GROUP_SIZE], found_in_row[GROUP_SIZE / SCAN_WIDTH], counts[SUBSET];
};

FUNCTION int sum_of(const LOCAL int *numbers, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += numbers[i];
    return sum;
}

/* Lists, in order, the points whose cluster is in the subset, and returns how many there are. */
FUNCTION int enrol(LOCAL struct roster *roster, const GLOBAL int *restrict labels, int count,
                   int first_cluster) {
    BARRIER();
    EACH_MEMBER (member) {
        int found = 0;
        UNROLLED
        for (int i = 0; i < LABELS_A_MEMBER; i++) {
            int at = member * LABELS_A_MEMBER + i;
            found += (unsigned)(at < count ? labels[at] - first_cluster : -1) < SUBSET;
        }
        roster->found[member] = found;
    }
    BARRIER();
    for (int row = ITEM; row < GROUP_SIZE / SCAN_WIDTH; row += ITEMS) {
        int before = 0;
        UNROLLED
        for (int member = row * SCAN_WIDTH; member < (row + 1) * SCAN_WIDTH; member++) {
            int found = roster->found[member];
            roster->found[member] = before;
            before += found;
        }
        roster->found_in_row[row] = before;
    }
    BARRIER();
    EACH_MEMBER (member) {
        int next = sum_of(roster->found_in_row, member / SCAN_WIDTH) + roster->found[member];
        UNROLLED
        for (int i = 0; i < LABELS_A_MEMBER; i++) {
            int at = member * LABELS_A_MEMBER + i;
            unsigned cluster = (unsigned)(at < count ? labels[at] - first_cluster : -1);
            if (cluster < SUBSET) {
                roster->entries[next++] = (unsigned short)((unsigned)at << CLUSTER_BITS | cluster);
                COUNT_UP(&roster->counts[cluster]);
            }
        }
    }
    BARRIER();
    return sum_of(roster->found_in_row, GROUP_SIZE / SCAN_WIDTH);
}

/* One coordinate of every `step`th point of the roster. Returns the sum of the offsets' squares. */
FUNCTION real add_offsets(LOCAL real *sums, const LOCAL unsigned short *entries, int first,
                          int count, int step, const GLOBAL real *restrict points, long ld,
                          const GLOBAL real *restrict anchors, long dimension, real scale) {
    real squares = 0;
    for (int at = first; at < count; at += READS_AT_ONCE * step) {
        real offsets[READS_AT_ONCE];
        int clusters[READS_AT_ONCE];
        UNROLLED
        for (int i = 0; i < READS_AT_ONCE; i++) {
            int entry = entries[at + i * step < count ? at + i * step : at];
            clusters[i] = entry & CLUSTER_MASK;
            offsets[i] = points[(entry >> CLUSTER_BITS) * ld] - anchors[clusters[i] * dimension];
        }
        UNROLLED
        for (int i = 0; i < READS_AT_ONCE; i++) {
            real offset = at + i * step < count ? scale * offsets[i] : 0;
            sums[(long)clusters[i] * GROUP_SIZE] += offset;
            squares += offset * offset;
        }
    }
    return squares;
}

/* Adds to the counts, the offsets and the inertia. The members form copies of the slice, and the
 * copies take turns along the roster. */
KERNEL(sum_clusters, averaging_job) {
    SHARED real sums[SUBSET * GROUP_SIZE];
    SHARED struct roster roster;
    SHARED tally terms[ITEMS];
    int width = (int)((job.dimension + job.slices - 1) / job.slices);
    int copies = GROUP_SIZE / width;
    real scale = power_of_two(job.exponent);
    tally squares = 0;
    for (long task = THIS_GROUP; task < job.slices * job.subsets * job.ranges; task += GROUPS) {
        long top = task % job.slices * width;
        int depth = (int)least(width, job.dimension - top);
        int first_cluster = (int)(task / job.slices % job.subsets) * SUBSET;
        int clusters = (int)least(SUBSET, job.k - first_cluster);
        long range = task / job.slices / job.subsets;
        BARRIER();
        for (int i = ITEM; i < SUBSET * GROUP_SIZE; i += ITEMS)
            sums[i] = 0;
        for (int cluster = ITEM; cluster < SUBSET; cluster += ITEMS)
            roster.counts[cluster] = 0;
        for (long first = range * LABELS_AT_ONCE; first < job.n;
             first += job.ranges * LABELS_AT_ONCE) {
            int count = enrol(&roster, AT(int, labels) + first,
                              (int)least(LABELS_AT_ONCE, job.n - first), first_cluster);
            EACH_MEMBER (member) {
                long j = top + member % width;
                if (member % width < depth && member / width < copies)
                    squares += add_offsets(sums + member, roster.entries, member / width, count,
                                           copies, AT(real, points) + first * job.ld + j, job.ld,
                                           AT(real, anchors) + first_cluster * job.dimension + j,
                                           job.dimension, scale);
            }
        }
        BARRIER();
        for (int i = ITEM; i < clusters * depth; i += ITEMS) {
            real sum = 0;
            for (int copy = 0; copy < copies; copy++)
                sum += sums[i / depth * GROUP_SIZE + copy * width + i % depth];
            long cluster = first_cluster + i / depth;
            AT(real, offsets)[(range * job.k + cluster) * job.dimension + top + i % depth] += sum;
        }
        for (int cluster = ITEM; top == 0 && cluster < clusters; cluster += ITEMS)
            ADD_ATOMICALLY(AT(int, counts) + first_cluster + cluster, roster.counts[cluster]);
    }
    squares = group_sum(terms, squares);
    if (ITEM == 0)
        AT(real, inertia)[THIS_GROUP] += (real)squares;
}

/* A team takes each coordinate of each mean. An empty cluster stays at its anchor. `moves` gets the
 * sums of the squared moves from the previous centroids, and of the inertia that the means save. */
KERNEL(move_centroids, averaging_job) {
    SHARED tally terms[ITEMS];
    int team = (int)least(job.team, ITEMS);
    long size = job.k * job.dimension;
    real scale = power_of_two(job.exponent);
    tally moves = 0;
    tally savings = 0;
    EACH_INDEX (at, whole_groups(size * team), THIS_GROUP, GROUPS) {
        long i = least(at / team, size - 1);
        tally own = 0;
        for (long range = ITEM % team; range < job.ranges; range += team)
            own += AT(real, offsets)[range * size + i];
        real sum = team_sum(terms, (real)own, team);
        if (ITEM % team != 0 || at / team >= size)
            continue;
        int count = AT(int, counts)[i / job.dimension];
        real offset = count > 0 ? sum / (real)count : 0;
        real mean = AT(real, anchors)[i] + offset / scale;
        real move = scale * (mean - AT(real, previous)[i]);
        AT(real, means)[i] = mean;
        moves += move * move;
        savings += offset * sum;
        if (count == 0)
            RAISE_FLAG(AT(int, empties));
    }
    publish_sum(terms, moves, AT(real, moves) + THIS_GROUP);
    publish_sum(terms, savings, AT(real, moves) + GROUPS + THIS_GROUP);
}
