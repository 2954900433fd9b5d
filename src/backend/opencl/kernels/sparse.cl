/* c = alpha a b + beta c, for a in compressed rows. */

long index_at(global const int *indices, long is_wide, long at) {
    return is_wide ? ((global const long *)indices)[at] : indices[at];
}

/* `shares` neighbouring work-items take each element of c. The arrays follow the values in their
 * buffer, and where they start is counted in indices. */
KERNEL multiply_sparse(long rows, long columns, long shares, long is_wide, long starts_at,
                       long indices_at, element alpha, VIEW(values), VIEW(b), element beta,
                       VIEW(c)) {
    local element terms[GROUP];
    global const int *indices = (global const int *)values;
    int share = get_local_id(0) % shares;
    long row = get_global_id(0) / shares % rows;
    long column = get_global_id(0) / shares / rows;
    long end = column < columns ? index_at(indices, is_wide, starts_at + row + 1) : 0;
    element sum = ZERO;
    for (long at = index_at(indices, is_wide, starts_at + row) + share; at < end; at += shares)
        sum += times(AT(values, at, 0), AT(b, index_at(indices, is_wide, indices_at + at), column));
    sum = group_sum(terms, sum, share, shares, 1);
    if (share == 0 && column < columns)
        accumulate(scaled(alpha, sum), beta, PASS(c), row, column);
}
