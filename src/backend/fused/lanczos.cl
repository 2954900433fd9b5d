/* A Lanczos step, for each of a block of columns, is a product from v into w, lanczos_project and
 * lanczos_normalize. Then v and w change places. The products' factors do the normalizing. */

/* Fills v with signs, or with numbers between -1 and 1. */
KERNEL(draw_probes, lanczos_job) {
    long column = THIS_GROUP / job.parts;
    GLOBAL real *v = AT(real, v) + column * job.ld;
    EACH_INDEX (i, job.n, THIS_GROUP % job.parts, job.parts) {
        real number = 2 * random_fraction(job.seed, job.first_probe + column, i) - 1;
        v[i] = job.has_signs ? copysign((real)1, number) : number;
    }
}

/* Takes from w its part along v. */
KERNEL(lanczos_project, lanczos_job) {
    SHARED tally terms[ITEMS];
    long column = THIS_GROUP / job.parts;
    long part = THIS_GROUP % job.parts;
    real normalizer = reciprocal_or_zero(AT(real, state)[column * STATE_SIZE + LANCZOS_NORM]);
    real alpha = normalizer * total_of(terms, AT(real, product_sums) + column * job.product_parts,
                                       job.product_parts);
    if (part == 0 && ITEM == 0)
        AT(real, coefficients)[2 * job.step * job.columns + column] = alpha;
    const GLOBAL real *restrict v = AT(real, v) + column * job.ld;
    GLOBAL real *restrict w = AT(real, w) + column * job.ld;
    real along = alpha * normalizer;
    tally squares = 0;
    EACH_INDEX (i, job.n, part, job.parts) {
        real rest = w[i] - along * v[i];
        w[i] = rest;
        squares += rest * rest;
    }
    publish_sum(terms, squares, AT(real, sums) + THIS_GROUP);
}

/* One group for each column. */
KERNEL(lanczos_normalize, lanczos_job) {
    SHARED tally terms[ITEMS];
    GLOBAL real *state = AT(real, state) + THIS_GROUP * STATE_SIZE;
    real beta = sqrt(total_of(terms, AT(real, sums) + THIS_GROUP * job.parts, job.parts));
    if (ITEM != 0)
        return;
    AT(real, coefficients)[(2 * job.step + 1) * job.columns + THIS_GROUP] = beta;
    aim_product(state, beta, state[LANCZOS_NORM]);
    state[LANCZOS_NORM] = beta;
}
