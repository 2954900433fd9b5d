/* Calls LAPACK through LAPACKE, and exits with the line of the first check that fails. */
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))

enum { N = 3 };

static int is_close(double computed, double expected) {
    return fabs(computed - expected) < 1e-12;
}

static void solve(int order, double expected) {
    double a[] = {1, 2, 3, 4};
    double b[] = {5, 6};
    lapack_int pivots[2];
    CHECK(LAPACKE_dgesv(order, 2, 1, a, 2, pivots, b, order == LAPACK_ROW_MAJOR ? 1 : 2) == 0);
    CHECK(is_close(b[0], expected) && pivots[0] == 2 && pivots[1] == 2);
}

/* R leaves il and iu unset when it asks for all. */
static void eigenvalues_as_r_asks(void) {
    double a[N * N] = {2, 1, 0, 1, 2, 0, 0, 0, 7};
    double values[N];
    double vectors[N * N];
    lapack_int found = 0;
    lapack_int supports[2 * N];
    CHECK(LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'v', 'a', 'l', N, a, N, 0, 0, -77, 1 << 30, 0, &found,
                         values, vectors, N, supports) == 0);
    CHECK(found == N && is_close(values[0], 1) && is_close(values[1], 3) && is_close(values[2], 7));
    CHECK(supports[0] == 1 && supports[1] >= 2);
}

static void eigenvalues_as_octave_asks(void) {
    double a[N * N] = {0, -1.0 / 1024, 0, 1024, 0, 0, 1, 1, 5};
    double real[N];
    double imaginary[N];
    double vectors[N * N];
    double scales[N];
    double norm = 0;
    lapack_int low = 0;
    lapack_int high = 0;
    CHECK(LAPACKE_dgeevx(LAPACK_COL_MAJOR, 'B', 'N', 'V', 'N', N, a, N, real, imaginary, NULL, 1,
                         vectors, N, &low, &high, scales, &norm, NULL, NULL) == 0);
    CHECK(is_close(imaginary[0], 1) && is_close(imaginary[1], -1) && is_close(real[2], 5));
    CHECK(low == 1 && high == 2 && scales[0] > 100 * scales[1] && norm > 5 && norm < 100);
    CHECK(a[2] == 0 && a[5] == 0 && a[8] == real[2] && is_close(a[1] * a[3], -1));
}

int main(void) {
    solve(LAPACK_ROW_MAJOR, -4);
    solve(LAPACK_COL_MAJOR, -1);
    eigenvalues_as_r_asks();
    eigenvalues_as_octave_asks();
    return 0;
}
