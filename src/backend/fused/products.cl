/* An operator's product, fused with the update and the sum that follow it in a Krylov method.
 * Neighbouring groups take the same rows of different columns, so they share the matrix in cache.
 */

enum { ENTRIES_AT_ONCE = 8 };

FUNCTION long index_at(const GLOBAL int *indices, long is_wide, long at) {
    return is_wide ? ((const GLOBAL long *)indices)[at] : indices[at];
}

/* The factors for a step of a three-term recurrence between two vectors with these norms. */
FUNCTION void aim_product(GLOBAL real *state, real input_norm, real output_norm) {
    state[STATE_ALPHA] = state[STATE_SCALE] * reciprocal_or_zero(input_norm);
    state[STATE_BETA] = -input_norm * reciprocal_or_zero(output_norm);
}

/* Returns the term for the sum. A beta of zero hides whatever y held. */
FUNCTION tally blend(real product, real alpha, real beta, const GLOBAL real *x, GLOBAL real *y,
                     long row, long dots_with_x) {
    real value = alpha * product + (beta == 0 ? 0 : beta * y[row]);
    y[row] = value;
    return value * (dots_with_x ? x[row] : value);
}

/* Several entries are asked for before the first is needed. */
FUNCTION real sum_entries(const GLOBAL real *restrict values, const GLOBAL int *restrict indices,
                          const GLOBAL real *restrict x, long is_wide, long first, int count,
                          int team) {
    real sum = 0;
    for (int at = 0; at < count; at += ENTRIES_AT_ONCE * team) {
        real entries[ENTRIES_AT_ONCE];
        long columns[ENTRIES_AT_ONCE];
        UNROLLED
        for (int i = 0; i < ENTRIES_AT_ONCE; i++) {
            /* Past the row's end, the first of these comes again with no weight. */
            int own = at + i * team;
            columns[i] = index_at(indices, is_wide, first + (own < count ? own : at));
            entries[i] = own < count ? values[first + own] : 0;
        }
        UNROLLED
        for (int i = 0; i < ENTRIES_AT_ONCE; i++)
            sum += entries[i] * x[columns[i]];
    }
    return sum;
}

/* A team of work-items takes each row. */
KERNEL(multiply_rows, product_job) {
    SHARED tally terms[ITEMS];
    long column = THIS_GROUP % (GROUPS / job.parts);
    long part = THIS_GROUP / (GROUPS / job.parts);
    const GLOBAL real *state = AT(real, state) + column * STATE_SIZE;
    if (state[STATE_STOP] != STILL_GOING)
        return;
    const GLOBAL real *restrict values = AT(real, values);
    const GLOBAL int *restrict starts = AT(int, starts);
    const GLOBAL int *restrict indices = AT(int, indices);
    const GLOBAL real *restrict x = AT(real, x) + column * job.x_ld;
    GLOBAL real *restrict y = AT(real, y) + column * job.y_ld;
    real alpha = state[STATE_ALPHA];
    real beta = state[STATE_BETA];
    int team = (int)least(job.team, ITEMS);
    int share = ITEM % team;
    int team_bits = 0;
    while (1 << team_bits < team)
        team_bits++;
    tally sum = 0;
    EACH_INDEX (at, whole_groups(job.n * team), part, job.parts) {
        long row = at >> team_bits;
        long first = index_at(starts, job.has_wide_indices, least(row, job.n)) + share;
        int count = (int)(index_at(starts, job.has_wide_indices, least(row + 1, job.n)) - first);
        real product = job.has_wide_indices
                           ? sum_entries(values, indices, x, 1, first, count, team)
                           : sum_entries(values, indices, x, 0, first, count, team);
        product = team_sum(terms, product, team);
        if (share == 0 && row < job.n)
            sum += blend(product, alpha, beta, x, y, row, job.dots_with_x);
    }
    publish_sum(terms, sum, AT(real, sums) + column * job.parts + part);
}

KERNEL(blend_product, product_job) {
    SHARED tally terms[ITEMS];
    long column = THIS_GROUP / job.parts;
    const GLOBAL real *state = AT(real, state) + column * STATE_SIZE;
    if (state[STATE_STOP] != STILL_GOING)
        return;
    const GLOBAL real *restrict products = AT(real, values) + column * job.y_ld;
    const GLOBAL real *restrict x = AT(real, x) + column * job.x_ld;
    GLOBAL real *restrict y = AT(real, y) + column * job.y_ld;
    real alpha = state[STATE_ALPHA];
    real beta = state[STATE_BETA];
    tally sum = 0;
    EACH_INDEX (row, job.n, THIS_GROUP % job.parts, job.parts)
        sum += blend(products[row], alpha, beta, x, y, row, job.dots_with_x);
    publish_sum(terms, sum, AT(real, sums) + THIS_GROUP);
}

/* Into y. A row's columns rise, so it is found by bisection. */
KERNEL(find_diagonal, product_job) {
    const GLOBAL int *indices = AT(int, indices);
    EACH_INDEX (row, job.n, THIS_GROUP, GROUPS) {
        long low = index_at(AT(int, starts), job.has_wide_indices, row);
        long end = index_at(AT(int, starts), job.has_wide_indices, row + 1);
        for (long high = end; low < high;) {
            long middle = (low + high) / 2;
            if (index_at(indices, job.has_wide_indices, middle) < row)
                low = middle + 1;
            else
                high = middle;
        }
        int is_stored = low < end && index_at(indices, job.has_wide_indices, low) == row;
        AT(real, y)[row] = is_stored ? AT(real, values)[low] : 0;
    }
}
