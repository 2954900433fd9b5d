/* The one list of routines. Every table of symbols, entry points and counters is made from it. */
#ifndef HOIST_BASE_ROUTINES_H
#define HOIST_BASE_ROUTINES_H

/* How CBLAS passes a complex scalar. */
typedef const void *by_address;

/* X(name, cuBLAS's spelling, operation, type, argument list, alpha and beta in CBLAS, ...) */
#define LEVEL3_ROUTINES(X, ...)                                                     \
    X(sgemm, Sgemm, OP_GEMM, TYPE_S, GEMM, float, float, __VA_ARGS__)               \
    X(dgemm, Dgemm, OP_GEMM, TYPE_D, GEMM, double, double, __VA_ARGS__)             \
    X(cgemm, Cgemm, OP_GEMM, TYPE_C, GEMM, by_address, by_address, __VA_ARGS__)     \
    X(zgemm, Zgemm, OP_GEMM, TYPE_Z, GEMM, by_address, by_address, __VA_ARGS__)     \
    X(ssymm, Ssymm, OP_SYMM, TYPE_S, SYMM, float, float, __VA_ARGS__)               \
    X(dsymm, Dsymm, OP_SYMM, TYPE_D, SYMM, double, double, __VA_ARGS__)             \
    X(csymm, Csymm, OP_SYMM, TYPE_C, SYMM, by_address, by_address, __VA_ARGS__)     \
    X(zsymm, Zsymm, OP_SYMM, TYPE_Z, SYMM, by_address, by_address, __VA_ARGS__)     \
    X(chemm, Chemm, OP_HEMM, TYPE_C, SYMM, by_address, by_address, __VA_ARGS__)     \
    X(zhemm, Zhemm, OP_HEMM, TYPE_Z, SYMM, by_address, by_address, __VA_ARGS__)     \
    X(ssyrk, Ssyrk, OP_SYRK, TYPE_S, SYRK, float, float, __VA_ARGS__)               \
    X(dsyrk, Dsyrk, OP_SYRK, TYPE_D, SYRK, double, double, __VA_ARGS__)             \
    X(csyrk, Csyrk, OP_SYRK, TYPE_C, SYRK, by_address, by_address, __VA_ARGS__)     \
    X(zsyrk, Zsyrk, OP_SYRK, TYPE_Z, SYRK, by_address, by_address, __VA_ARGS__)     \
    X(cherk, Cherk, OP_HERK, TYPE_C, SYRK, float, float, __VA_ARGS__)               \
    X(zherk, Zherk, OP_HERK, TYPE_Z, SYRK, double, double, __VA_ARGS__)             \
    X(ssyr2k, Ssyr2k, OP_SYR2K, TYPE_S, SYR2K, float, float, __VA_ARGS__)           \
    X(dsyr2k, Dsyr2k, OP_SYR2K, TYPE_D, SYR2K, double, double, __VA_ARGS__)         \
    X(csyr2k, Csyr2k, OP_SYR2K, TYPE_C, SYR2K, by_address, by_address, __VA_ARGS__) \
    X(zsyr2k, Zsyr2k, OP_SYR2K, TYPE_Z, SYR2K, by_address, by_address, __VA_ARGS__) \
    X(cher2k, Cher2k, OP_HER2K, TYPE_C, SYR2K, by_address, float, __VA_ARGS__)      \
    X(zher2k, Zher2k, OP_HER2K, TYPE_Z, SYR2K, by_address, double, __VA_ARGS__)     \
    X(strmm, Strmm, OP_TRMM, TYPE_S, TRMM, float, float, __VA_ARGS__)               \
    X(dtrmm, Dtrmm, OP_TRMM, TYPE_D, TRMM, double, double, __VA_ARGS__)             \
    X(ctrmm, Ctrmm, OP_TRMM, TYPE_C, TRMM, by_address, by_address, __VA_ARGS__)     \
    X(ztrmm, Ztrmm, OP_TRMM, TYPE_Z, TRMM, by_address, by_address, __VA_ARGS__)     \
    X(strsm, Strsm, OP_TRSM, TYPE_S, TRSM, float, float, __VA_ARGS__)               \
    X(dtrsm, Dtrsm, OP_TRSM, TYPE_D, TRSM, double, double, __VA_ARGS__)             \
    X(ctrsm, Ctrsm, OP_TRSM, TYPE_C, TRSM, by_address, by_address, __VA_ARGS__)     \
    X(ztrsm, Ztrsm, OP_TRSM, TYPE_Z, TRSM, by_address, by_address, __VA_ARGS__)

