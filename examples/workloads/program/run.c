#include "run.h"

#include "../input/messages.h"
#include "command_line.h"
#include "output.h"

#include <string.h>

enum { EXIT_NOT_CONVERGED = 3 };

static hoist_backend backend_named(const char *name) {
    for (hoist_backend backend = HOIST_CUDA; backend <= HOIST_HOST; backend++)
        if (strcmp(name, hoist_backend_name(backend)) == 0)
            return backend;
    tell(NULL, 0, "--backend takes cuda, opencl or host, not '%s'", name);
    exit(EXIT_MISUSE);
}

hoist_context *open_device(const char *backend) {
    hoist_context *context;
    hoist_device device;
    if (hoist_open(backend ? backend_named(backend) : HOIST_BEST, 0, &context) != HOIST_OK)
        FAIL(NULL, 0, "%s", hoist_last_error()->message);
    HOIST_CHECK(hoist_describe(context, &device));
    printf("device: %s (%s)\n", device.name, hoist_backend_name(device.backend));
    return context;
}

void require_result(hoist_status status, const char *path) {
    if (status != HOIST_OK && status != HOIST_NOT_CONVERGED)
        FAIL(path, 0, "%s", hoist_last_error()->message);
}

int finish(hoist_context *context, hoist_status status, const char *path) {
    flush_output(stdout, "standard output");
    if (status != HOIST_OK)
        tell(path, 0, "not converged: %s", hoist_last_error()->message);
    hoist_close(context);
    return status == HOIST_OK ? EXIT_SUCCESS : EXIT_NOT_CONVERGED;
}
