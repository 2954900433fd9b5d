/* A step of conjugate gradients is q = a p, cg_residual and cg_direction. Every group works out the
 * scalars for itself, and the first one stores them. */

/* In place. Its sums count the elements that are not positive, or are NaN if one is not finite. */
KERNEL(invert_diagonal, cg_job) {
    SHARED tally terms[ITEMS];
    GLOBAL real *diagonal = AT(real, inverse_diagonal);
    real scale = AT(real, state)[STATE_ALPHA];
    tally faults = 0;
    EACH_INDEX (i, job.n, THIS_GROUP, GROUPS) {
        faults += (real)(diagonal[i] <= 0) + 0 * diagonal[i];
        diagonal[i] = 1 / (scale * diagonal[i]);
    }
    publish_sum(terms, faults, AT(real, sums) + THIS_GROUP);
}

FUNCTION real verdict_on_curvature(real curvature) {
    if (!isfinite(curvature))
        return STOPPED_NOT_FINITE;
    return curvature > 0 ? STILL_GOING : STOPPED_NOT_DEFINITE;
}

/* r -= length q, with the sums of r r and r z. */
KERNEL(cg_residual, cg_job) {
    SHARED tally terms[ITEMS];
    GLOBAL real *state = AT(real, state);
    real stop = state[STATE_STOP];
    real rho = state[CG_RHO];
    real curvature = total_of(terms, AT(real, product_sums), job.is_first ? 0 : job.product_parts);
    if (stop == STILL_GOING && !job.is_first)
        stop = verdict_on_curvature(curvature);
    real length = job.is_first ? 0 : rho / curvature;
    if (THIS_GROUP == 0 && ITEM == 0) {
        state[STATE_ECHO] = stop;
        state[CG_OLD_RHO] = rho;
        state[CG_STEP_LENGTH] = length;
    }
    if (stop != STILL_GOING)
        return;
    GLOBAL real *restrict r = AT(real, r);
    const GLOBAL real *restrict q = AT(real, q);
    const GLOBAL real *restrict inverse_diagonal = AT(real, inverse_diagonal);
    tally squares = 0;
    tally products = 0;
    EACH_INDEX (i, job.n, THIS_GROUP, GROUPS) {
        real weight = job.is_preconditioned ? inverse_diagonal[i] : 1;
        real residual = r[i] - length * q[i];
        r[i] = residual;
        squares += residual * residual;
        products += residual * (weight * residual);
    }
    publish_sum(terms, squares, AT(real, sums) + THIS_GROUP);
    publish_sum(terms, products, AT(real, sums) + GROUPS + THIS_GROUP);
}

/* x += length p, and p = z + (rho / old rho) p. */
KERNEL(cg_direction, cg_job) {
    SHARED tally terms[ITEMS];
    GLOBAL real *state = AT(real, state);
    real stop = state[STATE_ECHO];
    real old_rho = state[CG_OLD_RHO];
    real length = state[CG_UNIT] * state[CG_STEP_LENGTH];
    real squares = total_of(terms, AT(real, sums), GROUPS);
    real rho = job.is_preconditioned ? total_of(terms, AT(real, sums) + GROUPS, GROUPS) : squares;
    if (THIS_GROUP == 0 && ITEM == 0) {
        state[STATE_STOP] = stop;
        if (stop == STILL_GOING) {
            state[CG_RHO] = rho;
            state[STATE_LAST_STEP] = (real)job.step;
            if (!job.is_first && sqrt(squares) <= state[CG_GOAL])
                state[STATE_STOP] = STOPPED_SOLVED;
        }
    }
    if (stop != STILL_GOING)
        return;
    GLOBAL real *restrict x = AT(real, x);
    GLOBAL real *restrict p = AT(real, p);
    const GLOBAL real *restrict r = AT(real, r);
    const GLOBAL real *restrict inverse_diagonal = AT(real, inverse_diagonal);
    real kept = job.is_first ? 0 : rho / old_rho;
    EACH_INDEX (i, job.n, THIS_GROUP, GROUPS) {
        real z = job.is_preconditioned ? inverse_diagonal[i] * r[i] : r[i];
        real direction = p[i];
        x[i] += length * direction;
        p[i] = z + kept * direction;
    }
}
