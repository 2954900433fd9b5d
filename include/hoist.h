/* Hoist: a GPU runtime for linear algebra. SPDX-License-Identifier: BSD-3-Clause
 *
 * One API over CUDA, OpenCL and the host. These rules hold for all of it.
 *
 * Layout. Matrices are column-major, and indices start at 0. An operation takes its sizes and its
 * precision from its operands, which must agree. op(a) is a, its transpose or its conjugate
 * transpose, as a hoist_trans says, and a' is the conjugate transpose.
 *
 * Completion. A context runs its work in the order of the calls. A function may return before its
 * work is done, unless it is marked "Waits": then that work and all before it is complete. Host
 * memory that a call is given is never used after the call returns. A device's failure may show
 * only at a later call.
 *
 * Threads. A context is for one thread at a time, and contexts are independent. A child that is
 * forked after a GPU was listed or opened cannot use that back end.
 *
 * Errors. No function exits or prints. One that returns HOIST_BAD_ARGUMENT has changed nothing.
 *
 * Unused elements. What lies outside a view, in the other triangle or on a unit diagonal is not
 * changed and has no effect. Nor has an operand whose factor (alpha or beta) is zero, even if it
 * holds NaN. Sizes may be zero, and an empty sum is 0. An output may not overlap another operand.
 */
#ifndef HOIST_H
#define HOIST_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HOIST_API __attribute__((visibility("default")))

/* The library's version, as "MAJOR.MINOR.PATCH". */
HOIST_API const char *hoist_version(void);

/* ---- Errors ---------------------------------------------------------------------------------- */

/* What every function that can fail returns. */
typedef enum hoist_status {
    HOIST_OK = 0,
    HOIST_BAD_ARGUMENT = 1,
    HOIST_NO_MEMORY = 2,
    HOIST_NO_LIBRARY = 3, /* or a symbol in one; the message names it */
    HOIST_NO_DEVICE = 4,
    HOIST_SYSTEM_ERROR = 5,
    HOIST_CUDA_ERROR = 6,
    HOIST_CUBLAS_ERROR = 7,
    HOIST_CUSOLVER_ERROR = 8,
    HOIST_TOO_LARGE = 9, /* for the 32-bit indices of the vendor's library */
    HOIST_CUSPARSE_ERROR = 10,
    HOIST_OPENCL_ERROR = 11,
    HOIST_CLBLAST_ERROR = 12,
    HOIST_NO_FP64 = 13, /* the device takes single precision only */
    HOIST_SINGULAR = 14,
    HOIST_NOT_DEFINITE = 15,
    HOIST_NOT_CONVERGED = 16,
    HOIST_NOT_FINITE = 17, /* a solver met NaN or Inf */
    HOIST_TOO_FEW_POINTS = 18,
    HOIST_NVRTC_ERROR = 19
} hoist_status;

/* The details of a failure. */
typedef struct hoist_error {
    hoist_status status;
    int vendor_code;      /* the vendor's own code, or errno, or LAPACK's info, or 0 */
    const char *function; /* where in Hoist the failure was found */
    const char *file;
    int line;
    char message[768]; /* one line: the function called, then the cause or the vendor's text */
} hoist_error;

/* A few words for a status. Never null. */
HOIST_API const char *hoist_strerror(hoist_status status);

/* The calling thread's latest failure; its status is HOIST_OK if there has been none. */
HOIST_API const hoist_error *hoist_last_error(void);

typedef void (*hoist_error_handler)(const hoist_error *error, void *data);

/* From now on, any function that fails in any thread calls `handler` in that thread, just before it
 * returns. The handler may exit or longjmp. Null, the default, turns it off. */
HOIST_API void hoist_set_error_handler(hoist_error_handler handler, void *data);

/* If the call fails, returns its status from the enclosing function. */
#define HOIST_TRY(call)                    \
    do {                                   \
        hoist_status hoist_tried = (call); \
        if (hoist_tried != HOIST_OK)       \
            return hoist_tried;            \
    } while (0)

/* If the call fails, prints the caller's file and line with the message, and exits with 1. */
#define HOIST_CHECK(call)                                                                    \
    do {                                                                                     \
        if ((call) != HOIST_OK) {                                                            \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, hoist_last_error()->message); \
            exit(EXIT_FAILURE);                                                              \
        }                                                                                    \
    } while (0)

/* ---- Devices and contexts -------------------------------------------------------------------- */

typedef enum hoist_backend {
    HOIST_BEST = 0, /* a CUDA device, else an OpenCL GPU, else the host */
    HOIST_CUDA = 1,
    HOIST_OPENCL = 2,
    HOIST_HOST = 3 /* the system's BLAS and LAPACK */
} hoist_backend;