/* The same for the products of level 2. */
#define LEVEL2_ROUTINES(X, ...)                                                     \
    X(sgemv, Sgemv, VECTOR_GEMV, TYPE_S, GEMV, float, float, __VA_ARGS__)           \
    X(dgemv, Dgemv, VECTOR_GEMV, TYPE_D, GEMV, double, double, __VA_ARGS__)         \
    X(cgemv, Cgemv, VECTOR_GEMV, TYPE_C, GEMV, by_address, by_address, __VA_ARGS__) \
    X(zgemv, Zgemv, VECTOR_GEMV, TYPE_Z, GEMV, by_address, by_address, __VA_ARGS__) \
    X(ssymv, Ssymv, VECTOR_HEMV, TYPE_S, HEMV, float, float, __VA_ARGS__)           \
    X(dsymv, Dsymv, VECTOR_HEMV, TYPE_D, HEMV, double, double, __VA_ARGS__)         \
    X(chemv, Chemv, VECTOR_HEMV, TYPE_C, HEMV, by_address, by_address, __VA_ARGS__) \
    X(zhemv, Zhemv, VECTOR_HEMV, TYPE_Z, HEMV, by_address, by_address, __VA_ARGS__)

/* X(real name, complex name, family, the argument that counts A's rows, ...) */
#define LAPACK_FAMILIES(X, ...)            \
    X(getrf, getrf, GETRF, m, __VA_ARGS__) \
    X(getrs, getrs, GETRS, n, __VA_ARGS__) \
    X(gesv, gesv, GESV, n, __VA_ARGS__)    \
    X(getri, getri, GETRI, n, __VA_ARGS__) \
    X(potrf, potrf, POTRF, n, __VA_ARGS__) \
    X(potrs, potrs, POTRS, n, __VA_ARGS__) \
    X(posv, posv, POSV, n, __VA_ARGS__)    \
    X(potri, potri, POTRI, n, __VA_ARGS__) \
    X(trtrs, trtrs, TRTRS, n, __VA_ARGS__) \
    X(trtri, trtri, TRTRI, n, __VA_ARGS__) \
    X(geqrf, geqrf, GEQRF, m, __VA_ARGS__) \
    X(orgqr, ungqr, ORGQR, m, __VA_ARGS__) \
    X(ormqr, unmqr, ORMQR, m, __VA_ARGS__) \
    X(gels, gels, GELS, m, __VA_ARGS__)    \
    X(gelsd, gelsd, GELSD, m, __VA_ARGS__) \
    X(syev, heev, SYEV, n, __VA_ARGS__)    \
    X(syevd, heevd, SYEVD, n, __VA_ARGS__) \
    X(syevr, heevr, SYEVR, n, __VA_ARGS__) \
    X(sygvd, hegvd, SYGVD, n, __VA_ARGS__) \
    X(gesdd, gesdd, GESDD, m, __VA_ARGS__) \
    X(gesvd, gesvd, GESVD, m, __VA_ARGS__) \
    X(geev, geev, GEEV, n, __VA_ARGS__)    \
    X(geevx, geevx, GEEVX, n, __VA_ARGS__)

/* Called in the program's library, but not intercepted. */
#define HELPER_FAMILIES(X, ...) X(gebal, gebal, GEBAL, n, __VA_ARGS__)

/* X(name, family, type, REAL or COMPLEX, the argument that counts A's rows, ...) */
#define IN_EACH_TYPE(real, complex, family, rows, X, ...)     \
    X(s##real, family, TYPE_S, REAL, rows, __VA_ARGS__)       \
    X(d##real, family, TYPE_D, REAL, rows, __VA_ARGS__)       \
    X(c##complex, family, TYPE_C, COMPLEX, rows, __VA_ARGS__) \
    X(z##complex, family, TYPE_Z, COMPLEX, rows, __VA_ARGS__)
#define LAPACK_ROUTINES(X, ...) LAPACK_FAMILIES(IN_EACH_TYPE, X, __VA_ARGS__)
#define LAPACK_HELPERS(X, ...) HELPER_FAMILIES(IN_EACH_TYPE, X, __VA_ARGS__)

#define COPY_ROUTINES(X, ...) IN_EACH_TYPE(copy, copy, COPY, n, X, __VA_ARGS__)

#define ALL_ROUTINES(X)  \
    LEVEL3_ROUTINES(X, ) \
    LEVEL2_ROUTINES(X, ) COPY_ROUTINES(X, ) LAPACK_ROUTINES(X, ) LAPACK_HELPERS(X, )

#define FAMILY_ENUMERATOR(real, complex, family, ...) FAMILY_##family,
enum family {
    LAPACK_FAMILIES(FAMILY_ENUMERATOR, ) HELPER_FAMILIES(FAMILY_ENUMERATOR, ) FAMILY_COUNT
};

#define ROUTINE_ENUMERATOR(name, ...) ROUTINE_##name,
enum routine { ALL_ROUTINES(ROUTINE_ENUMERATOR) ROUTINE_COUNT };

/* Where each kind starts in that order. */
#define LEVEL3_COUNT ROUTINE_sgemv
#define FIRST_COPY_ROUTINE ROUTINE_scopy
#define FIRST_LAPACK_ROUTINE ROUTINE_sgetrf
#define FIRST_HELPER ROUTINE_sgebal

static inline const char *routine_name(enum routine routine) {
#define ROUTINE_NAME(name, ...) #name,
    static const char *const names[] = {ALL_ROUTINES(ROUTINE_NAME)};
    return names[routine];
}

#endif
