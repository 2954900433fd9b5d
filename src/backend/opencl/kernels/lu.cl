/* The steps of LU that are not level 3. */

/* Where a row was before it and another were exchanged. */
#define BEFORE_EXCHANGE(row, one, other) \
    ((row) == (one) ? (other) : (row) == (other) ? (one) : (row))

/* Exchanges `count` rows, from `first` on in steps of `step`, with those that their pivots name.
 * A group takes a few columns. For a run of exchanges, each work-item traces one of their rows back
 * to its source, so that all move at once. */
KERNEL swap_rows(long rows, long columns, long first, long count, long step,
                 global const long *pivots, long pivots_at, VIEW(a)) {
    enum { RUN = GROUP / 2 };
    local int others[RUN];
    int item = get_local_id(0);
    long left = get_group_id(0) * COLUMNS_AT_ONCE;
    for (; count > 0; count -= RUN, first += RUN * step) {
        int length = min(count, (long)RUN);
        bool moves = item % RUN < length;
        int row = first + item % RUN * step;
        if (moves && item < RUN) {
            long other = pivots[pivots_at + row] - 1;
            others[item] = other >= 0 && other < rows ? other : row;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (moves && item >= RUN)
            row = others[item - RUN];
        int source = row;
        for (int i = length - 1; i >= 0; i--)
            source = BEFORE_EXCHANGE(source, (int)first + i * (int)step, others[i]);
        element held[COLUMNS_AT_ONCE];
#pragma unroll
        for (int i = 0; i < COLUMNS_AT_ONCE; i++)
            held[i] = moves && left + i < columns ? AT(a, source, left + i) : ZERO;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#pragma unroll
        for (int i = 0; i < COLUMNS_AT_ONCE; i++)
            if (moves && left + i < columns)
                AT(a, row, left + i) = held[i];
    }
}

typedef struct {
    real size;
    int row;
} candidate;

enum { SCANNED = 8 };

candidate better(candidate a, candidate b) {
    return b.size > a.size || (b.size == a.size && b.row < a.row) ? b : a;
}

candidate best_of_four(local const candidate *first, int gap) {
    return better(better(first[0], first[gap]), better(first[2 * gap], first[3 * gap]));
}

/* Each work-item gives one, and all get the best. The rounds have places of their own. */
candidate best_in_group(local candidate *all, candidate own) {
    int item = get_local_id(0);
    all[item] = own;
#pragma unroll
    for (int count = GROUP / 4; count >= 4; count /= 4) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < count)
            all[4 * count + item] = best_of_four(all + item, count);
        all += 4 * count;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return best_of_four(all, 1);
}

/* The steps of one launch, so far: their pivots' rows, and the square that they have factored. */
typedef struct {
    int first, count;
    int chosen[STEPS_AT_ONCE];
    element square[STEPS_AT_ONCE][STEPS_AT_ONCE];
    real boosts[STEPS_AT_ONCE]; /* a tiny pivot has a reciprocal only after this factor */
    element reciprocals[STEPS_AT_ONCE];
} steps;

#define EACH_STEP(i) _Pragma("unroll") for (int i = 0; i < STEPS_AT_ONCE; i++)
#define INLINE __attribute__((always_inline))

/* Where a row was before the first `taken` steps. */
INLINE int source_of(const steps *done, int taken, int row) {
    EACH_STEP (i) {
        int step = STEPS_AT_ONCE - 1 - i;
        if (step < taken)
            row = BEFORE_EXCHANGE(row, done->first + step, done->chosen[step]);
    }
    return row;
}

/* The first `width` elements of a row after `taken` steps, with its part of L before the rest. */
INLINE void reduce_row(const steps *done, int taken, int width, VIEW(from), int source,
                       element row[STEPS_AT_ONCE]) {
    EACH_STEP (i)
        row[i] = i < width ? AT(from, source, done->first + i) : ZERO;
    EACH_STEP (step) {
        if (step < taken) {
            row[step] = times(done->boosts[step] * row[step], done->reciprocals[step]);
            EACH_STEP (i)
                if (i > step && i < width)
                    row[i] -= times(row[step], done->square[step][i]);
        }
    }
}

/* The part of U that the steps make in one of the later columns. */
INLINE void solve_column(const steps *done, VIEW(from), long column, element of_u[STEPS_AT_ONCE]) {
    EACH_STEP (step) {
        int source = source_of(done, done->count, done->first + step);
        of_u[step] = step < done->count ? AT(from, source, column) : ZERO;
    }
    EACH_STEP (step)
        EACH_STEP (i)
            if (i < step)
                of_u[step] -= times(done->square[step][i], of_u[i]);
}