typedef struct hoist_device {
    hoist_backend backend;
    int index; /* within the back end */
    char name[128];
    int capability_major, capability_minor; /* CUDA's compute capability; 0 elsewhere */
    uint64_t memory;                        /* in bytes */
    bool is_gpu, has_fp64;
} hoist_device;

typedef struct hoist_context hoist_context;

/* "cuda", "opencl" or "host". Never null. */
HOIST_API const char *hoist_backend_name(hoist_backend backend);

/* Describes up to `capacity` devices, in the order in which HOIST_BEST tries them, and sets `count`
 * to how many there are. A back end without its driver has none; hoist_open says why. */
HOIST_API hoist_status hoist_list_devices(hoist_device *devices, int capacity, int *count);

/* Opens a device by its index within a back end. HOIST_BEST takes the index 0, and opens the first
 * listed device that works. The vendor's handles are made when they are first needed. */
HOIST_API hoist_status hoist_open(hoist_backend backend, int index, hoist_context **context);

/* Waits, then frees the context with its handles, threads and arrays. Takes null. */
HOIST_API void hoist_close(hoist_context *context);

/* The device that the context runs on. */
HOIST_API hoist_status hoist_describe(hoist_context *context, hoist_device *device);

/* Waits. */
HOIST_API hoist_status hoist_wait(hoist_context *context);

/* The context's cudaStream_t, in the device's primary context, or its in-order cl_command_queue;
 * null on the host. Work that the caller puts there runs in order with Hoist's. */
HOIST_API hoist_status hoist_native_stream(hoist_context *context, void **stream);

/* ---- Arrays ---------------------------------------------------------------------------------- */

typedef enum hoist_type {
    HOIST_FLOAT = 1,
    HOIST_DOUBLE = 2,
    HOIST_COMPLEX_FLOAT = 3, /* a real part, then an imaginary one */
    HOIST_COMPLEX_DOUBLE = 4,
    HOIST_INT32 = 5, /* for the indices of a sparse matrix on the host */
    HOIST_INT64 = 6  /* for those, and for a vector of pivots */
} hoist_type;

/* Matrices and vectors are small views that are passed by value. A copy shares the elements. */
typedef struct hoist_matrix {
    hoist_context *context; /* null for an array of the caller's on the host */
    uint64_t allocation;    /* Hoist's name for the memory */
    void *data;             /* see hoist_matrix_native */
    hoist_type type;
    int64_t rows, columns;
    int64_t ld; /* elements from one column to the next */
} hoist_matrix;

typedef struct hoist_vector {
    hoist_context *context;
    uint64_t allocation;
    void *data; /* the first element, whatever the stride's sign */
    hoist_type type;
    int64_t length;
    int64_t stride; /* elements from one to the next; never 0 */
} hoist_vector;

/* A new matrix of zeros on the device, with no gap between its columns. */
HOIST_API hoist_status hoist_matrix_create(hoist_context *context, hoist_type type, int64_t rows,
                                           int64_t columns, hoist_matrix *matrix);

/* A new vector of zeros on the device. */
HOIST_API hoist_status hoist_vector_create(hoist_context *context, hoist_type type, int64_t length,
                                           hoist_vector *vector);

/* A matrix in memory that stays the caller's. `native` is a CUDA device pointer, a cl_mem of the
 * native stream's cl_context, or a host pointer, as the back end is. A pointer must be aligned to
 * the size of an element. */
HOIST_API hoist_status hoist_matrix_wrap(hoist_context *context, hoist_type type, void *native,
                                         int64_t rows, int64_t columns, int64_t ld,
                                         hoist_matrix *matrix);

/* The same for a vector with a stride of 1. */
HOIST_API hoist_status hoist_vector_wrap(hoist_context *context, hoist_type type, void *native,
                                         int64_t length, hoist_vector *vector);

/* Waits, then frees a matrix that was created or forgets one that was wrapped. Any later use of it
 * or of its views is a bad argument. */
HOIST_API hoist_status hoist_matrix_free(hoist_context *context, hoist_matrix matrix);

/* The same for a vector. */
HOIST_API hoist_status hoist_vector_free(hoist_context *context, hoist_vector vector);

/* Where the first element is, for the caller's own kernels. On OpenCL that is a cl_mem and an
 * offset in elements. Elsewhere it is the pointer `data`, and the offset is 0. */
HOIST_API hoist_status hoist_matrix_native(hoist_context *context, hoist_matrix matrix,
                                           void **native, int64_t *offset);

/* The same for a vector. */
HOIST_API hoist_status hoist_vector_native(hoist_context *context, hoist_vector vector,
                                           void **native, int64_t *offset);

