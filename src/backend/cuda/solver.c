/* The CUDA back end's solver: cuSOLVER, with LAPACK's results and within its own limits. */
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/device.h"

/* A workspace holds info, then gesvdp's V, then what cuSOLVER asks for. */
enum { ALIGNMENT = 256 };

static hoist_status start(struct device *device) {
    struct cuda_device *cuda = cuda_of(device);
    void *library = NULL;
    TRY(cusolver_load(&library));
    if (!cuda->pinned_info)
        TRY(cuda_backend.allocate_pinned(device, sizeof(int), &cuda->pinned_info));
    return cusolver_open(cuda->streams[MAIN_LANE], &cuda->solver);
}

/* Even the routines with 64-bit sizes index with 32 bits inside, in their operands or in their
 * workspace, and some then give a wrong answer with no error: getrf, and an SVD from n = 18919. */
static double largest_index(const struct lapack_call *call) {
    double a = (double)call->lda * (double)lapack_operand(call, LAPACK_A).columns;
    double b = (double)call->ldb * (double)lapack_operand(call, LAPACK_B).columns;
    switch (call->family) {
    case FAMILY_GESDD:
    case FAMILY_GESVD:
        return 6 * a;
    case FAMILY_SYEVD:
    case FAMILY_GEEV:
        return 4.1 * a;
    case FAMILY_ORMQR:
        return 2.5 * (a > b ? a : b);
    default:
        return a > b ? a : b;
    }
}

static size_t bytes_for_v(const struct lapack_call *call) {
    bool has_v = call->family == FAMILY_GESDD && call->job != 'N';
    return has_v ? (size_t)round_up(call->ldv * call->n * element_size(call->type), ALIGNMENT) : 0;
}

static hoist_status find_sizes(struct cuda_device *cuda, const struct lapack_call *call,
                               struct cusolver_buffers *sizes) {
    struct known_sizes *known = &cuda->solver_sizes[call->family];
    struct known_sizes asked = {
        .question = {call->type, call->m, call->n, call->k, call->lda, call->ldb, call->ldu,
                     call->ldv, call->job << 8 | call->uplo, call->job_u << 8 | call->job_v,
                     call->side, call->trans}};
    if (memcmp(known->question, asked.question, sizeof asked.question) != 0) {
        TRY(cusolver_call(&cuda->solver, call, sizes));
        asked.device_bytes = sizes->device_bytes;
        asked.host_bytes = sizes->host_bytes;
        *known = asked;
    }
    sizes->device_bytes = known->device_bytes;
    sizes->host_bytes = known->host_bytes;
    return HOIST_OK;
}

static hoist_status workspace(struct device *device, const struct lapack_call *call,
                              size_t *bytes) {
    if (largest_index(call) >= INT32_MAX)
        return FAIL(HOIST_TOO_LARGE, "too large for cuSOLVER's 32-bit indices");
    struct cusolver_buffers sizes = {0};
    TRY(find_sizes(cuda_of(device), call, &sizes));
    if (sizes.device_bytes / (size_t)element_size(call->type) >= INT32_MAX)
        return FAIL(HOIST_TOO_LARGE, "the workspace is too large for cuSOLVER's 32-bit indices");
    *bytes = ALIGNMENT + bytes_for_v(call) + sizes.device_bytes;
    return HOIST_OK;
}

static bool can_fail(enum family family) {
    return family != FAMILY_GETRS && family != FAMILY_GEQRF && family != FAMILY_ORGQR &&
           family != FAMILY_ORMQR;
}

static hoist_status launch(struct device *device, const struct lapack_call *call, char *memory,
                           struct cusolver_buffers *buffers) {
    buffers->info = (int *)memory;
    buffers->device = memory + ALIGNMENT + bytes_for_v(call);
    if (call->values)
        TRY(cuda_backend.clear(device, memory, sizeof(int)));
    struct lapack_call redirected = *call;
    if (bytes_for_v(call))
        redirected.v = memory + ALIGNMENT;
    TRY(cusolver_call(&cuda_of(device)->solver, &redirected, buffers));
    if (!bytes_for_v(call))
        return HOIST_OK;
    struct device_matrix v = {call->type, redirected.v, call->ldv, call->n, call->n};
    struct device_matrix adjoint = {call->type, call->v, call->ldv, call->n, call->n};
    return cuda_backend.copy(device, 'C', 1, &v, &adjoint);
}

static hoist_status run(struct device *device, const struct lapack_call *call, char *memory,
                        int64_t *info) {
    struct cuda_device *cuda = cuda_of(device);
    struct cusolver_buffers buffers = {0};
    TRY(find_sizes(cuda, call, &buffers));
    buffers.host = malloc(buffers.host_bytes + 1);
    if (!buffers.host)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    hoist_status status = launch(device, call, memory, &buffers);
    if (status == HOIST_OK && can_fail(call->family))
        status = DRIVER(cuMemcpyDtoHAsync_v2, cuda->pinned_info, (cuda_address)buffers.info,
                        sizeof(int), cuda->streams[MAIN_LANE]);
    /* Even after a failure, since work in flight may still use the host's buffer. */
    bool must_wait = buffers.host_bytes > 0 || can_fail(call->family);
    hoist_status waited = must_wait ? cuda_backend.finish(device, MAIN_LANE) : HOIST_OK;
    free(buffers.host);
    TRY(status);
    TRY(waited);
    int outcome = can_fail(call->family) ? *(int *)cuda->pinned_info : 0;
    if (outcome < 0)
        return FAIL(HOIST_CUSOLVER_ERROR, "cuSOLVER refused argument %d of %s", -outcome,
                    routine_name(lapack_routine(call)));
    /* gesvdp perturbs a matrix that is near singular, by far more than rounding would. */
    *info = buffers.perturbation != 0 ? 1 : outcome;
    return HOIST_OK;
}

const struct solver cuda_solver = {
    .start_seconds = 0.2,
    .start = start,
    .workspace = workspace,
    .run = run,
};
