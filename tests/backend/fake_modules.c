/* The fake driver's kernels. The fused ones are the host's, and the screen is sure of no point. */
#include <stdlib.h>

#include "backend/fake_cuda.h"
#include "backend/host/host.h"

#include "backend/cuda/screen.h"

#define DECLARE(symbol, ...) EXPORTED int symbol(__VA_ARGS__);
DRIVER_FUNCTIONS(DECLARE)

enum { PACK_CENTROIDS = FUSED_COUNT, SCREEN_POINTS, FUNCTION_COUNT };
enum { NOT_FOUND = 500 };

struct CUfunc_st {
    int kernel;
    bool is_double;
};

struct CUmod_st {
    struct CUfunc_st functions[FUNCTION_COUNT];
};

struct launch {
    struct CUfunc_st function;
    long groups;
    union {
        union any_job fused;
        struct screen_job screen;
    } job;
};

int cuModuleLoadData(cuda_module *module, const void *image) {
    int code = fake_cuda_begin_call();
    if (code)
        return code;
    *module = malloc(sizeof **module);
    for (int i = 0; i < FUNCTION_COUNT; i++)
        (*module)->functions[i] = (struct CUfunc_st){i, strstr(image, "-DIS_DOUBLE=1")};
    return 0;
}

int cuModuleUnload(cuda_module module) {
    free(module);
    return 0;
}

static const char *name_of(int kernel) {
    if (kernel < FUSED_COUNT)
        return fused_signatures[kernel].name;
    return kernel == PACK_CENTROIDS ? "pack_centroids" : "screen_points";
}

int cuModuleGetFunction(cuda_function *function, cuda_module module, const char *name) {
    int code = fake_cuda_begin_call();
    for (int i = 0; code == 0 && i < FUNCTION_COUNT; i++)
        if (strcmp(name, name_of(i)) == 0) {
            *function = &module->functions[i];
            return 0;
        }
    return code ? code : NOT_FOUND;
}

/* In reverse, since a card's list has no order. */
static void pass_all_on(const struct screen_job *job) {
    const struct nearest_job *nearest = &job->nearest;
    for (long i = nearest->is_listed ? *(int *)nearest->listed : nearest->n; i-- > 0;)
        ((int *)job->unsure)[(*(int *)job->unsure_count)++] =
            nearest->is_listed ? ((int *)nearest->list)[i] : (int)i;
}

static void run(const void *data) {
    const struct launch *launch = data;
    int kernel = launch->function.kernel;
    if (kernel == SCREEN_POINTS)
        pass_all_on(&launch->job.screen);
    const struct host_kernel *kernels =
        launch->function.is_double ? host_double_kernels : host_single_kernels;
    for (long group = launch->groups; kernel < FUSED_COUNT && group-- > 0;)
        kernels[kernel].narrow(&launch->job, group, launch->groups);
}

int cuLaunchKernel(cuda_function function, unsigned groups, unsigned groups_y, unsigned groups_z,
                   unsigned items, unsigned items_y, unsigned items_z, unsigned shared_bytes,
                   cuda_stream stream, void **arguments, void **extra) {
    bool is_fused = function->kernel < FUSED_COUNT;
    if (groups == 0 || groups_y * groups_z * items_y * items_z != 1 || shared_bytes || extra ||
        (is_fused && items != GROUP_SIZE))
        abort();
    struct launch launch = {*function, .groups = groups};
    memcpy(&launch.job, arguments[0],
           is_fused ? fused_signatures[function->kernel].job_bytes : sizeof(struct screen_job));
    return fake_cuda_enqueue(stream, run, &launch, sizeof launch);
}

/* The real NVRTC asks any driver that it finds for its cache. */
EXPORTED int cuGetExportTable(const void **table, const void *name) {
    (void)name;
    *table = NULL;
    return NOT_FOUND;
}