/* An array on the host, for level 3 and k-means. It needs no freeing. */
static inline hoist_matrix hoist_host_matrix(hoist_type type, const void *data, int64_t rows,
                                             int64_t columns, int64_t ld) {
#ifdef __cplusplus
    hoist_matrix matrix = {nullptr, 0, const_cast<void *>(data), type, rows, columns, ld};
#else
    hoist_matrix matrix = {NULL, 0, (void *)(uintptr_t)data, type, rows, columns, ld};
#endif
    return matrix;
}

/* The view of `rows` x `columns` elements that starts at (row, column). */
HOIST_API hoist_status hoist_block(hoist_matrix matrix, int64_t row, int64_t column, int64_t rows,
                                   int64_t columns, hoist_matrix *view);

/* A view of one row. */
HOIST_API hoist_status hoist_row(hoist_matrix matrix, int64_t row, hoist_vector *view);

/* A view of one column. */
HOIST_API hoist_status hoist_column(hoist_matrix matrix, int64_t column, hoist_vector *view);

/* A view of the main diagonal. */
HOIST_API hoist_status hoist_diagonal(hoist_matrix matrix, hoist_vector *view);

/* The view of the elements first, first + step, and so on. A negative step goes backwards. */
HOIST_API hoist_status hoist_slice(hoist_vector vector, int64_t first, int64_t length, int64_t step,
                                   hoist_vector *view);

/* A view of a vector whose stride is 1 as a matrix of one column. */
HOIST_API hoist_status hoist_as_matrix(hoist_vector vector, hoist_matrix *view);

/* Fills `to` from ordinary host memory, whose columns are `ld` elements apart. Waits. */
HOIST_API hoist_status hoist_matrix_upload(hoist_context *context, hoist_matrix to,
                                           const void *from, int64_t ld);

/* The reverse. Waits. */
HOIST_API hoist_status hoist_matrix_download(hoist_context *context, hoist_matrix from, void *to,
                                             int64_t ld);

/* Fills `to` from adjacent elements in host memory. Waits. */
HOIST_API hoist_status hoist_vector_upload(hoist_context *context, hoist_vector to,
                                           const void *from);

/* The reverse. Waits. */
HOIST_API hoist_status hoist_vector_download(hoist_context *context, hoist_vector from, void *to);

/* ---- Scalars and flags ----------------------------------------------------------------------- */

/* With real operands, the imaginary part must be 0. */
typedef struct hoist_scalar {
    double real, imaginary;
} hoist_scalar;

static inline hoist_scalar hoist_complex(double real, double imaginary) {
    hoist_scalar scalar = {real, imaginary};
    return scalar;
}

static inline hoist_scalar hoist_real(double real) {
    return hoist_complex(real, 0);
}

/* The values are those of CBLAS. */
typedef enum hoist_trans { HOIST_NO_TRANS = 111, HOIST_TRANS, HOIST_CONJ_TRANS } hoist_trans;
typedef enum hoist_uplo { HOIST_UPPER = 121, HOIST_LOWER } hoist_uplo;
typedef enum hoist_diag { HOIST_NON_UNIT = 131, HOIST_UNIT } hoist_diag;
typedef enum hoist_side { HOIST_LEFT = 141, HOIST_RIGHT } hoist_side;

/* ---- Level 1 --------------------------------------------------------------------------------- */

/* y = x */
HOIST_API hoist_status hoist_copy(hoist_context *context, hoist_vector x, hoist_vector y);

/* b = op(a) */
HOIST_API hoist_status hoist_matrix_copy(hoist_context *context, hoist_trans trans, hoist_matrix a,
                                         hoist_matrix b);

/* Exchanges the elements of x and y. */
HOIST_API hoist_status hoist_swap(hoist_context *context, hoist_vector x, hoist_vector y);

/* x = alpha x */
HOIST_API hoist_status hoist_scal(hoist_context *context, hoist_scalar alpha, hoist_vector x);

/* y = alpha x + y */
HOIST_API hoist_status hoist_axpy(hoist_context *context, hoist_scalar alpha, hoist_vector x,
                                  hoist_vector y);

/* (x, y) = (c x + s y, c y - s x) */
HOIST_API hoist_status hoist_rot(hoist_context *context, hoist_vector x, hoist_vector y, double c,
                                 double s);

/* The sum of x[i] y[i]. Waits. */
HOIST_API hoist_status hoist_dot(hoist_context *context, hoist_vector x, hoist_vector y,
                                 hoist_scalar *result);

/* The sum of conj(x[i]) y[i]. Waits. */
HOIST_API hoist_status hoist_dotc(hoist_context *context, hoist_vector x, hoist_vector y,
                                  hoist_scalar *result);

