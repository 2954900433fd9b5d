#include "offload/lease.h"

#include <stdlib.h>
#include <time.h>

#include "base/cores.h"
#include "base/signals.h"

enum { IDLE_SECONDS = 3, START_PATIENCE_SECONDS = 5, ERRORS_TOLERATED = 3 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic enum route outlook = OFFLOADED;
static atomic_bool start_attempted;
static struct link *_Atomic started_link;
static atomic_bool solver_started, solver_missing;
static _Thread_local bool held_here;

/* Under the lock. */
static bool has_janitor;
static uint64_t leases;
static int errors;
static bool complained;
static bool routine_used[ROUTINE_COUNT];

enum route lease_outlook(void) {
    return outlook;
}

enum route lease_solver_outlook(void) {
    return outlook == OFFLOADED && solver_missing ? STAY_NO_SOLVER : outlook;
}

bool lease_has_solver(void) {
    return solver_started;
}

const struct device *lease_device(void) {
    const struct link *link = started_link;
    return link ? link->device : NULL;
}

static void complain_once(const char *consequence) {
    if (!complained)
        say("%s: %s", consequence, last_error()->message);
    complained = true;
}

/* Once the program has stopped calling, gives back the device memory, which it may want itself, and
 * ends all of Hoist's threads, which would outlive a main thread that calls pthread_exit. */
static void *janitor_main(void *argument) {
    struct link *link = argument;
    const struct backend *backend = link->device->backend;
    pthread_mutex_lock(&lock);
    for (uint64_t seen = 0; seen != leases;) {
        seen = leases;
        pthread_mutex_unlock(&lock);
        nanosleep(&(struct timespec){.tv_sec = IDLE_SECONDS}, NULL);
        pthread_mutex_lock(&lock);
    }
    if (outlook != STAY_EXITING && backend->enter(link->device) == HOIST_OK) {
        link_release_arena(link);
        residents_release(&link->residents, link->device);
        backend->leave(link->device);
    }
    copiers_end_threads(link->copiers);
    has_janitor = false;
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void keep_janitor(void) {
    pthread_t janitor;
    if (!has_janitor &&
        start_thread(&janitor, "hoist-idle", janitor_main, started_link) == HOIST_OK) {
        pthread_detach(janitor);
        has_janitor = true;
    }
}

/* The vendor's exit handlers must find no call in flight, and none may follow them. */
static void before_exit(void) {
    if (outlook == STAY_FORKED)
        return;
    outlook = STAY_EXITING;
    if (!held_here) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
}

static hoist_status open_link(const struct options *options, int cores, struct link **link) {
    struct device *device = NULL;
    TRY(backend_open_chosen(options, &device));
    TRY(link_open(device, cores - 1, USUAL_CHUNK_BYTES, link));
    (*link)->memory_limit = options->memory_limit;
    return HOIST_OK;
}

static void start(const struct options *options, int cores) {
    start_attempted = true;
    /* Once for an exit during the start, and once to come before the handlers that it adds. */
    atexit(before_exit);
    /* The driver's threads inherit this mask, and so leave the program's signals to it. */
    sigset_t before = block_all_signals();
    struct link *link = NULL;
    hoist_status status = open_link(options, cores, &link);
    restore_signals(&before);
    if (status != HOIST_OK) {
        outlook = status == HOIST_NO_MEMORY ? STAY_NO_MEMORY : STAY_NO_DEVICE;
        complain_once("no device, so all calls stay on the CPU");
        return;
    }
    atexit(before_exit);
    started_link = link;
}

static void unlock(void) {
    held_here = false;
    pthread_mutex_unlock(&lock);
}

static void give_up(void) {
    if (outlook == OFFLOADED)
        outlook = STAY_DEVICE_ERROR;
}

/* A start needs the loader's lock, which this very thread holds if it is in a constructor. */
static bool lock_unless_start_is_stuck(void) {
    if (!started_link) {
        struct timespec deadline = {.tv_sec = time(NULL) + START_PATIENCE_SECONDS};
        if (pthread_mutex_timedlock(&lock, &deadline) == 0)
            return true;
        if (!started_link)
            return false;
    }
    return pthread_mutex_lock(&lock) == 0;
}

enum route lease_take(const struct options *options, int cores, struct link **link) {
    if (!lock_unless_start_is_stuck())
        return STAY_START_UP;
    held_here = true;
    if (outlook == OFFLOADED && !start_attempted)
        start(options, cores);
    if (outlook == OFFLOADED) {
        *link = started_link;
        if ((*link)->device->backend->enter((*link)->device) == HOIST_OK)
            return OFFLOADED;
        complain_once("the device is lost, so calls stay on the CPU");
        give_up();
    }
    unlock();
    return outlook;
}

bool lease_is_held_here(void) {
    return held_here;
}

hoist_status lease_start_solver(void) {
    if (solver_started)
        return HOIST_OK;
    struct device *device = started_link->device;
    const struct solver *solver = device->backend->solver;
    sigset_t before = block_all_signals();
    hoist_status status = solver ? solver->start(device) : HOIST_OK;
    restore_signals(&before);
    solver_started = status == HOIST_OK;
    solver_missing = status == HOIST_NO_LIBRARY;
    return status;
}

struct thread_pool lease_pool(const struct cpu_blas *blas) {
    /* A back end that computes with a BLAS may need those very threads. */
    return started_link->device->backend->computes_with_cpu_blas ? (struct thread_pool){0}
                                                                 : cpu_blas_pool(blas);
}

enum route lease_return(enum routine routine, hoist_status status) {
    struct device *device = started_link->device;
    enum route route = OFFLOADED;
    if (status == HOIST_NO_LIBRARY) {
        route = STAY_NO_SOLVER;
        complain_once("LAPACK stays on the CPU");
    } else if (status != HOIST_OK) {
        route = status == HOIST_NO_MEMORY ? STAY_NO_MEMORY : STAY_DEVICE_ERROR;
        complain_once("the CPU takes over a call from the device");
        errors += route == STAY_DEVICE_ERROR;
        if (device_drain(device) != HOIST_OK || errors >= ERRORS_TOLERATED)
            give_up();
    }
    residents_end_call(&started_link->residents, device);
    device->backend->leave(device);
    /* A routine's first use may add the vendor's exit handlers, and the last added runs first. */
    if (!routine_used[routine])
        atexit(before_exit);
    routine_used[routine] = true;
    leases++;
    keep_janitor();
    unlock();
    return route;
}

void lease_after_fork(void) {
    /* Its holder may be a thread that the child does not have. */
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (start_attempted && outlook != STAY_NO_DEVICE)
        outlook = STAY_FORKED;
}
