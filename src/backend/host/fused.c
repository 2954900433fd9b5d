/* Runs a fused kernel's groups on the host's cores. */
#include <stdatomic.h>

#include "backend/host/host.h"
#include "base/team.h"

struct round {
    host_group *run;
    const struct fused_call *call;
    atomic_long next_group;
};

static void take_groups(void *argument) {
    struct round *round = argument;
    for (long group = round->next_group++; group < round->call->groups; group = round->next_group++)
        round->run(round->call->job, group, round->call->groups);
}

static bool has_wide_vectors(void) {
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return false;
#endif
}

hoist_status host_fused(struct device *device, const struct fused_call *call) {
    enum { GROUPS_WORTH_A_THREAD = 4 };
    struct host_device *host = (struct host_device *)device;
    if (host->cores == 0)
        host->cores = (int)smaller(usable_cores(), MAX_TEAM);
    struct host_kernel kernel =
        (is_double(call->type) ? host_double_kernels : host_single_kernels)[call->kernel];
    struct round round = {has_wide_vectors() ? kernel.wide : kernel.narrow, call, 0};
    team_run((int)smaller(host->cores, divide_up(call->groups, GROUPS_WORTH_A_THREAD)), take_groups,
             &round, 0);
    return HOIST_OK;
}
