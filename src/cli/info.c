#include <stdio.h>
#include <string.h>

#include "backend/backend.h"
#include "base/text.h"
#include "cli/commands.h"
#include "transfer/watch.h"

static void show_library(const struct library_info *library) {
    if (!library->path)
        printf("  %-9s missing: %s\n  %-9s to get it: %s\n", library->name, library->error.message,
               "", library->remedy);
    else if (library->version[0])
        printf("  %-9s %s (%s)\n", library->name, library->path, library->version);
    else
        printf("  %-9s %s\n", library->name, library->path);
}

/* Returns whether it is a GPU. */
static bool show_device(const struct backend *backend, int index) {
    struct device_info device;
    printf("  device %-2d ", index);
    if (backend->describe(index, &device) != HOIST_OK) {
        printf("unusable: %s\n", last_error()->message);
        return false;
    }
    printf("%s, %zu MiB", device.name, device.memory / MIB);
    if (device.capability_major)
        printf(", compute capability %d.%d", device.capability_major, device.capability_minor);
    if (!device.has_fp64)
        printf(", single precision only");
    if (device.is_gpu)
        printf("\n  %-9s modelled at %.1f TFLOP/s in single precision, "
               "%.1f in double, and %.0f GB/s over the link",
               "", device.speed.single_flops / 1e12, device.speed.double_flops / 1e12,
               device.speed.link_bytes / 1e9);
    else if (backend != &host_backend)
        printf(", not a GPU");
    printf("\n");
    return device.is_gpu;
}

/* Returns whether the back end has a GPU, and all that it needs. */
static bool show_backend(const struct backend *backend) {
    printf("\n%s\n", backend->name);
    struct library_info libraries[MAX_LIBRARIES];
    int library_count = backend->survey(libraries);
    bool complete = true;
    for (int i = 0; i < library_count; i++) {
        show_library(&libraries[i]);
        complete &= libraries[i].path || libraries[i].is_optional;
    }
    int device_count = 0;
    hoist_status status = backend->count_devices(&device_count);
    if (status != HOIST_OK) {
        printf("  no device%s%s\n", complete ? ": " : "", complete ? last_error()->message : "");
        return false;
    }
    bool has_gpu = false;
    for (int index = 0; index < device_count; index++)
        has_gpu |= show_device(backend, index);
    return complete && has_gpu;
}

int command_info(char **arguments) {
    if (arguments[0] && strcmp(arguments[0], "--help") == 0)
        return command_help(arguments);
    if (arguments[0]) {
        say("unexpected argument '%s': info takes none", arguments[0]);
        return EXIT_USAGE;
    }
    puts("hoist " HOIST_VERSION);
    bool has_cuda = show_backend(&cuda_backend);
    bool has_opencl = show_backend(&opencl_backend);
    show_backend(&host_backend);
    if (watch_probe() == HOIST_OK)
        puts("\nWrite tracking is available, so reused matrices can stay on the device.");
    else
        printf("\nWrite tracking is not available, so no matrix stays on the device: %s\n",
               last_error()->message);
    if (has_cuda || has_opencl)
        printf("\n`hoist run` will use %s.\n", has_cuda ? "cuda" : "opencl");
    else
        puts("\nNo usable GPU: `hoist run` will offload nothing.");
    return 0;
}
