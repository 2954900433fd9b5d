/* What CLBlast's gemm leaves of BLAS. */

#define EACH_ELEMENT(i, count) for (long i = get_global_id(0); i < (count); i += get_global_size(0))

/* c = alpha a + beta c, within c's triangle. */
KERNEL combine(long rows, long columns, element alpha, VIEW(a), element beta, VIEW(c)) {
    EACH_ELEMENT (at, rows * columns) {
        long row = at % rows;
        long column = at / rows;
        if (IS_STORED(c, row, column))
            accumulate(scaled(alpha, load(PASS(a), row, column)), beta, PASS(c), row, column);
    }
}

KERNEL rotate_pairs(long length, long only_swaps, real cosine, real sine, VIEW(x), VIEW(y)) {
    EACH_ELEMENT (i, length) {
        element old_x = AT(x, i, 0);
        element old_y = AT(y, i, 0);
        AT(x, i, 0) = only_swaps ? old_y : cosine * old_x + sine * old_y;
        AT(y, i, 0) = only_swaps ? old_x : cosine * old_y - sine * old_x;
    }
}

/* Each group leaves a sum, or its largest magnitude and the first position that has it. */
KERNEL reduce(long length, long kind, real scale, VIEW(x), VIEW(y), global element *results,
              long positions_at) {
    local element terms[GROUP];
    local long positions[GROUP];
    int item = get_local_id(0);
    element sum = ZERO;
    real largest = -1;
    long position = 0;
    EACH_ELEMENT (i, length) {
        element value = HAS(x, VIEW_CONJUGATED) ? conjugate(AT(x, i, 0)) : AT(x, i, 0);
        if (kind == REDUCE_PRODUCTS) {
            sum += times(value, AT(y, i, 0));
        } else if (kind == REDUCE_SQUARES) {
            sum += real_part(times(scale * value, conjugate(scale * value)));
        } else if (kind == REDUCE_MAGNITUDES) {
            sum += from_real(magnitude(value));
        } else if (magnitude(value) > largest) {
            largest = magnitude(value);
            position = i;
        }
    }
    terms[item] = kind == REDUCE_LARGEST ? from_real(largest < 0 ? 0 : largest) : sum;
    positions[item] = largest < 0 ? length - 1 : position;
    for (int half_count = GROUP / 2; half_count > 0; half_count /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int other = item + half_count;
        if (item < half_count && kind != REDUCE_LARGEST) {
            terms[item] += terms[other];
        } else if (item < half_count && (magnitude(terms[other]) == magnitude(terms[item])
                                             ? positions[other] < positions[item]
                                             : magnitude(terms[other]) > magnitude(terms[item]))) {
            terms[item] = terms[other];
            positions[item] = positions[other];
        }
    }
    if (item == 0) {
        results[get_group_id(0)] = terms[0];
        ((global long *)results)[positions_at + get_group_id(0)] = positions[0];
    }
}

/* y = alpha a x + beta y. A group takes `height` rows, and shares each among its work-items. */
KERNEL multiply_vector(long rows, long columns, long height, element alpha, VIEW(a), VIEW(x),
                       element beta, VIEW(y)) {
    local element terms[GROUP];
    int shares = GROUP / height;
    int share = get_local_id(0) / height;
    long row = get_group_id(0) * height + get_local_id(0) % height;
    bool is_triangle = HAS(a, VIEW_LOWER | VIEW_UPPER) && !HAS(a, VIEW_MIRRORED);
    long first = is_triangle && HAS(a, VIEW_UPPER) ? row : 0;
    long end = row >= rows ? 0 : is_triangle && HAS(a, VIEW_LOWER) ? row + 1 : columns;
    element sum = ZERO;
    if (a_view.s3 == 0 && x_view.s3 == 0) {
#pragma unroll 8
        for (long column = share; column < end; column += shares)
            sum += times(AT(a, row, column), AT(x, column, 0));
    } else {
        for (long column = first + share; column < end; column += shares)
            sum += times(load(PASS(a), row, column), load(PASS(x), column, 0));
    }
    sum = group_sum(terms, sum, share, shares, height);
    if (share == 0 && row < rows)
        accumulate(scaled(alpha, sum), beta, PASS(y), row, 0);
}

/* a += alpha x transpose(y), and its adjoint too if asked, within a's triangle. */
KERNEL update(long rows, long columns, long adds_adjoint, element alpha, VIEW(x), VIEW(y),
              VIEW(a)) {
    EACH_ELEMENT (at, rows * columns) {
        long row = at % rows;
        long column = at / rows;
        if (!IS_STORED(a, row, column))
            continue;
        element term = times(load(PASS(x), row, 0), scaled(alpha, load(PASS(y), column, 0)));
        if (adds_adjoint)
            term +=
                conjugate(times(load(PASS(x), column, 0), scaled(alpha, load(PASS(y), row, 0))));
        accumulate(term, ONE, PASS(a), row, column);
    }
}

/* b = alpha a^-1 b for a small lower triangle, with a work-item for each element of b. */
KERNEL substitute(long order, long columns, element alpha, VIEW(a), VIEW(b)) {
    enum { WIDTH = GROUP / SUBSTITUTED_ORDER, AHEAD = 8 };
    local element solved[GROUP];
    int row = get_local_id(0) % SUBSTITUTED_ORDER;
    int top = get_local_id(0) - row;
    long column = get_group_id(0) * WIDTH + get_local_id(0) / SUBSTITUTED_ORDER;
    bool is_inside = row < order && column < columns;
    element value = is_inside ? scaled(alpha, AT(b, row, column)) : ZERO;
    element diagonal = is_inside ? load(PASS(a), row, row) : ONE;
    for (int first = 0; first < order; first += AHEAD) {
        /* Fetched together, so that each step need not wait for memory. */
        element factors[AHEAD];
#pragma unroll
        for (int i = 0; i < AHEAD; i++)
            factors[i] = is_inside && row > first + i ? AT(a, row, first + i) : ZERO;
#pragma unroll
        for (int i = 0; i < AHEAD; i++) {
            int step = first + i;
            if (row == step) {
                value = HAS(a, VIEW_UNIT) ? value : divided(value, diagonal);
                solved[top + step] = value;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            element factor = HAS(a, VIEW_CONJUGATED) ? conjugate(factors[i]) : factors[i];
            if (row > step)
                value -= times(factor, solved[top + step]);
        }
    }
    if (is_inside)
        AT(b, row, column) = value;
}