/* The Euclidean norm, with no needless overflow or underflow. Waits. */
HOIST_API hoist_status hoist_nrm2(hoist_context *context, hoist_vector x, double *result);

/* The sum of |real| + |imaginary|. Waits. */
HOIST_API hoist_status hoist_asum(hoist_context *context, hoist_vector x, double *result);

/* The first index with the largest |real| + |imaginary|, or -1 if x is empty. If x holds NaN, it is
 * any index of x. Waits. */
HOIST_API hoist_status hoist_iamax(hoist_context *context, hoist_vector x, int64_t *result);

/* ---- Level 2 ---------------------------------------------------------------------------------
 * A function that takes `uplo` uses only that triangle of its square matrix. The imaginary parts on
 * a Hermitian matrix's diagonal are taken to be zero. Each Hermitian function also takes real
 * operands. As in BLAS, symv, syr and syr2 take no complex ones. */

/* y = alpha op(a) x + beta y */
HOIST_API hoist_status hoist_gemv(hoist_context *context, hoist_trans trans, hoist_scalar alpha,
                                  hoist_matrix a, hoist_vector x, hoist_scalar beta,
                                  hoist_vector y);

/* y = alpha a x + beta y, for a symmetric a */
HOIST_API hoist_status hoist_symv(hoist_context *context, hoist_uplo uplo, hoist_scalar alpha,
                                  hoist_matrix a, hoist_vector x, hoist_scalar beta,
                                  hoist_vector y);

/* y = alpha a x + beta y, for a Hermitian a */
HOIST_API hoist_status hoist_hemv(hoist_context *context, hoist_uplo uplo, hoist_scalar alpha,
                                  hoist_matrix a, hoist_vector x, hoist_scalar beta,
                                  hoist_vector y);

/* x = op(a) x, for a triangular a */
HOIST_API hoist_status hoist_trmv(hoist_context *context, hoist_uplo uplo, hoist_trans trans,
                                  hoist_diag diag, hoist_matrix a, hoist_vector x);

/* x = op(a)^-1 x, for a triangular a. As in BLAS, a zero on the diagonal is not looked for. */
HOIST_API hoist_status hoist_trsv(hoist_context *context, hoist_uplo uplo, hoist_trans trans,
                                  hoist_diag diag, hoist_matrix a, hoist_vector x);

/* a = alpha x transpose(y) + a */
HOIST_API hoist_status hoist_ger(hoist_context *context, hoist_scalar alpha, hoist_vector x,
                                 hoist_vector y, hoist_matrix a);

/* a = alpha x y' + a */
HOIST_API hoist_status hoist_gerc(hoist_context *context, hoist_scalar alpha, hoist_vector x,
                                  hoist_vector y, hoist_matrix a);

/* a = alpha x x' + a, for a symmetric a */
HOIST_API hoist_status hoist_syr(hoist_context *context, hoist_uplo uplo, double alpha,
                                 hoist_vector x, hoist_matrix a);

/* a = alpha x x' + a, for a Hermitian a */
HOIST_API hoist_status hoist_her(hoist_context *context, hoist_uplo uplo, double alpha,
                                 hoist_vector x, hoist_matrix a);

/* a = alpha x y' + alpha y x' + a, for a symmetric a */
HOIST_API hoist_status hoist_syr2(hoist_context *context, hoist_uplo uplo, hoist_scalar alpha,
                                  hoist_vector x, hoist_vector y, hoist_matrix a);

/* a = alpha x y' + conj(alpha) y x' + a, for a Hermitian a */
HOIST_API hoist_status hoist_her2(hoist_context *context, hoist_uplo uplo, hoist_scalar alpha,
                                  hoist_vector x, hoist_vector y, hoist_matrix a);

/* ---- Level 3 ---------------------------------------------------------------------------------
 * Any operand may be a hoist_host_matrix, except in hoist_gemm_batched, and then the call waits. If
 * all are, they stream through the device in tiles, and need not fit in its memory. */

/* c = alpha op(a) op(b) + beta c */
HOIST_API hoist_status hoist_gemm(hoist_context *context, hoist_trans trans_a, hoist_trans trans_b,
                                  hoist_scalar alpha, hoist_matrix a, hoist_matrix b,
                                  hoist_scalar beta, hoist_matrix c);

/* c = alpha a b + beta c, or with b a on the right side, for a symmetric a */
HOIST_API hoist_status hoist_symm(hoist_context *context, hoist_side side, hoist_uplo uplo,
                                  hoist_scalar alpha, hoist_matrix a, hoist_matrix b,
                                  hoist_scalar beta, hoist_matrix c);

