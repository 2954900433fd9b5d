/* The argument lists of Fortran BLAS and CBLAS, for the entry points and for calls back out.
 *
 * One declaration serves both integer widths. A Fortran integer is a pointer, and on a
 * little-endian machine a 64-bit value also reads as the same 32-bit one. A CBLAS integer fills a
 * 64-bit register or stack slot either way, with rubbish in the upper half under LP64. */
#ifndef HOIST_BASE_BLAS_ABI_H
#define HOIST_BASE_BLAS_ABI_H

#include "base/util.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void *) == 8,
               "Hoist needs a 64-bit little-endian machine");

enum blas_interface { INTERFACE_FORTRAN, INTERFACE_CBLAS, INTERFACE_COUNT };

enum {
    CBLAS_ROW_MAJOR = 101,
    CBLAS_COLUMN_MAJOR = 102,
    CBLAS_FIRST_TRANS = 111, /* N, T, C */
    CBLAS_FIRST_UPLO = 121,  /* U, L */
    CBLAS_FIRST_DIAG = 131,  /* N, U */
    CBLAS_FIRST_SIDE = 141,  /* L, R */
};

/* Each list applies F to its flags, I to its integers, A and B to alpha and beta, and M to its
 * matrices. Every item brings its own leading comma. */
// clang-format off
#define GEMM_LIST(F, I, A, B, M) \
    F(trans_a) F(trans_b) I(m) I(n) I(k) A(alpha) M(a) I(lda) M(b) I(ldb) B(beta) M(c) I(ldc)
#define SYMM_LIST(F, I, A, B, M) \
    F(side) F(uplo) I(m) I(n) A(alpha) M(a) I(lda) M(b) I(ldb) B(beta) M(c) I(ldc)
#define SYRK_LIST(F, I, A, B, M) \
    F(uplo) F(trans_a) I(n) I(k) A(alpha) M(a) I(lda) B(beta) M(c) I(ldc)
#define SYR2K_LIST(F, I, A, B, M) \
    F(uplo) F(trans_a) I(n) I(k) A(alpha) M(a) I(lda) M(b) I(ldb) B(beta) M(c) I(ldc)
#define TRMM_LIST(F, I, A, B, M) \
    F(side) F(uplo) F(trans_a) F(diag) I(m) I(n) A(alpha) M(a) I(lda) M(b) I(ldb)
#define TRSM_LIST TRMM_LIST
/* x and y go by the names b and c, and their increments as leading dimensions. */
#define GEMV_LIST(F, I, A, B, M) \
    F(trans_a) I(m) I(n) A(alpha) M(a) I(lda) M(b) I(ldb) B(beta) M(c) I(ldc)
#define HEMV_LIST(F, I, A, B, M) \
    F(uplo) I(n) A(alpha) M(a) I(lda) M(b) I(ldb) B(beta) M(c) I(ldc)

#define AS_NOTHING(name)
#define AS_NAME(name) , name
#define AS_POINTER(name) , void *name
#define AS_ENUM(name) , int name
#define AS_INT64(name) , int64_t name
#define AS_float(name) , float name
#define AS_double(name) , double name
#define AS_by_address(name) , by_address name
#define AS_LENGTH(name) , size_t name##_length
#define AS_LENGTH_NAME(name) , name##_length

/* For a call out, from a record named `given`. */
#define ADDRESS_OF(name) , &given->name
#define VALUE_OF(name) , given->name
#define LENGTH_ONE(name) , 1
// clang-format on

#define WITHOUT_FIRST(first, ...) __VA_ARGS__
#define WITHOUT_COMMA(...) WITHOUT_FIRST(__VA_ARGS__)
#define FLAGS_OF(list, F) list##_LIST(F, AS_NOTHING, AS_NOTHING, AS_NOTHING, AS_NOTHING)
#define ALL_OF(list, X) list##_LIST(X, X, X, X, X)

/* Fortran adds the length of each flag at the end. */
#define FORTRAN_PARAMETERS(list, alpha_type, beta_type) \
    WITHOUT_COMMA(ALL_OF(list, AS_POINTER) FLAGS_OF(list, AS_LENGTH))
#define FORTRAN_NAMES(list) WITHOUT_COMMA(ALL_OF(list, AS_NAME) FLAGS_OF(list, AS_LENGTH_NAME))

#define CBLAS_PARAMETERS(list, alpha_type, beta_type) \
    int order list##_LIST(AS_ENUM, AS_INT64, AS_##alpha_type, AS_##beta_type, AS_POINTER)
#define CBLAS_NAMES(list) order ALL_OF(list, AS_NAME)

#endif
