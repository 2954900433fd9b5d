/* A call of level 1 or 2, and the one list of those routines. */
#ifndef HOIST_BASE_VECTOR_H
#define HOIST_BASE_VECTOR_H

#include "base/element.h"

/* X(operation, argument list, result, cuBLAS's spelling in s, d, c and z) */
#define VECTOR_OPERATIONS(X)                              \
    X(COPY, COPY, NOTHING, Scopy, Dcopy, Ccopy, Zcopy)    \
    X(SWAP, SWAP, NOTHING, Sswap, Dswap, Cswap, Zswap)    \
    X(SCAL, SCAL, NOTHING, Sscal, Dscal, Cscal, Zscal)    \
    X(AXPY, AXPY, NOTHING, Saxpy, Daxpy, Caxpy, Zaxpy)    \
    X(ROT, ROT, NOTHING, Srot, Drot, Csrot, Zdrot)        \
    X(DOT, DOT, ELEMENT, Sdot, Ddot, Cdotu, Zdotu)        \
    X(DOTC, DOT, ELEMENT, Sdot, Ddot, Cdotc, Zdotc)       \
    X(NRM2, NORM, REAL, Snrm2, Dnrm2, Scnrm2, Dznrm2)     \
    X(ASUM, NORM, REAL, Sasum, Dasum, Scasum, Dzasum)     \
    X(IAMAX, NORM, INDEX, Isamax, Idamax, Icamax, Izamax) \
    X(GEMV, GEMV, NOTHING, Sgemv, Dgemv, Cgemv, Zgemv)    \
    X(HEMV, HEMV, NOTHING, Ssymv, Dsymv, Chemv, Zhemv)    \
    X(TRMV, TRMV, NOTHING, Strmv, Dtrmv, Ctrmv, Ztrmv)    \
    X(TRSV, TRMV, NOTHING, Strsv, Dtrsv, Ctrsv, Ztrsv)    \
    X(GER, GER, NOTHING, Sger, Dger, Cgeru, Zgeru)        \
    X(GERC, GER, NOTHING, Sger, Dger, Cgerc, Zgerc)       \
    X(HER, HER, NOTHING, Ssyr, Dsyr, Cher, Zher)          \
    X(HER2, HER2, NOTHING, Ssyr2, Dsyr2, Cher2, Zher2)

/* Fortran and cuBLAS take the same lists. Each applies F to its flags, I to its integers, P to what
 * it reads, R to real scalars, and W to what it writes. */
// clang-format off
#define COPY_VECTORS(F, I, P, R, W) I(n) P(x) I(incx) W(y) I(incy)
#define SWAP_VECTORS(F, I, P, R, W) I(n) W(x) I(incx) W(y) I(incy)
#define SCAL_VECTORS(F, I, P, R, W) I(n) P(alpha) W(x) I(incx)
#define AXPY_VECTORS(F, I, P, R, W) I(n) P(alpha) P(x) I(incx) W(y) I(incy)
#define ROT_VECTORS(F, I, P, R, W) I(n) W(x) I(incx) W(y) I(incy) R(alpha) R(beta)
#define DOT_VECTORS(F, I, P, R, W) I(n) P(x) I(incx) P(y) I(incy)
#define NORM_VECTORS(F, I, P, R, W) I(n) P(x) I(incx)
#define PRODUCT_TAIL(I, P, W) I(n) P(alpha) P(a) I(lda) P(x) I(incx) P(beta) W(y) I(incy)
#define GEMV_VECTORS(F, I, P, R, W) F(trans) I(m) PRODUCT_TAIL(I, P, W)
#define HEMV_VECTORS(F, I, P, R, W) F(uplo) PRODUCT_TAIL(I, P, W)
#define TRMV_VECTORS(F, I, P, R, W) F(uplo) F(trans) F(diag) I(n) P(a) I(lda) W(x) I(incx)
#define UPDATE_TAIL(I, P, W) I(n) P(alpha) P(x) I(incx) P(y) I(incy) W(a) I(lda)
#define GER_VECTORS(F, I, P, R, W) I(m) UPDATE_TAIL(I, P, W)
#define HER_VECTORS(F, I, P, R, W) F(uplo) I(n) R(alpha) P(x) I(incx) W(a) I(lda)
#define HER2_VECTORS(F, I, P, R, W) F(uplo) UPDATE_TAIL(I, P, W)
// clang-format on

#define VECTOR_ENUMERATOR(operation, ...) VECTOR_##operation,
enum vector_operation { VECTOR_OPERATIONS(VECTOR_ENUMERATOR) VECTOR_OPERATION_COUNT };

struct vector {
    char *data; /* the first element, whatever the stride's sign */
    int64_t stride;
};

/* A is m x n, and level 1's vectors have n elements. Neither size is zero. rot's cosine and sine
 * are alpha and beta. An operation on one vector of level 1 needs a positive stride. */
struct vector_call {
    enum vector_operation operation;
    enum element_type type;
    char trans, uplo, diag;
    int64_t m, n;
    struct scalar alpha, beta;
    struct matrix a;
    struct vector x, y;
};

struct vector_result {
    struct scalar number;
    int64_t index; /* from 0 */
};

/* As the vendors take them, under the names that the lists use. */
struct vector_arguments {
    char trans, uplo, diag;
    int64_t m, n, lda, incx, incy;
    void *alpha, *beta, *a, *x, *y;
    union native_scalar scalars[2];
};

void vector_arguments(const struct vector_call *call, struct vector_arguments *arguments);

/* BLAS names a vector by its lowest address. */
char *vector_lowest(struct vector vector, int64_t length, enum element_type type);

int64_t vector_x_length(const struct vector_call *call);
int64_t vector_y_length(const struct vector_call *call);

/* In cuBLAS's spelling, which is Fortran's but for the capital. */
const char *vector_routine_name(const struct vector_call *call);

#endif