/* The same for a Hermitian a. */
HOIST_API hoist_status hoist_hemm(hoist_context *context, hoist_side side, hoist_uplo uplo,
                                  hoist_scalar alpha, hoist_matrix a, hoist_matrix b,
                                  hoist_scalar beta, hoist_matrix c);

/* c = alpha op(a) transpose(op(a)) + beta c, for a symmetric c. Complex operands do not take
 * HOIST_CONJ_TRANS, here or in syr2k. */
HOIST_API hoist_status hoist_syrk(hoist_context *context, hoist_uplo uplo, hoist_trans trans,
                                  hoist_scalar alpha, hoist_matrix a, hoist_scalar beta,
                                  hoist_matrix c);

/* c = alpha op(a) op(a)' + beta c, for a Hermitian c. Complex operands do not take HOIST_TRANS,
 * here or in her2k. */
HOIST_API hoist_status hoist_herk(hoist_context *context, hoist_uplo uplo, hoist_trans trans,
                                  double alpha, hoist_matrix a, double beta, hoist_matrix c);

/* c = alpha op(a) transpose(op(b)) + alpha op(b) transpose(op(a)) + beta c, for a symmetric c */
HOIST_API hoist_status hoist_syr2k(hoist_context *context, hoist_uplo uplo, hoist_trans trans,
                                   hoist_scalar alpha, hoist_matrix a, hoist_matrix b,
                                   hoist_scalar beta, hoist_matrix c);

/* c = alpha op(a) op(b)' + conj(alpha) op(b) op(a)' + beta c, for a Hermitian c */
HOIST_API hoist_status hoist_her2k(hoist_context *context, hoist_uplo uplo, hoist_trans trans,
                                   hoist_scalar alpha, hoist_matrix a, hoist_matrix b, double beta,
                                   hoist_matrix c);

/* b = alpha op(a) b, or alpha b op(a) on the right side, for a triangular a */
HOIST_API hoist_status hoist_trmm(hoist_context *context, hoist_side side, hoist_uplo uplo,
                                  hoist_trans trans, hoist_diag diag, hoist_scalar alpha,
                                  hoist_matrix a, hoist_matrix b);

/* The same with op(a)^-1. As in BLAS, a zero on the diagonal is not looked for. */
HOIST_API hoist_status hoist_trsm(hoist_context *context, hoist_side side, hoist_uplo uplo,
                                  hoist_trans trans, hoist_diag diag, hoist_scalar alpha,
                                  hoist_matrix a, hoist_matrix b);

/* The elements from each matrix of a batch to the next. A stride of 0 repeats an input. */
typedef struct hoist_batch {
    int64_t count, stride_a, stride_b, stride_c;
} hoist_batch;

/* A gemm for each member of a batch. a, b and c are views of the first members, and the others must
 * lie in the same arrays. */
HOIST_API hoist_status hoist_gemm_batched(hoist_context *context, hoist_trans trans_a,
                                          hoist_trans trans_b, hoist_scalar alpha, hoist_matrix a,
                                          hoist_matrix b, hoist_scalar beta, hoist_matrix c,
                                          hoist_batch batch);

/* ---- Dense solvers ---------------------------------------------------------------------------
 * Factors have LAPACK's layout. `pivots`, `tau` and `values` have min(rows, columns) elements and a
 * stride of 1. `values` is real, in a's precision.
 *
 * LU, QR, least squares, eigenproblems and SVDs return HOIST_NOT_FINITE, having changed nothing, if
 * a holds NaN or Inf; least squares also if b does. */

/* Overwrites a with its LU factors, as getrf does. The pivots are HOIST_INT64 and, as in LAPACK,
 * count from 1. On HOIST_SINGULAR a pivot is exactly 0, and `vendor_code` is its number, from 1.
 * Waits. */
HOIST_API hoist_status hoist_lu(hoist_context *context, hoist_matrix a, hoist_vector pivots);

/* b = op(a)^-1 b, given what hoist_lu made of a square a. */
HOIST_API hoist_status hoist_lu_solve(hoist_context *context, hoist_trans trans, hoist_matrix lu,
                                      hoist_vector pivots, hoist_matrix b);

/* Overwrites a Hermitian a with L or U, where a = L L' = U' U. On HOIST_NOT_DEFINITE the triangle
 * is partly overwritten, and `vendor_code` is the order of the first minor that is not positive.
 * NaN in a gives that status, or NaN in the factor. Waits. */
HOIST_API hoist_status hoist_cholesky(hoist_context *context, hoist_uplo uplo, hoist_matrix a);

