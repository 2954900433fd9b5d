#include "backend/cuda/modules.h"

#include <stdlib.h>

#include "backend/cuda/nvrtc.h"

struct module {
    struct module *next;
    cuda_module loaded;
    const char *source;
    char definitions[];
};

static hoist_status load(const struct device_info *info, struct module *module) {
    struct binary binary = {0};
    hoist_status status =
        nvrtc_build(module->source, module->definitions,
                    10 * info->capability_major + info->capability_minor, &binary);
    if (status == HOIST_OK)
        status = DRIVER(cuModuleLoadData, &module->loaded, binary.data);
    free(binary.data);
    return status;
}

static hoist_status add_module(struct cuda_device *cuda, const char *source,
                               const char *definitions) {
    size_t bytes = strlen(definitions) + 1;
    struct module *module = malloc(sizeof *module + bytes);
    if (!module)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    *module = (struct module){cuda->modules, NULL, source};
    memcpy(module->definitions, definitions, bytes);
    hoist_status status = load(&cuda->device.info, module);
    if (status == HOIST_OK)
        cuda->modules = module;
    else
        free(module);
    return status;
}

hoist_status find_function(struct cuda_device *cuda, const char *source, const char *definitions,
                           const char *name, cuda_function *function) {
    const struct module *module = cuda->modules;
    while (module && (module->source != source || strcmp(module->definitions, definitions) != 0))
        module = module->next;
    if (!module) {
        TRY(add_module(cuda, source, definitions));
        module = cuda->modules;
    }
    return DRIVER(cuModuleGetFunction, function, module->loaded, name);
}

hoist_status launch_function(struct cuda_device *cuda, cuda_function function, int64_t groups,
                             int group_size, const void *job) {
    return DRIVER(cuLaunchKernel, function, (unsigned)groups, 1, 1, (unsigned)group_size, 1, 1, 0,
                  cuda->streams[MAIN_LANE], (void *[]){(void *)job}, NULL);
}

void unload_modules(struct cuda_device *cuda) {
    for (struct module *module = cuda->modules; module; module = cuda->modules) {
        cuda->modules = module->next;
        driver.cuModuleUnload(module->loaded);
        free(module);
    }
}

hoist_status cuda_start_fused(void) {
    return nvrtc_load(&(void *){NULL});
}

hoist_status cuda_fused(struct device *device, const struct fused_call *call) {
    struct cuda_device *cuda = cuda_of(device);
    cuda_function *function = &cuda->fused_kernels[call->kernel][call->type];
    if (!*function)
        TRY(find_function(cuda, fused_source,
                          is_double(call->type) ? "-DIS_DOUBLE=1" : "-DIS_DOUBLE=0",
                          fused_signatures[call->kernel].name, function));
    return launch_function(cuda, *function, call->groups, GROUP_SIZE, call->job);
}
