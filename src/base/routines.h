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

#define ROUTINE_ENUMERATOR(name, ...) ROUTINE_##name,
enum routine { LEVEL3_ROUTINES(ROUTINE_ENUMERATOR, ) ROUTINE_COUNT };

static inline const char *routine_name(enum routine routine) {
#define ROUTINE_NAME(name, ...) #name,
    static const char *const names[] = {LEVEL3_ROUTINES(ROUTINE_NAME, )};
    return names[routine];
}

#endif