/* b = a^-1 b, given what hoist_cholesky made of a. */
HOIST_API hoist_status hoist_cholesky_solve(hoist_context *context, hoist_uplo uplo,
                                            hoist_matrix factor, hoist_matrix b);

/* Overwrites a with R and the reflectors that make up Q, as geqrf does. */
HOIST_API hoist_status hoist_qr(hoist_context *context, hoist_matrix a, hoist_vector tau);

/* c = op(Q) c, or c op(Q) on the right side, given what hoist_qr made. Q is square, with the rows
 * of `qr`. Complex operands do not take HOIST_TRANS. */
HOIST_API hoist_status hoist_qr_multiply(hoist_context *context, hoist_side side, hoist_trans trans,
                                         hoist_matrix qr, hoist_vector tau, hoist_matrix c);

/* Fills q with the first columns of Q: at least as many as tau has elements, and at most all. */
HOIST_API hoist_status hoist_qr_form_q(hoist_context *context, hoist_matrix qr, hoist_vector tau,
                                       hoist_matrix q);

/* The x for which a x - b is least, or the least x with a x = b if a is wide. a and b are not
 * changed. Nor is x on HOIST_SINGULAR, which says that a lacks full rank. */
HOIST_API hoist_status hoist_least_squares(hoist_context *context, hoist_matrix a, hoist_matrix b,
                                           hoist_matrix x);

/* The eigenvalues of a symmetric or Hermitian a, in rising order, and its eigenvectors as columns
 * unless `vectors` is null. a is not changed, unless it is also given as `vectors`. */
HOIST_API hoist_status hoist_symmetric_eigen(hoist_context *context, hoist_uplo uplo,
                                             hoist_matrix a, hoist_vector values,
                                             const hoist_matrix *vectors);

/* a = u diag(values) vh, with the values in falling order. u and vh may each be null. Each has
 * min(rows, columns) vectors or is square. a is not changed. */
HOIST_API hoist_status hoist_svd(hoist_context *context, hoist_matrix a, hoist_vector values,
                                 const hoist_matrix *u, const hoist_matrix *vh);

/* ---- Sparse matrices ------------------------------------------------------------------------- */

/* A matrix on the device, in compressed sparse rows. */
typedef struct hoist_sparse hoist_sparse;

typedef enum hoist_sparse_format { HOIST_CSR = 1, HOIST_CSC, HOIST_TRIPLETS } hoist_sparse_format;

/* A sparse matrix in the caller's arrays on the host. Entries may come in any order within a row or
 * column, and those that repeat a position are added. */
typedef struct hoist_sparse_arrays {
    hoist_sparse_format format;
    hoist_type type, index_type;
    int64_t rows, columns, entries;
    const void *starts;         /* rows + 1 of them for CSR, columns + 1 for CSC */
    const void *row_indices;    /* one an entry, for CSC and triplets */
    const void *column_indices; /* one an entry, for CSR and triplets */
    const void *values;
} hoist_sparse_arrays;

/* Checks the arrays and copies them to the device. Waits. */
HOIST_API hoist_status hoist_sparse_create(hoist_context *context,
                                           const hoist_sparse_arrays *arrays,
                                           hoist_sparse **matrix);

/* Waits, then frees the matrix. Takes null. */
HOIST_API hoist_status hoist_sparse_free(hoist_context *context, hoist_sparse *matrix);

/* y = alpha op(a) x + beta y. The first transposed product stores op(a) too, so that the others
 * run as fast as plain ones. */
HOIST_API hoist_status hoist_spmv(hoist_context *context, hoist_trans trans, hoist_scalar alpha,
                                  hoist_sparse *a, hoist_vector x, hoist_scalar beta,
                                  hoist_vector y);

/* c = alpha op(a) b + beta c. It may store op(a) too. */
HOIST_API hoist_status hoist_spmm(hoist_context *context, hoist_trans trans, hoist_scalar alpha,
                                  hoist_sparse *a, hoist_matrix b, hoist_scalar beta,
                                  hoist_matrix c);

typedef enum hoist_sparse_method {
    HOIST_SPARSE_CHOLESKY = 1, /* for a Hermitian positive definite matrix, given whole */
    HOIST_SPARSE_QR            /* for any square one */
} hoist_sparse_method;

/* x = a^-1 b, by a direct method. x may be b. A matrix that is singular to working precision gives
 * HOIST_NOT_DEFINITE by Cholesky and HOIST_SINGULAR by QR, and NaN or Inf in a or b gives
 * HOIST_NOT_FINITE; x is then not changed. For Cholesky, a matrix that is not Hermitian is a bad
 * argument. It needs cuSOLVER's sparse module or SuiteSparse. Waits.
 */
