#include "offload/start_up.h"

#include <pthread.h>

#include "offload/lease.h"

static pthread_once_t machine_once = PTHREAD_ONCE_INIT;
static struct machine machine_before_start;

/* What the device would have saved so far had it been started, and then what its solver would. */
static _Atomic int64_t forgone_microseconds[2];

/* The same once it has started, for the kernels of each precision. */
static _Atomic int64_t forgone_in_type[TYPE_COUNT];

static void look_at_machine(void) {
    machine_before_start = machine_here();
}

struct machine current_machine(void) {
    pthread_once(&machine_once, look_at_machine);
    struct machine machine = machine_before_start;
    const struct device *device = lease_device();
    if (device)
        machine.device = device->info.speed;
    return machine;
}

const struct backend *current_backend(const struct options *options) {
    const struct device *device = lease_device();
    return device ? device->backend : backend_for(options->backend);
}

const char *backend_name(const struct options *options) {
    bool in_use = options->backend != BACKEND_AUTO || lease_device();
    return in_use ? current_backend(options)->name : "none";
}

bool device_lacks(enum element_type type) {
    const struct device *device = lease_device();
    return device && is_double(type) && !device->info.has_fp64;
}

double full_start_seconds(const struct options *options, bool with_solver) {
    const struct backend *backend = current_backend(options);
    return backend->start_seconds +
           (with_solver && backend->solver ? backend->solver->start_seconds : 0);
}

bool start_has_paid_off(const struct options *options, bool with_solver, double saving) {
    bool has_device = lease_device();
    if (options->offload == OFFLOAD_ALWAYS || (with_solver ? lease_has_solver() : has_device))
        return true;
    double cost = full_start_seconds(options, with_solver) -
                  (has_device ? full_start_seconds(options, false) : 0);
    return (double)(forgone_microseconds[has_device] += (int64_t)(1e6 * saving)) >= 1e6 * cost;
}

bool compiling_has_paid_off(const struct options *options, enum element_type type, double saving) {
    double cost = 1e6 * current_backend(options)->compile_seconds;
    return options->offload == OFFLOAD_ALWAYS || (double)forgone_in_type[type] >= cost ||
           (double)(forgone_in_type[type] += (int64_t)(1e6 * saving)) >= cost;
}
