/* A stand-in for NVRTC. Its "binary" is the options, from which the fake driver takes the
 * precision. Each compilation adds them as a line to the file that FAKE_NVRTC_LOG names. */
#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda/nvrtc.h"
#include "backend/fake_cuda.h"

#define DECLARE(symbol, ...) EXPORTED int symbol(__VA_ARGS__);
NVRTC_FUNCTIONS(DECLARE)
EXPORTED const char *nvrtcGetErrorString(int code);

enum { COMPILATION_FAILED = 6 };
static const char LOG[] = "hoist.cu(1): error: injected\nand more";

// NOLINTNEXTLINE(bugprone-reserved-identifier): the tag is NVRTC's
struct _nvrtcProgram {
    char options[512];
};

const char *nvrtcGetErrorString(int code) {
    return code == COMPILATION_FAILED ? "NVRTC_ERROR_COMPILATION" : "unknown";
}

int nvrtcVersion(int *major, int *minor) {
    *major = 13;
    *minor = 0;
    return 0;
}

int nvrtcGetNumSupportedArchs(int *count) {
    *count = getenv("FAKE_NVRTC_IS_OLD") ? 2 : 3;
    return 0;
}

int nvrtcGetSupportedArchs(int *capabilities) {
    int count = 0;
    nvrtcGetNumSupportedArchs(&count);
    memcpy(capabilities, (int[]){75, 86, 90}, (size_t)count * sizeof(int));
    return 0;
}

int nvrtcCreateProgram(nvrtc_program *program, const char *source, const char *name, int headers,
                       const char *const *texts, const char *const *names) {
    if (!strstr(source, "KERNEL") || !name || headers || texts || names)
        abort();
    *program = calloc(1, sizeof **program);
    return 0;
}

int nvrtcDestroyProgram(nvrtc_program *program) {
    free(*program);
    return 0;
}

int nvrtcCompileProgram(nvrtc_program program, int count, const char *const *options) {
    for (int i = 0, at = 0; i < count; i++)
        at += snprintf(program->options + at, sizeof program->options - (size_t)at, "%s ",
                       options[i]);
    const char *path = getenv("FAKE_NVRTC_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%s\n", program->options);
        fclose(log);
    }
    return getenv("FAKE_NVRTC_FAILS") ? COMPILATION_FAILED : 0;
}

int nvrtcGetProgramLogSize(nvrtc_program program, size_t *bytes) {
    (void)program;
    *bytes = sizeof LOG;
    return 0;
}

int nvrtcGetProgramLog(nvrtc_program program, char *log) {
    (void)program;
    memcpy(log, LOG, sizeof LOG);
    return 0;
}

int nvrtcGetPTXSize(nvrtc_program program, size_t *bytes) {
    *bytes = strlen(program->options) + 1;
    return 0;
}

int nvrtcGetPTX(nvrtc_program program, char *code) {
    memcpy(code, program->options, strlen(program->options) + 1);
    return 0;
}

int nvrtcGetCUBINSize(nvrtc_program program, size_t *bytes) {
    if (!strstr(program->options, "=sm_"))
        abort();
    return nvrtcGetPTXSize(program, bytes);
}

int nvrtcGetCUBIN(nvrtc_program program, char *code) {
    return nvrtcGetPTX(program, code);
}