/* Rows `first` on of `a`, in one column. Those before the steps' own are only exchanged. */
INLINE void finish_column(const steps *done, VIEW(from), long column, VIEW(a)) {
    element of_u[STEPS_AT_ONCE];
    if (column >= done->first + done->count)
        solve_column(done, PASS(from), column, of_u);
    EACH_STEP (step) {
        int row = done->first + step;
        if (step < done->count && column < done->first) {
            of_u[step] = AT(a, done->chosen[step], column);
            AT(a, done->chosen[step], column) = AT(a, row, column);
        }
        EACH_STEP (i)
            if (i < done->count && column == done->first + i)
                of_u[step] = done->square[step][i];
        if (step < done->count)
            AT(a, row, column) = of_u[step];
    }
}

/* A few steps of LU with partial pivoting, from the column `first` of a panel.
 *
 * Groups can wait for each other only between launches, which are slow. So each finds all of these
 * pivots by itself, and then updates its own share of the panel. What is still to be factored goes
 * from one copy to another, so that no group reads what another writes. The rest goes to `a`. */
KERNEL eliminate(long first, long rows, long columns, long row_groups, long top,
                 global long *pivots, long pivots_at, VIEW(a), VIEW(from), VIEW(to)) {
    local candidate all[2 * GROUP];
    local element of_u[COLUMNS_AT_ONCE][STEPS_AT_ONCE];
    int item = get_local_id(0);
    steps done = {first, min(columns - first, (long)STEPS_AT_ONCE)};
    EACH_STEP (step) {
        candidate best = {-1, rows - 1};
        int end = step < done.count ? rows : 0;
        for (int top_row = done.first + step + item; top_row < end; top_row += SCANNED * GROUP) {
            /* With no branch between them, these rows are fetched together. */
            real sizes[SCANNED];
#pragma unroll
            for (int i = 0; i < SCANNED; i++) {
                element values[STEPS_AT_ONCE];
                int source = source_of(&done, step, min(top_row + i * GROUP, end - 1));
                reduce_row(&done, step, step + 1, PASS(from), source, values);
                sizes[i] = magnitude(values[step]);
            }
#pragma unroll
            for (int i = 0; i < SCANNED; i++)
                if (sizes[i] > best.size)
                    best = (candidate){sizes[i], min(top_row + i * GROUP, end - 1)};
        }
        done.chosen[step] = best_in_group(all, best).row;
        reduce_row(&done, step, step < done.count ? done.count : 0, PASS(from),
                   source_of(&done, step, done.chosen[step]), done.square[step]);
        element pivot = done.square[step][step];
        done.boosts[step] = magnitude(pivot) < 0x1p-100f ? 0x1p60f : 1;
        done.reciprocals[step] = is_zero(pivot) ? ONE : divided(ONE, done.boosts[step] * pivot);
    }

    /* The last group has no share, and finishes the pivots' rows meanwhile. */
    bool finishes = get_group_id(0) + 1 == get_num_groups(0);
    for (long column = item; finishes && column < columns; column += GROUP)
        finish_column(&done, PASS(from), column, PASS(a));
    EACH_STEP (step)
        if (finishes && item == 0 && step < done.count)
            pivots[pivots_at + top + first + step] = top + done.chosen[step] + 1;

    int row_group = (int)get_group_id(0) % (int)row_groups;
    int column_group = (int)get_group_id(0) / (int)row_groups;
    long left = first + done.count + column_group * COLUMNS_AT_ONCE;
    if (item < COLUMNS_AT_ONCE && left + item < columns) {
        element solved[STEPS_AT_ONCE];
        solve_column(&done, PASS(from), left + item, solved);
        EACH_STEP (step)
            of_u[item][step] = solved[step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = first + done.count + row_group * GROUP + item; !finishes && row < rows;
         row += row_groups * GROUP) {
        int source = source_of(&done, done.count, row);
        element of_l[STEPS_AT_ONCE];
        element values[COLUMNS_AT_ONCE];
        reduce_row(&done, done.count, done.count, PASS(from), source, of_l);
#pragma unroll
        for (int i = 0; i < COLUMNS_AT_ONCE; i++)
            values[i] = left + i < columns ? AT(from, source, left + i) : ZERO;
#pragma unroll
        for (int i = 0; i < COLUMNS_AT_ONCE; i++) {
            if (left + i < columns) {
                EACH_STEP (step)
                    values[i] -= times(of_l[step], of_u[i][step]);
                AT(to, row, left + i) = values[i];
            }
        }
        EACH_STEP (step)
            if (column_group == 0 && step < done.count)
                AT(a, row, first + step) = of_l[step];
    }
}
