/* What the API leaves of the program's own state, and a forked child. Argument: BACKEND. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/testing.h"

/* Large enough for SuiteSparse to turn to METIS, if it were allowed to. */
enum { SIDE = 32, ORDER = SIDE * SIDE * SIDE, MOST_ENTRIES = 7 * ORDER };

static hoist_context *context;

static hoist_sparse *poisson(void) {
    static int32_t rows[MOST_ENTRIES];
    static int32_t columns[MOST_ENTRIES];
    static float values[MOST_ENTRIES];
    const int32_t steps[] = {0, 1, -1, SIDE, -SIDE, SIDE * SIDE, -SIDE * SIDE};
    hoist_sparse_arrays arrays = {HOIST_TRIPLETS, HOIST_FLOAT, HOIST_INT32, ORDER, ORDER, 0,
                                  NULL,           rows,        columns,     values};
    for (int32_t at = 0; at < MOST_ENTRIES; at++) {
        rows[arrays.entries] = at / 7;
        columns[arrays.entries] = at / 7 + steps[at % 7];
        values[arrays.entries] = at % 7 ? -1 : 6;
        arrays.entries += columns[arrays.entries] >= 0 && columns[arrays.entries] < ORDER;
    }
    hoist_sparse *a = NULL;
    assert_ok(hoist_sparse_create(context, &arrays, &a));
    return a;
}

static void ignore(int number, siginfo_t *about, void *registers) {
    (void)number, (void)about, (void)registers;
}

static void a_sparse_solve_keeps_signal_handlers_and_random_numbers(void **state) {
    (void)state;
    struct sigaction before = {.sa_sigaction = ignore, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction after;
    hoist_vector x;
    assert_ok(hoist_vector_create(context, HOIST_FLOAT, ORDER, &x));
    sigaction(SIGTERM, &before, NULL);
    sigaction(SIGTERM, NULL, &before);
    srandom(7);
    long next = random();
    srandom(7);
    assert_ok(hoist_sparse_solve(context, HOIST_SPARSE_CHOLESKY, poisson(), x, x));
    assert_int_equal(random(), next);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = SIG_DFL}, &after);
    assert_true(after.sa_sigaction == ignore);
    assert_int_equal(after.sa_flags, before.sa_flags);
}

static bool child_gets_only_the_host(hoist_backend backend) {
    hoist_vector x;
    hoist_context *own = NULL;
    alarm(20);
    bool is_host = backend == HOIST_HOST;
    return (hoist_vector_create(context, HOIST_FLOAT, 9, &x) == HOIST_OK) == is_host &&
           (hoist_open(backend, 0, &own) == HOIST_OK) == is_host &&
           hoist_open(HOIST_HOST, 0, &own) == HOIST_OK &&
           hoist_vector_create(own, HOIST_FLOAT, 9, &x) == HOIST_OK;
}

static void a_forked_child_is_refused_the_device(void **state) {
    (void)state;
    hoist_device device;
    assert_ok(hoist_describe(context, &device));
    pid_t child = fork();
    if (child == 0)
        _exit(child_gets_only_the_host(device.backend) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(int argc, char **argv) {
    context = open_or_skip(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forked_child_is_refused_the_device),
        cmocka_unit_test(a_sparse_solve_keeps_signal_handlers_and_random_numbers),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hoist_close(context);
    return failures;
}
