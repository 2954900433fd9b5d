/* What a back end provides: one const table of operations on a device. */
#ifndef HOIST_BACKEND_BACKEND_H
#define HOIST_BACKEND_BACKEND_H

#include "backend/fused/fused.h"
#include "base/csr.h"
#include "base/lapack.h"
#include "base/level3.h"
#include "base/options.h"
#include "base/vector.h"

/* Work in one lane runs in order. Lanes run side by side. */
enum { COMPUTE_LANES = 4 };
enum { LANE_UPLOAD = COMPUTE_LANES, LANE_DOWNLOAD, LANE_COUNT };

/* Where all work goes that names no lane. */
enum { MAIN_LANE = 0 };

/* A marker is put in a lane, and is reached when the work before it is complete. */
enum { MARKER_COUNT = 160 };

struct device_speed {
    double single_flops, double_flops; /* sustained in a large product, per second */
    double link_bytes;                 /* one way, per second */
    double memory_bytes;               /* read from its own memory, per second */
    bool is_composed; /* a product is several launches, and a factorisation many more */
};

/* What the cost model assumes until it has seen the device. */
#define TYPICAL_DEVICE_SPEED ((struct device_speed){20e12, 20e12, 24e9, 800e9, false})

struct device_info {
    char name[128];
    int capability_major, capability_minor; /* 0 outside CUDA */
    int units;                              /* that each run groups of work-items */
    size_t memory;
    size_t largest_arena; /* with the residents; 0 if free memory is the only limit */
    bool is_gpu, has_fp64;
    struct device_speed speed;
};

/* A library that a back end needs, as `hoist info` shows it. */
struct library_info {
    const char *name;
    const char *remedy;
    bool is_optional; /* level 3 runs without it */
    const char *path; /* null if it is missing */
    char version[32];
    hoist_error error;
};

enum { MAX_LIBRARIES = 5 };

/* The first member of each back end's own device. */
struct device {
    const struct backend *backend;
    struct device_info info;
};

/* Drivers stage so much by themselves at no loss. */
enum { MOST_UNPINNED_BYTES = 64 * KIB };

/* `count` runs of `bytes` each, a pitch apart. */
struct strided_copy {
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, bytes, count;
};

static inline struct strided_copy plain_copy(char *to, const char *from, size_t bytes) {
    return (struct strided_copy){to, from, bytes, bytes, bytes, 1};
}

static inline bool is_one_run(struct strided_copy copy) {
    return copy.count == 1 || (copy.to_pitch == copy.bytes && copy.from_pitch == copy.bytes);
}

/* A matrix in a device's memory. */
struct device_matrix {
    enum element_type type;
    char *data;
    int64_t ld, rows, columns;
};

/* The elements from each matrix of a batch to the next. */
struct batch {
    int64_t count, strides[OPERAND_COUNT];
};

static inline struct level3_call batch_member(const struct level3_call *first,
                                              const struct batch *batch, int64_t index) {
    struct level3_call member = *first;
    for (enum operand operand = 0; operand < OPERAND_COUNT; operand++)
        member.matrices[operand].data +=
            index * batch->strides[operand] * element_size(first->type);
    return member;
}

/* A vendor's LAPACK on the device. */
struct solver {
    double start_seconds;
    /* Must have succeeded before the rest is called. */
    hoist_status (*start)(struct device *device);

    /* These take getrf, getrs, potrf, geqrf, orgqr, ormqr, syevd, gesdd, gesvd and geev, with
     * LAPACK's results, on device memory and with 64-bit pivots. An SVD is square, with job A or N
     * on both sides; gesdd is the fast one, and may give up with a positive info. geev has no left
     * vectors, and `imaginary` follows `values`. `workspace` reads no matrix. `run` waits if the
     * routine can fail. */
    hoist_status (*workspace)(struct device *device, const struct lapack_call *call, size_t *bytes);
    hoist_status (*run)(struct device *device, const struct lapack_call *call, char *workspace,
                        int64_t *info);
};

/* c = alpha op(a) b + beta c, where a has entries and c has columns. */
struct sparse_product {
    struct csr *a;
    struct scalar alpha, beta;
    struct device_matrix b, c;
    char trans; /* N, unless the back end can transpose */
};

/* a x = b in double precision, where a has entries of about 1. */
struct sparse_system {
    struct csr a;
    bool is_definite;   /* so it is said to be */
    double least_pivot; /* a diagonal of L or R that is no larger makes it singular */
    char *b, *x;
};

/* Only `multiply` is never null. Each start must have succeeded before what follows it is called.
 */
struct sparse_routines {
    hoist_status (*start_products)(struct device *device);
    hoist_status (*multiply)(struct device *device, const struct sparse_product *product);
    /* Frees what `multiply` has prepared. */
    void (*forget)(struct device *device, struct csr *matrix);

    hoist_status (*start_solver)(struct device *device);
    /* Takes 32-bit indices, and waits. */
    hoist_status (*solve)(struct device *device, const struct sparse_system *system,
                          bool *is_singular);

