/* Greedy k-means++. Each round draws candidates, with odds in proportion to the squared distance
 * from the centroids so far, and keeps the one that leaves the least sum of those. */

/* One group for each span. */
KERNEL(try_candidates, seeding_job) {
    SHARED real tile[TILE_SIZE];
    SHARED tally terms[ITEMS];
    GLOBAL real *distances = AT(real, distances);
    long winner = *AT(int, winner);
    struct columns points = {AT(real, points),
                             AT(int, winner),
                             job.ld,
                             THIS_GROUP * job.span,
                             least((THIS_GROUP + 1) * job.span, job.n),
                             0};
    struct columns candidates = {
        AT(real, candidates), points.list, job.dimension, 0, CANDIDATES, 0};
    real scale = power_of_two(job.exponent);
    real totals[CANDIDATES] = {0};
    for (; points.first < points.end; points.first += (long)ITEMS * POINTS_AT_ONCE) {
        real sums[POINTS_AT_ONCE][CENTROIDS_AT_ONCE];
        measure(tile, points, candidates, job.dimension, scale, 1, CANDIDATES, sums);
        UNROLLED
        for (int p = 0; p < POINTS_AT_ONCE; p++) {
            long point = points.first + (long)p * ITEMS + ITEM;
            if (point >= points.end)
                continue;
            real so_far = job.chosen == 0 ? INFINITY : distances[winner * job.n + point];
            UNROLLED
            for (int c = 0; c < CANDIDATES; c++) {
                real distance = sums[p][c] < so_far ? sums[p][c] : so_far;
                distances[c * job.n + point] = distance;
                totals[c] += distance;
            }
        }
    }
    UNROLLED
    for (int c = 0; c < CANDIDATES; c++)
        publish_sum(terms, totals[c], AT(real, sums) + c * GROUPS + THIS_GROUP);
}

/* Where the running sum of the weights passes the fraction of their total. That is never at a
 * weight of zero, unless all are. Every work-item gets it. */
FUNCTION long draw(LOCAL real *stretches, const GLOBAL real *weights, long count, real fraction) {
    long length = (count + GROUP_SIZE - 1) / GROUP_SIZE;
    BARRIER();
    EACH_MEMBER (member) {
        real sum = 0;
        for (long i = member * length; i < least((member + 1) * length, count); i++)
            sum += weights[i];
        stretches[member] = sum;
    }
    BARRIER();
    real left = 0;
    for (int member = 0; member < GROUP_SIZE; member++)
        left += stretches[member];
    left *= fraction;
    long stretch = 0;
    real within = 0;
    for (int member = 0; member < GROUP_SIZE && left >= 0; left -= stretches[member++]) {
        stretch = stretches[member] > 0 ? member : stretch;
        within = stretches[member] > 0 ? left : within;
    }
    long drawn = stretch * length;
    for (long i = drawn; i < least((stretch + 1) * length, count) && within >= 0;
         within -= weights[i++])
        drawn = weights[i] > 0 ? i : drawn;
    return drawn;
}

FUNCTION void copy_point(GLOBAL real *to, const GLOBAL real *from, long dimension) {
    for (long j = ITEM; j < dimension; j += ITEMS)
        to[j] = from[j];
}

/* Makes the best candidate the last of the `chosen` centroids. Each group then draws a new one. */
KERNEL(choose_candidates, seeding_job) {
    SHARED tally terms[ITEMS];
    SHARED real stretches[GROUP_SIZE];
    long point = (long)(random_bits(job.seed, 0, 0) % (unsigned long)job.n);
    if (job.chosen > 0) {
        long winner = 0;
        real least_total = INFINITY;
        for (int c = 0; c < CANDIDATES; c++) {
            real total = total_of(terms, AT(real, sums) + c * job.spans, job.spans);
            winner = total < least_total ? c : winner;
            least_total = fmin(total, least_total);
        }
        if (THIS_GROUP == 0) {
            copy_point(AT(real, centroids) + (job.chosen - 1) * job.dimension,
                       AT(real, candidates) + winner * job.dimension, job.dimension);
            if (ITEM == 0)
                *AT(int, winner) = (int)winner;
        }
        long first = job.span * draw(stretches, AT(real, sums) + winner * job.spans, job.spans,
                                     random_fraction(job.seed, job.chosen, 2 * THIS_GROUP));
        point = first + draw(stretches, AT(real, distances) + winner * job.n + first,
                             least(job.span, job.n - first),
                             random_fraction(job.seed, job.chosen, 2 * THIS_GROUP + 1));
    }
    copy_point(AT(real, next_candidates) + THIS_GROUP * job.dimension,
               AT(real, points) + point * job.ld, job.dimension);
}