HOIST_API hoist_status hoist_sparse_solve(hoist_context *context, hoist_sparse_method method,
                                          hoist_sparse *a, hoist_vector b, hoist_vector x);

/* ---- Iterative methods -----------------------------------------------------------------------
 * These take HOIST_FLOAT and HOIST_DOUBLE, and all wait. Start from a function's defaults and
 * change what you need; null options are the defaults. `result` may be null. On CUDA they need
 * NVRTC.
 *
 * HOIST_NOT_CONVERGED still fills in the outputs and the result, as the last step left them.
 * NaN or Inf in the data, or an overflow, gives HOIST_NOT_FINITE. That, HOIST_NOT_DEFINITE and
 * HOIST_TOO_FEW_POINTS change no output. */

typedef enum hoist_kmeans_start {
    HOIST_KMEANS_PLUS_PLUS = 1, /* greedy k-means++, drawn from `seed` */
    HOIST_FROM_CENTROIDS,       /* what `centroids` holds */
    HOIST_FROM_LABELS           /* the means of the clusters that `labels` gives */
} hoist_kmeans_start;

typedef struct hoist_kmeans_options {
    hoist_kmeans_start start;
    uint64_t seed;
    int64_t max_iterations;
    /* It stops when no label changes, or when the squares of the centroids' moves add up to no more
     * than this share of the coordinates' mean variance, as scikit-learn's `tol` has it. */
    double tolerance;
    /* The most bytes that points from the host may take on the device; 0 for what is free. */
    uint64_t memory_limit;
} hoist_kmeans_options;

static inline hoist_kmeans_options hoist_kmeans_defaults(void) {
    hoist_kmeans_options options = {HOIST_KMEANS_PLUS_PLUS, 0, 300, 1e-4, 0};
    return options;
}

typedef struct hoist_kmeans_result {
    double inertia; /* the sum of the squared distances from the points to their centroids */
    int64_t iterations;
} hoist_kmeans_result;

/* Lloyd's algorithm. Each column of `points` is a point, so a C array of one point a row fits as it
 * is. Each of the k columns of `centroids` is a centroid. Either may be a hoist_host_matrix, and
 * points on the host need not fit in the device. `labels` is on the host, and gets the number of
 * each point's nearest centroid; it may be null unless it is the start. A cluster that a step
 * leaves empty takes the point that is farthest from its centroid, and one that the first `labels`
 * leave empty starts near the mean of all. Fewer than k distinct points give HOIST_TOO_FEW_POINTS.
 */
HOIST_API hoist_status hoist_kmeans(hoist_context *context, hoist_matrix points,
                                    hoist_matrix centroids, int32_t *labels,
                                    const hoist_kmeans_options *options,
                                    hoist_kmeans_result *result);

/* Gives each point the number of its nearest centroid: the lowest, if several are as near. `labels`
 * and `inertia` may each be null. */
HOIST_API hoist_status hoist_kmeans_assign(hoist_context *context, hoist_matrix points,
                                           hoist_matrix centroids, int32_t *labels,
                                           double *inertia);

/* y = op(a) x, for matrices on the device that are valid only during the call. Only hoist_lsqr asks
 * for the transpose, and only hoist_trace and hoist_logdet give several columns. It may call any
 * function but hoist_close on the context, or put work in its native stream, and need not wait. A
 * status other than HOIST_OK ends the method, which returns it. Since the host runs ahead of the
 * device, it may be called for a few steps more than are counted. */
typedef hoist_status (*hoist_multiply)(hoist_context *context, hoist_trans trans, hoist_matrix x,
                                       hoist_matrix y, void *data);

/* A linear operator. Make it with one of the three functions that follow. It needs no freeing. */
typedef struct hoist_operator {
    hoist_matrix dense; /* or only the type and the shape, with a callback */
    hoist_sparse *sparse;
    hoist_multiply multiply;
    void *data;
} hoist_operator;

/* A matrix on the device. A symmetric one is given whole, as a sparse one is. */
static inline hoist_operator hoist_dense_operator(hoist_matrix a) {
    hoist_operator made = {a, NULL, NULL, NULL};
    return made;
}

static inline hoist_operator hoist_callback_operator(hoist_type type, int64_t rows, int64_t columns,
                                                     hoist_multiply multiply, void *data) {
    hoist_operator made = {hoist_host_matrix(type, NULL, rows, columns, 0), NULL, multiply, data};
    return made;
}

static inline hoist_operator hoist_sparse_operator(hoist_sparse *a) {
    hoist_operator made = {hoist_host_matrix(HOIST_FLOAT, NULL, 0, 0, 0), a, NULL, NULL};
    return made;
}

