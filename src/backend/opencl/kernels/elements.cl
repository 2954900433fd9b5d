/* Arithmetic and views, for the precision that IS_DOUBLE and IS_COMPLEX choose. */
#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 pair;
#else
typedef float real;
typedef float2 pair;
#endif

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

#if IS_COMPLEX
typedef pair element;
#define ONE ((pair)(1, 0))

element conjugate(element a) {
    return (pair)(a.x, -a.y);
}

element real_part(element a) {
    return (pair)(a.x, 0);
}

element from_real(real a) {
    return (pair)(a, 0);
}

real magnitude(element a) {
    return fabs(a.x) + fabs(a.y);
}

element times(element a, element b) {
    return (pair)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* The divisor is scaled first, so that its square cannot overflow. */
element divided(element a, element b) {
    real scale = fmax(fabs(b.x), fabs(b.y));
    element unit = b / scale;
    return times(a, conjugate(unit) / (unit.x * unit.x + unit.y * unit.y)) / scale;
}

bool is_zero(element a) {
    return a.x == 0 && a.y == 0;
}

/* A factor of 1 keeps every bit, and a real one keeps an infinity out of the other part. */
element scaled(element factor, element a) {
    if (factor.y != 0)
        return times(factor, a);
    return factor.x == 1 ? a : factor.x * a;
}
#else
typedef real element;
#define ONE ((real)1)
#define conjugate(a) (a)
#define real_part(a) (a)
#define from_real(a) (a)
#define magnitude(a) fabs(a)
#define times(a, b) ((a) * (b))
#define divided(a, b) ((a) / (b))
#define is_zero(a) ((a) == 0)
#define scaled(factor, a) ((factor) == 1 ? (a) : (factor) * (a))
#endif

#define ZERO ((element)(0))

/* A view is a buffer with an offset, the steps to the next row and column, and flags. */
#define VIEW(name) global element *name, long4 name##_view
#define PASS(name) name, name##_view
#define AT(name, row, column) \
    name[name##_view.s0 + (row) * name##_view.s1 + (column) * name##_view.s2]
#define HAS(name, flag) ((name##_view.s3 & (flag)) != 0)
#define IS_STORED(name, row, column) \
    ((row) == (column) || !HAS(name, (row) < (column) ? VIEW_LOWER : VIEW_UPPER))

element load(VIEW(a), long row, long column) {
    element value;
    if (row == column && HAS(a, VIEW_UNIT))
        value = ONE;
    else if (row == column && HAS(a, VIEW_HERMITIAN))
        value = real_part(AT(a, row, column));
    else if (IS_STORED(a, row, column))
        value = AT(a, row, column);
    else if (HAS(a, VIEW_MIRRORED))
        value = HAS(a, VIEW_HERMITIAN) ? conjugate(AT(a, column, row)) : AT(a, column, row);
    else
        value = ZERO;
    return HAS(a, VIEW_CONJUGATED) ? conjugate(value) : value;
}

/* c = term + beta c, where a beta of zero hides even NaN. */
void accumulate(element term, element beta, VIEW(c), long row, long column) {
    element value = is_zero(beta) ? term : term + scaled(beta, load(PASS(c), row, column));
    AT(c, row, column) = row == column && HAS(c, VIEW_HERMITIAN) ? real_part(value) : value;
}

/* Adds up `count` values that are `step` apart, a power of two of them. Each work-item gives one,
 * at the given position among them, and the first gets the sum. */
element group_sum(local element *terms, element term, int position, int count, int step) {
    int item = get_local_id(0);
    terms[item] = term;
    for (int half_count = count / 2; half_count > 0; half_count /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (position < half_count)
            terms[item] += terms[item + half_count * step];
    }
    return terms[item];
}
