#include "offload/start_up.h"

#include <pthread.h>

#include "offload/lease.h"

static pthread_once_t machine_once = PTHREAD_ONCE_INIT;
static struct machine machine_before_start;

/* What the device would have saved so far had it been started, and then what its solver would. */
static _Atomic int64_t forgone_microseconds[2];

static void look_at_machine(void) {
    machine_before_start = machine_here();
}

struct machine current_machine(void) {
    pthread_once(&machine_once, look_at_machine);
    struct machine machine = machine_before_start;
    const struct device_info *device = lease_device_info();
    if (device)
        machine.device = device->speed;
    return machine;
}

double full_start_seconds(const struct options *options, bool with_solver) {
    const struct backend *backend = NULL;
    if (backend_for(options->backend, &backend) != HOIST_OK)
        return 0;
    return backend->start_seconds + (with_solver ? backend->solver->start_seconds : 0);
}

bool start_has_paid_off(const struct options *options, bool with_solver, double saving) {
    bool has_device = lease_device_info();
    if (options->offload == OFFLOAD_ALWAYS || (with_solver ? lease_has_solver() : has_device))
        return true;
    double cost = full_start_seconds(options, with_solver) -
                  (has_device ? full_start_seconds(options, false) : 0);
    return (double)(forgone_microseconds[has_device] += (int64_t)(1e6 * saving)) >= 1e6 * cost;
}
