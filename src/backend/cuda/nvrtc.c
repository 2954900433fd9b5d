#include "backend/cuda/nvrtc.h"

#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda/cublas.h"
#include "backend/cuda/search.h"

#define MEMBER(symbol, ...) int (*symbol)(__VA_ARGS__);
static struct {
    NVRTC_FUNCTIONS(MEMBER)
    const char *(*nvrtcGetErrorString)(int);
    int major, minor;
    void *library;
} nvrtc;

static hoist_status check(int code, const char *call, const char *function, int line) {
    if (code == 0)
        return HOIST_OK;
    record_error(HOIST_NVRTC_ERROR, code, function, __FILE__, line, "%s: %s (NVRTC status %d)",
                 call, nvrtc.nvrtcGetErrorString(code), code);
    return HOIST_NVRTC_ERROR;
}

#define NVRTC(symbol, ...) check(nvrtc.symbol(__VA_ARGS__), #symbol, __func__, __LINE__)

hoist_status nvrtc_load(void **library) {
    *library = nvrtc.library;
    if (*library)
        return HOIST_OK;
    void *cublas = NULL;
    TRY(cublas_load(NEWEST_CUDA, &cublas));
    TRY(search_nvrtc(cublas, library));
#define LOAD(symbol, ...) TRY(library_function(*library, #symbol, (any_function *)&nvrtc.symbol));
    NVRTC_FUNCTIONS(LOAD)
    LOAD(nvrtcGetErrorString, )
    TRY(NVRTC(nvrtcVersion, &nvrtc.major, &nvrtc.minor));
    search_nvrtc_builtins(*library, nvrtc.major, nvrtc.minor);
    nvrtc.library = *library;
    return HOIST_OK;
}

void nvrtc_version(char *version, size_t size) {
    snprintf(version, size, "%d.%d", nvrtc.major, nvrtc.minor);
}

/* The newest that NVRTC knows and the card can run. */
static hoist_status find_target(int capability, int *target) {
    int known[256];
    int count = 0;
    TRY(NVRTC(nvrtcGetNumSupportedArchs, &count));
    if (count > (int)COUNT_OF(known))
        return FAIL(HOIST_NVRTC_ERROR, "NVRTC names %d architectures", count);
    TRY(NVRTC(nvrtcGetSupportedArchs, known));
    *target = capability;
    for (int i = 0; i < count && known[i] <= capability; i++)
        *target = known[i];
    return HOIST_OK;
}

static hoist_status with_log(nvrtc_program program, hoist_status status) {
    size_t bytes = 0;
    char *log = nvrtc.nvrtcGetProgramLogSize(program, &bytes) == 0 ? malloc(bytes) : NULL;
    if (log && nvrtc.nvrtcGetProgramLog(program, log) == 0)
        status = FAIL_WITH_CODE(status, last_error()->vendor_code, "%s: %.*s",
                                last_error()->message, (int)strcspn(log, "\n"), log);
    free(log);
    return status;
}

static hoist_status compile(nvrtc_program program, char *options, bool is_native,
                            struct binary *binary) {
    const char *words[32];
    int count = 0;
    while (options && count < (int)COUNT_OF(words))
        words[count++] = strsep(&options, " ");
    hoist_status status = NVRTC(nvrtcCompileProgram, program, count, words);
    if (status != HOIST_OK)
        return with_log(program, status);
    TRY(is_native ? NVRTC(nvrtcGetCUBINSize, program, &binary->bytes)
                  : NVRTC(nvrtcGetPTXSize, program, &binary->bytes));
    binary->data = malloc(binary->bytes);
    if (!binary->data)
        return FAIL(HOIST_NO_MEMORY, "out of host memory");
    return is_native ? NVRTC(nvrtcGetCUBIN, program, binary->data)
                     : NVRTC(nvrtcGetPTX, program, binary->data);
}

hoist_status nvrtc_build(const char *source, const char *definitions, int capability,
                         struct binary *binary) {
    int target = 0;
    TRY(find_target(capability, &target));
    /* The driver finishes the job for a card that is newer than NVRTC. */
    bool is_native = target == capability;
    char compiler[512];
    int options_at = snprintf(compiler, sizeof compiler, "%d.%d ", nvrtc.major, nvrtc.minor);
    snprintf(compiler + options_at, sizeof compiler - (size_t)options_at,
             "--gpu-architecture=%s_%d --std=c++17 -w %s", is_native ? "sm" : "compute", target,
             definitions);
    uint64_t key = kernel_cache_key(source, compiler);
    *binary = kernel_cache_load(key);
    if (binary->data)
        return HOIST_OK;

    nvrtc_program program = NULL;
    TRY(NVRTC(nvrtcCreateProgram, &program, source, "hoist.cu", 0, NULL, NULL));
    hoist_status status = compile(program, compiler + options_at, is_native, binary);
    nvrtc.nvrtcDestroyProgram(&program);
    if (status == HOIST_OK)
        kernel_cache_store(key, *binary);
    return status;
}
