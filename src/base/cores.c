#include "base/cores.h"

#include <dirent.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/signals.h"
#include "base/sysfs.h"

/* Over all threads: with OMP_PROC_BIND the calling thread has just one of the process's cores. */
static cpu_set_t process_affinity(void) {
    cpu_set_t all;
    CPU_ZERO(&all);
    sched_getaffinity(0, sizeof all, &all);
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return all;
    for (const struct dirent *task; (task = readdir(tasks));) {
        cpu_set_t one;
        if (sched_getaffinity((pid_t)strtol(task->d_name, NULL, 10), sizeof one, &one) == 0)
            CPU_OR(&all, &all, &one);
    }
    closedir(tasks);
    return all;
}

/* A parent's quota binds too, and a container may see only the top of its path. */
static int64_t quota_along(const char *root, const char *controller, const char *group) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s", root, controller, group);
    int64_t cores = INT_MAX;
    for (char *end = strchr(folder, '\0'); end && end >= folder + strlen(root);
         end = strrchr(folder, '/')) {
        *end = '\0';
        long quota = sysfs_number(folder, *controller ? "cpu.cfs_quota_us" : "cpu.max", 0);
        long period = *controller ? sysfs_number(folder, "cpu.cfs_period_us", 0)
                                  : sysfs_number(folder, "cpu.max", 1);
        if (quota > 0 && period > 0)
            cores = smaller(cores, larger(quota / period, 1));
    }
    return cores;
}

int cgroup_cores(const char *membership, const char *cgroup_root) {
    int64_t cores = INT_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return (int)cores;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        const char *group = strchr(line, '/');
        if (group && strncmp(line, "0::", 3) == 0)
            cores = smaller(cores, quota_along(cgroup_root, "", group));
        else if (group && (strstr(line, ":cpu:") || strstr(line, ":cpu,") || strstr(line, ",cpu:")))
            cores = smaller(cores, quota_along(cgroup_root, "/cpu", group));
    }
    fclose(file);
    return (int)cores;
}

int usable_cores(void) {
    cpu_set_t affinity = process_affinity();
    return (int)smaller(larger(CPU_COUNT(&affinity), 1),
                        cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup"));
}

hoist_status start_thread(pthread_t *thread, const char *name, void *(*run)(void *),
                          void *argument) {
    sigset_t before = block_all_signals();
    int error = pthread_create(thread, NULL, run, argument);
    restore_signals(&before);
    if (error)
        return FAIL_WITH_CODE(HOIST_SYSTEM_ERROR, error, "cannot start a thread: %s",
                              strerror(error));
    cpu_set_t affinity = process_affinity();
    pthread_setaffinity_np(*thread, sizeof affinity, &affinity);
    pthread_setname_np(*thread, name);
    return HOIST_OK;
}
