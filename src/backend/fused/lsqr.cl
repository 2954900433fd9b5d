/* A step of Paige and Saunders' LSQR is a product into u, lsqr_turn, a transposed product into v,
 * lsqr_rotate and lsqr_update. u and v are never normalized: the products' factors do that. */

KERNEL(lsqr_turn, lsqr_job) {
    SHARED tally terms[ITEMS];
    GLOBAL real *state = AT(real, state);
    real beta = sqrt(total_of(terms, AT(real, product_sums), job.product_parts));
    if (ITEM != 0)
        return;
    state[STATE_ECHO] = state[STATE_STOP];
    if (state[STATE_STOP] != STILL_GOING)
        return;
    state[LSQR_U_NORM] = beta;
    state[LSQR_A_NORM] =
        hypot(hypot(state[LSQR_A_NORM], state[LSQR_DAMPING]), hypot(state[LSQR_V_NORM], beta));
    aim_product(state, beta, state[LSQR_V_NORM]);
}

/* From the rotations that would make the bidiagonal factor a lower one. */
FUNCTION real estimate_x_norm(GLOBAL real *state, real rho, real theta, real phi) {
    real gamma_bar = -state[LSQR_X_COSINE] * rho;
    real side = phi - state[LSQR_X_SINE] * rho * state[LSQR_X_LAST];
    real norm = sqrt(state[LSQR_X_SQUARES] + (side / gamma_bar) * (side / gamma_bar));
    real diagonal = hypot(gamma_bar, theta);
    state[LSQR_X_COSINE] = gamma_bar / diagonal;
    state[LSQR_X_SINE] = theta / diagonal;
    state[LSQR_X_LAST] = side / diagonal;
    state[LSQR_X_SQUARES] += state[LSQR_X_LAST] * state[LSQR_X_LAST];
    return norm;
}

FUNCTION real lsqr_verdict(const GLOBAL real *state, real x_norm, real normal_residual) {
    real a_norm = state[LSQR_A_NORM];
    real residual = sqrt(state[LSQR_PHI_BAR] * state[LSQR_PHI_BAR] + state[LSQR_DAMPED_SQUARES]);
    real allowed = state[LSQR_A_TOLERANCE] * a_norm;
    if (!isfinite(a_norm + residual + normal_residual))
        return STOPPED_NOT_FINITE;
    if (residual <= state[LSQR_B_TOLERANCE] * state[LSQR_B_NORM] + allowed * x_norm)
        return STOPPED_SOLVED;
    if (normal_residual <= allowed * residual)
        return STOPPED_LEAST_SQUARES;
    return a_norm * sqrt(state[LSQR_INVERSE_SQUARES]) >= state[LSQR_CONDITION_LIMIT]
               ? STOPPED_ILL_CONDITIONED
               : STILL_GOING;
}

KERNEL(lsqr_rotate, lsqr_job) {
    SHARED tally terms[ITEMS];
    GLOBAL real *state = AT(real, state);
    real alpha = sqrt(total_of(terms, AT(real, product_sums), job.product_parts));
    real w_squares = total_of(terms, AT(real, sums), job.parts);
    if (ITEM != 0 || state[STATE_STOP] != STILL_GOING)
        return;
    real beta = state[LSQR_U_NORM];

    /* One rotation takes out the damping, and a second takes out beta. */
    real damped = hypot(state[LSQR_RHO_BAR], state[LSQR_DAMPING]);
    real psi = state[LSQR_DAMPING] / damped * state[LSQR_PHI_BAR];
    real phi_bar = state[LSQR_RHO_BAR] / damped * state[LSQR_PHI_BAR];
    real rho = hypot(damped, beta);
    real cosine = damped / rho;
    real sine = beta / rho;
    real phi = cosine * phi_bar;
    real theta = sine * alpha;

    state[LSQR_V_NORM] = alpha;
    state[LSQR_RHO_BAR] = -cosine * alpha;
    state[LSQR_PHI_BAR] = sine * phi_bar;
    state[LSQR_DAMPED_SQUARES] += psi * psi;
    state[LSQR_INVERSE_SQUARES] += w_squares / rho / rho;
    state[LSQR_X_STEP] = phi / rho;
    state[LSQR_W_FACTOR] = -theta / rho;
    state[STATE_LAST_STEP] = (real)job.step;
    state[STATE_STOP] =
        lsqr_verdict(state, estimate_x_norm(state, rho, theta, phi), fabs(theta * phi));
    aim_product(state, alpha, beta);
}

/* It still runs in the step that stops. */
KERNEL(lsqr_update, lsqr_job) {
    SHARED tally terms[ITEMS];
    const GLOBAL real *state = AT(real, state);
    if (state[STATE_ECHO] != STILL_GOING)
        return;
    GLOBAL real *restrict x = AT(real, x);
    GLOBAL real *restrict w = AT(real, w);
    const GLOBAL real *restrict v = AT(real, v);
    real step = state[LSQR_X_STEP];
    real kept = state[LSQR_W_FACTOR];
    real normalizer = reciprocal_or_zero(state[LSQR_V_NORM]);
    tally squares = 0;
    EACH_INDEX (i, job.n, THIS_GROUP, GROUPS) {
        real direction = w[i];
        real next = normalizer * v[i] + kept * direction;
        x[i] += step * direction;
        w[i] = next;
        squares += next * next;
    }
    publish_sum(terms, squares, AT(real, sums) + THIS_GROUP);
}
