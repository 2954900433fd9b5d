/* What the files of the OpenCL back end share. */
#ifndef HOIST_BACKEND_OPENCL_DEVICE_H
#define HOIST_BACKEND_OPENCL_DEVICE_H

#include "backend/opencl/cards.h"
#include "backend/opencl/kernels/shared.h"

/* X(enumerator, name in the source) */
#define KERNELS(X)                      \
    X(COMBINE, combine)                 \
    X(ROTATE, rotate_pairs)             \
    X(REDUCE, reduce)                   \
    X(MULTIPLY_VECTOR, multiply_vector) \
    X(UPDATE, update)                   \
    X(SUBSTITUTE, substitute)           \
    X(ELIMINATE, eliminate)             \
    X(SWAP_ROWS, swap_rows)             \
    X(MULTIPLY_SPARSE, multiply_sparse)

#define KERNEL_ENUMERATOR(name, ...) KERNEL_##name,
enum kernel { KERNELS(KERNEL_ENUMERATOR) KERNEL_COUNT };

/* Memory that grows to the largest size asked of it. */
struct scratch {
    char *memory;
    size_t bytes;
};

struct buffer {
    ocl_memory memory; /* null in a vacant slot */
    size_t bytes;
    char *mapped; /* if it is pinned host memory */
};

struct opencl_device {
    struct device device;
    int index;
    const struct card *card;
    ocl_queue queues[LANE_COUNT];
    ocl_event events[MARKER_COUNT];
    ocl_event latest_copies[LANE_COUNT]; /* until a marker takes them */
    ocl_kernel kernels[KERNEL_COUNT][TYPE_COUNT], fused_kernels[FUSED_COUNT][FUSED_TYPES];
    struct buffer *buffers;
    size_t slot_count, first_vacant;
    /* CLBlast's may be in use while Hoist's holds one of its operands. */
    struct scratch own_scratch[COMPUTE_LANES], clblast_scratch[COMPUTE_LANES];
};

static inline struct opencl_device *opencl_of(struct device *device) {
    return (struct opencl_device *)device;
}

static inline void forget_event(ocl_event *event) {
    if (*event)
        ocl.clReleaseEvent(*event);
    *event = NULL;
}

/* Where work goes. */
struct lane {
    struct opencl_device *device;
    int number;
};

static inline struct lane main_lane(struct device *device) {
    return (struct lane){opencl_of(device), MAIN_LANE};
}

static inline ocl_queue queue_of(struct lane lane) {
    return lane.device->queues[lane.number];
}

/* As in struct backend. */
hoist_status opencl_copy(struct device *device, char trans, double factor,
                         const struct device_matrix *from, const struct device_matrix *to);
hoist_status opencl_vector(struct device *device, const struct vector_call *call,
                           struct vector_result *result);
hoist_status opencl_level3(struct device *device, int lane, const struct level3_call *call);
hoist_status opencl_batched_gemm(struct device *device, const struct level3_call *call,
                                 const struct batch *batch);
hoist_status opencl_factor_panel(struct device *device, const struct device_matrix *panel,
                                 char *pivots, int64_t top);
hoist_status opencl_swap_rows(struct device *device, const struct device_matrix *matrix,
                              const char *pivots, struct range rows, bool backwards);
hoist_status opencl_fused(struct device *device, const struct fused_call *call);
extern const struct sparse_routines opencl_sparse;

#endif
