#include "intercept/process.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/signals.h"
#include "intercept/registry.h"
#include "offload/cost.h"
#include "offload/lease.h"
#include "offload/reuse.h"
#include "offload/start_up.h"

_Atomic uint64_t unvisited_work;

static pthread_once_t configured = PTHREAD_ONCE_INIT;
static struct options options;
static pid_t launched_pid;

/* The process that the counts belong to, until it has reported. A vfork child shares them. */
static _Atomic pid_t reporter;

static void after_fork(void) {
    if (is_counting(&options))
        report_clear();
    reporter = getpid();
    lease_after_fork();
    reuse_after_fork();
}

static void configure(void) {
    int callers_errno = errno;
    if (options_from_environment(&options) != HOIST_OK) {
        say("%s; nothing is offloaded", last_error()->message);
        options.offload = OFFLOAD_NEVER;
    }
    const char *launched = getenv(LAUNCHED_PID_VARIABLE);
    launched_pid = launched ? (pid_t)strtol(launched, NULL, 10) : 0;
    reporter = getpid();
    pthread_atfork(NULL, NULL, after_fork);
    if (!is_counting(&options) && options.offload != OFFLOAD_ALWAYS)
        unvisited_work = options.offload == OFFLOAD_NEVER ? UINT64_MAX : SMALLEST_WORK;
    errno = callers_errno;
}

const struct options *process_options(void) {
    pthread_once(&configured, configure);
    return &options;
}

/* The program may change its environment later. Another constructor may yet call BLAS sooner. */
__attribute__((constructor)) static void at_load(void) {
    process_options();
}

/* This may run in a signal handler, where strerror may not. */
static void append_report(const struct text *line) {
    int file = open(options.report, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0 || !text_write(line, file))
        say("cannot write the report to %s (errno %d)", options.report, errno);
    if (file >= 0)
        close(file);
}

static void write_report(void) {
    static char buffer[128 * KIB];
    struct report_context context = {backend_name(&options), hoist_registry.skipped,
                                     hoist_registry.skipped_count};
    bool has_news = report_has_calls() || context.skipped_count > 0;
    if (options.report[0] && has_news) {
        struct text line = TEXT_IN(buffer);
        report_as_json(&line, &context);
        append_report(&line);
    }
    if (options.summary && (has_news || getpid() == launched_pid)) {
        struct text table = TEXT_IN(buffer);
        report_as_table(&table, &context);
        text_write(&table, STDERR_FILENO);
    }
}

__attribute__((destructor)) static void report_once(void) {
    if (!is_counting(&options))
        return;
    sigset_t before = block_all_signals();
    if (atomic_compare_exchange_strong(&reporter, &(pid_t){getpid()}, 0))
        write_report();
    restore_signals(&before);
}

static void report_and_terminate(int number) {
    /* A handler that the program installed later may have passed the signal on to this one. */
    struct sigaction current;
    if (sigaction(number, NULL, &current) != 0 || current.sa_handler != report_and_terminate)
        return;
    report_once();
    signal(number, SIG_DFL);
    raise(number);
}

/* SIGTERM is how Python's Pool and R's mclapply end their workers, and batch systems a job. */
static void arm_report(void) {
    struct sigaction current;
    if (sigaction(SIGTERM, NULL, &current) == 0 && current.sa_handler == SIG_DFL)
        sigaction(SIGTERM, &(struct sigaction){.sa_handler = report_and_terminate}, NULL);
    at_quick_exit(report_once);
}

void process_expect_report(void) {
    static pthread_once_t armed = PTHREAD_ONCE_INIT;
    pthread_once(&armed, arm_report);
}

/* Forked workers, such as those of Python's multiprocessing, end here and run no destructor. */
EXPORTED void _exit(int status) {
    report_once();
    for (;;)
        syscall(SYS_exit_group, status);
}

EXPORTED void _Exit(int status) {
    _exit(status);
}
