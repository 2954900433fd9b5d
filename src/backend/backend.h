/* What a back end provides: one const table of operations on a device. */
#ifndef HOIST_BACKEND_BACKEND_H
#define HOIST_BACKEND_BACKEND_H

#include "base/lapack.h"
#include "base/level3.h"
#include "base/options.h"

/* Work in one lane runs in order. Lanes run side by side. */
enum { COMPUTE_LANES = 4 };
enum { LANE_UPLOAD = COMPUTE_LANES, LANE_DOWNLOAD, LANE_COUNT };

/* A marker is put in a lane, and is reached when the work before it is complete. */
enum { MARKER_COUNT = 160 };

struct device_speed {
    double single_flops, double_flops; /* sustained in a large product, per second */
    double link_bytes;                 /* one way, per second */
};

/* What the cost model assumes until it has seen the device. */
#define TYPICAL_DEVICE_SPEED ((struct device_speed){20e12, 20e12, 24e9})

struct device_info {
    char name[128];
    int capability_major, capability_minor; /* 0 outside CUDA */
    size_t memory;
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

enum { MAX_LIBRARIES = 4 };

/* The first member of each back end's own device. */
struct device {
    const struct backend *backend;
    struct device_info info;
};

/* `count` runs of `bytes` each, a pitch apart. */
struct strided_copy {
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, bytes, count;
};

static inline struct strided_copy plain_copy(char *to, const char *from, size_t bytes) {
    return (struct strided_copy){to, from, bytes, bytes, bytes, 1};
}

/* A matrix in a device's memory. */
struct device_matrix {
    enum element_type type;
    char *data;
    int64_t ld, rows, columns;
};

/* What the LAPACK drivers need beyond level 3. All of it runs in SOLVER_LANE. */
enum { SOLVER_LANE = 0 };

struct solver {
    double start_seconds;
    /* Must have succeeded before the rest is called. */
    hoist_status (*start)(struct device *device);

    hoist_status (*clear)(struct device *device, char *memory, size_t bytes);
    /* to = factor op(from). The two may be one matrix if `trans` is N. */
    hoist_status (*copy)(struct device *device, char trans, double factor,
                         const struct device_matrix *from, const struct device_matrix *to);
    /* The sum of the absolute values of so many real numbers. It waits for the answer. */
    hoist_status (*sum_magnitudes)(struct device *device, enum element_type type, const char *data,
                                   int64_t count, double *sum);

    /* These take getrf, getrs, potrf, geqrf, orgqr, ormqr, syevd, gesdd, gesvd and geev, with
     * LAPACK's results, on device memory and with 64-bit pivots. An SVD is square, with job A or N
     * on both sides; gesdd is the fast one, and may give up with a positive info. geev has no left
     * vectors, and `imaginary` follows `values`. `workspace` reads no matrix. `run` waits. */
    hoist_status (*workspace)(struct device *device, const struct lapack_call *call, size_t *bytes);
    hoist_status (*run)(struct device *device, const struct lapack_call *call, char *workspace,
                        int64_t *info);
};

struct backend {
    const char *name;
    double start_seconds;
    const struct solver *solver;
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
    hoist_status (*pin)(struct device *device, char *host, size_t bytes);
    void (*unpin)(struct device *device, char *host);

    /* These may return before their work is done. Host memory is pinned; trmm's B is not its C. */
    hoist_status (*upload)(struct device *device, struct strided_copy copy);
    hoist_status (*download)(struct device *device, struct strided_copy copy);
    hoist_status (*level3)(struct device *device, int lane, const struct level3_call *call);
    hoist_status (*mark)(struct device *device, int lane, int marker);
    hoist_status (*poll)(struct device *device, int marker, bool *reached);

    /* Waits for every lane. */
    hoist_status (*drain)(struct device *device);
};

extern const struct backend cuda_backend;
extern const struct backend host_backend;

hoist_status backend_for(enum backend_choice choice, const struct backend **backend);

/* Opens the first of the listed devices that works. */
hoist_status backend_open(const struct backend *backend, const struct options *options,
                          struct device **device);

/* Fails, naming the index, unless the back end has one of the listed devices. */
hoist_status backend_check_devices(const struct backend *backend, const struct options *options);

/* Fills in whether a library was found, from the outcome of loading it. */
void library_info_set(struct library_info *info, hoist_status status, void *library);

#endif