/* Why CG or LSQR stopped. The last three come with HOIST_NOT_CONVERGED. */
typedef enum hoist_stop {
    HOIST_STOP_SOLVED = 1,    /* the residual is within the tolerance */
    HOIST_STOP_LEAST_SQUARES, /* it is not, but it is as small as it can be */
    HOIST_STOP_ITERATION_LIMIT,
    HOIST_STOP_ILL_CONDITIONED, /* LSQR's estimate of the condition number passed its limit */
    HOIST_STOP_STAGNATED        /* the true residual stays above the tolerance */
} hoist_stop;

/* A few words for it. Never null. */
HOIST_API const char *hoist_stop_name(hoist_stop stop);

/* The norms are computed afresh from x. */
typedef struct hoist_solve_result {
    hoist_stop stop;
    int64_t iterations;
    double residual;        /* |b - a x| */
    double normal_residual; /* LSQR's |a' (b - a x) - damping^2 x|; 0 from CG */
} hoist_solve_result;

typedef struct hoist_cg_options {
    /* It is solved when |b - a x| is at most the larger of tolerance |b| and absolute_tolerance. */
    double tolerance, absolute_tolerance;
    int64_t max_iterations;       /* 0 for ten times the order */
    bool jacobi;                  /* precondition with a's diagonal */
    const hoist_vector *diagonal; /* for that, in place of a's own; a callback needs it */
} hoist_cg_options;

static inline hoist_cg_options hoist_cg_defaults(void) {
    hoist_cg_options options = {1e-5, 0, 0, false, NULL};
    return options;
}

/* Solves a x = b by conjugate gradients, from the guess that x holds, for a symmetric positive
 * definite a. HOIST_NOT_DEFINITE says that a step or the diagonal showed it to be otherwise. */
HOIST_API hoist_status hoist_cg(hoist_context *context, hoist_operator a, hoist_vector b,
                                hoist_vector x, const hoist_cg_options *options,
                                hoist_solve_result *result);

typedef struct hoist_lsqr_options {
    double damping;
    /* Paige and Saunders' rules, which SciPy calls atol, btol and conlim. With r = b - a x, it is
     * solved when |r| <= b_tolerance |b| + a_tolerance |a| |x|, and least squares when
     * |a' r| <= a_tolerance |a| |r|. Zeros ask for all that the precision allows. */
    double a_tolerance, b_tolerance, condition_limit;
    int64_t max_iterations; /* 0 for twice the columns, or 100 if that is more */
} hoist_lsqr_options;

static inline hoist_lsqr_options hoist_lsqr_defaults(void) {
    hoist_lsqr_options options = {0, 1e-6, 1e-6, 1e8, 0};
    return options;
}

/* The least x for which |b - a x|^2 + damping^2 |x|^2 is least, for an a of any shape and rank.
 * What x holds before is ignored. */
HOIST_API hoist_status hoist_lsqr(hoist_context *context, hoist_operator a, hoist_vector b,
                                  hoist_vector x, const hoist_lsqr_options *options,
                                  hoist_solve_result *result);

typedef struct hoist_trace_options {
    int64_t probes; /* random vectors of signs; at least 2 */
    int64_t degree; /* Lanczos steps for each, at least 2; 0 for as many as it takes, up to 1000 */
    uint64_t seed;
} hoist_trace_options;

static inline hoist_trace_options hoist_trace_defaults(void) {
    hoist_trace_options options = {64, 0, 0};
    return options;
}

typedef struct hoist_trace_result {
    double estimate;
    double standard_error; /* from the probes' spread, the finite degree and rounding */
    int64_t degree;        /* the most steps that a probe took */
} hoist_trace_result;

/* Estimates the trace of f(a), the sum of f over the eigenvalues of a symmetric a, by stochastic
 * Lanczos quadrature. f is called in this thread, between the least and the greatest eigenvalue but
 * for rounding. An a that is found not to be symmetric is a bad argument, and an f that returns NaN
 * or Inf gives HOIST_NOT_FINITE. HOIST_NOT_CONVERGED says that the degree, not the number of
 * probes, limits the accuracy. */
HOIST_API hoist_status hoist_trace(hoist_context *context, hoist_operator a,
                                   double (*f)(double eigenvalue, void *data), void *data,
                                   const hoist_trace_options *options, hoist_trace_result *result);

/* The same with the natural logarithm: log det a, for a positive definite a. HOIST_NOT_DEFINITE
 * says that the steps met an eigenvalue that is not positive to working precision. */
HOIST_API hoist_status hoist_logdet(hoist_context *context, hoist_operator a,
                                    const hoist_trace_options *options, hoist_trace_result *result);

#ifdef __cplusplus
}
#endif

#endif
