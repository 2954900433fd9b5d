#include "transfer/mappings.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Calls `look` on each line, until one fails. */
static hoist_status each_line(const char *path, hoist_status (*look)(const char *, void *),
                              void *context) {
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL(HOIST_SYSTEM_ERROR, "cannot read %s", path);
    char *line = NULL;
    size_t capacity = 0;
    hoist_status status = HOIST_OK;
    while (status == HOIST_OK && getline(&line, &capacity, file) > 0)
        status = look(line, context);
    if (status == HOIST_OK && !feof(file))
        status = FAIL(HOIST_SYSTEM_ERROR, "cannot read all of %s", path);
    free(line);
    fclose(file);
    return status;
}

/* RDMA counts its pins as VmPin, and VFIO as VmLck. Neither says where they are. */
static hoist_status look_for_pins(const char *line, void *unused) {
    (void)unused;
    bool is_count = strncmp(line, "VmPin:", 6) == 0 || strncmp(line, "VmLck:", 6) == 0;
    if (is_count && strtol(line + 6, NULL, 10) > 0)
        return FAIL(HOIST_SYSTEM_ERROR, "the process has pinned or locked memory");
    return HOIST_OK;
}

static const char RING[] = "anon_inode:[io_uring]";

static hoist_status look_for_no_buffers(const char *line, void *has_none) {
    *(bool *)has_none |= strcmp(line, "UserBufs:\t0\n") == 0;
    return HOIST_OK;
}

/* io_uring's pins do not always count as VmPin, so each ring must say that it has no buffers. One
 * that is mapped but has no descriptor cannot. */
static hoist_status check_rings(bool is_one_mapped) {
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return FAIL(HOIST_SYSTEM_ERROR, "cannot read /proc/self/fd");
    int folder = dirfd(descriptors);
    bool has_none = folder >= 0;
    int rings = 0;
    for (struct dirent *entry; has_none && (entry = readdir(descriptors));) {
        char text[sizeof entry->d_name + 32] = "";
        if (readlinkat(folder, entry->d_name, text, sizeof RING) < 0 || strcmp(text, RING) != 0)
            continue;
        snprintf(text, sizeof text, "/proc/self/fdinfo/%s", entry->d_name);
        has_none = false;
        each_line(text, look_for_no_buffers, &has_none);
        rings++;
    }
    closedir(descriptors);
    if (!has_none || (is_one_mapped && rings == 0))
        return FAIL(HOIST_SYSTEM_ERROR, "the process may have pinned memory for io_uring");
    return HOIST_OK;
}

struct walk {
    struct range pages;
    int64_t vouched_end;
    struct range around;
    bool has_nvidia, has_nvidia_opencl, has_vulkan, has_ring;
};

/* "start-end rw-p offset device inode name", with device 00:00 and inode 0 if it is anonymous. */
static hoist_status look_at_mapping(const char *line, void *context) {
    struct walk *walk = context;
    walk->has_nvidia |= strstr(line, " /dev/nvidia") != NULL;
    walk->has_nvidia_opencl |= strstr(line, "/libnvidia-opencl.so") != NULL;
    walk->has_vulkan |= strstr(line, "/libvulkan") != NULL;
    walk->has_ring |= strstr(line, RING) != NULL;
    char *rest = NULL;
    int64_t start = (int64_t)strtoull(line, &rest, 16);
    int64_t end = (int64_t)strtoull(rest + 1, &rest, 16);
    if (start > walk->vouched_end || end <= walk->vouched_end ||
        walk->vouched_end >= range_end(walk->pages))
        return HOIST_OK;
    static const char anonymous[] = "p 00000000 00:00 0 ";
    if (strncmp(rest + strlen(" rwx"), anonymous, strlen(anonymous)) != 0)
        return HOIST_OK;
    struct range *around = &walk->around;
    *around = range_between(around->count ? around->first : start, end);
    walk->vouched_end = end;
    return HOIST_OK;
}

hoist_status mappings_check(struct range pages, struct range *around) {
    struct walk walk = {pages, .vouched_end = pages.first};
    TRY(each_line("/proc/self/status", look_for_pins, NULL));
    TRY(each_line("/proc/self/maps", look_at_mapping, &walk));
    TRY(check_rings(walk.has_ring));
    if (walk.vouched_end < range_end(pages))
        return FAIL(HOIST_SYSTEM_ERROR, "the matrix is in a shared or file-backed mapping");
    if (walk.has_nvidia && (walk.has_nvidia_opencl || walk.has_vulkan))
        return FAIL(HOIST_SYSTEM_ERROR, "NVIDIA's OpenCL and Vulkan pin memory without a trace");
    *around = walk.around;
    return HOIST_OK;
}