    bool transposes_for_several_columns;
};

/* A quicker way than find_nearest to label most points. */
struct screen {
    /* 0 if it would gain nothing. */
    size_t (*workspace)(struct device *device, const struct nearest_job *job);
    /* Leaves the job with a list of the points that it could not be sure of. */
    hoist_status (*run)(struct device *device, enum element_type type, struct nearest_job *job,
                        char *workspace);
};

struct backend {
    const char *name;
    double start_seconds;
    double compile_seconds;      /* before the first call in each precision */
    const struct solver *solver; /* if null, LAPACK is composed from the rest of this table */
    const struct sparse_routines *sparse;
    const struct screen *screen; /* may be null */
    bool computes_with_cpu_blas;

    /* Loads what it can, and returns the number of libraries described. */
    int (*survey)(struct library_info libraries[MAX_LIBRARIES]);
    /* Must have succeeded before a device is described or opened. */
    hoist_status (*count_devices)(int *count);
    hoist_status (*describe)(int index, struct device_info *info);
    hoist_status (*open)(int index, struct device **device);
    void (*close)(struct device *device);

    /* All that follows is called between these two, by one thread at a time. */
    hoist_status (*enter)(struct device *device);
    void (*leave)(struct device *device);

    hoist_status (*free_memory)(struct device *device, size_t *bytes);
    hoist_status (*allocate)(struct device *device, size_t bytes, char **memory);
    void (*release)(struct device *device, char *memory);
    /* May be null. Gives back what its own routines have kept. */
    void (*release_scratch)(struct device *device);
    hoist_status (*allocate_pinned)(struct device *device, size_t bytes, char **host);
    void (*release_pinned)(struct device *device, char *host, size_t bytes);

    /* The vendor's own objects. `adopt` checks a caller's memory and gives it an address; if the
     * two differ, `release` ends the address and `locate` maps back. */
    void *(*native_stream)(struct device *device);
    hoist_status (*adopt)(struct device *device, void *native, size_t bytes, char **memory);
    void (*locate)(struct device *device, const char *memory, void **native, size_t *offset);

    /* These may return before their work is done. Host memory is pinned, unless there is little. */
    hoist_status (*upload)(struct device *device, struct strided_copy copy);
    hoist_status (*download)(struct device *device, struct strided_copy copy);
    hoist_status (*clear)(struct device *device, char *memory, size_t bytes);
    /* to = factor op(from). The two may be one matrix if `trans` is N. */
    hoist_status (*copy)(struct device *device, char trans, double factor,
                         const struct device_matrix *from, const struct device_matrix *to);
    /* Waits if the operation has a result. */
    hoist_status (*vector)(struct device *device, const struct vector_call *call,
                           struct vector_result *result);
    hoist_status (*level3)(struct device *device, int lane, const struct level3_call *call);
    hoist_status (*batched_gemm)(struct device *device, const struct level3_call *call,
                                 const struct batch *batch);
    /* `start_fused` may be null. Otherwise it must have succeeded before `fused` or the screen. */
    hoist_status (*start_fused)(void);
    hoist_status (*fused)(struct device *device, const struct fused_call *call);
    /* These two are only where there is no solver. The first is getf2 on a panel that is no wider
     * than tall and that starts at row `top` of its matrix. It sets those rows' 64-bit pivots. */
    hoist_status (*factor_panel)(struct device *device, const struct device_matrix *panel,
                                 char *pivots, int64_t top);
    /* Exchanges each of the rows with the one that its 64-bit pivot
     * names, as LAPACK's laswp does. */
    hoist_status (*swap_rows)(struct device *device, const struct device_matrix *matrix,
                              const char *pivots, struct range rows, bool backwards);

    hoist_status (*mark)(struct device *device, int lane, int marker);
    hoist_status (*poll)(struct device *device, int marker, bool *reached);
    hoist_status (*finish)(struct device *device, int lane);
};

extern const struct backend cuda_backend;
extern const struct backend opencl_backend;
extern const struct backend host_backend;

/* `auto` is CUDA until that has failed to open. */
const struct backend *backend_for(enum backend_choice choice);

/* Opens the first of the listed devices that works. */
hoist_status backend_open(const struct backend *backend, const struct options *options,
                          struct device **device);

/* The same on the back end that the options choose. */
hoist_status backend_open_chosen(const struct options *options, struct device **device);

/* Waits for every lane. */
hoist_status device_drain(struct device *device);

/* Host memory that is fit to be pinned, and is given back with munmap. */
hoist_status map_for_pinning(size_t bytes, char **host);

/* Fails, naming the index, unless the back end has one of the listed devices. */
hoist_status backend_check_devices(const struct backend *backend, const struct options *options);

/* Fills in whether a library was found, from the outcome of loading it. */
void library_info_set(struct library_info *info, hoist_status status, void *library);

#endif
