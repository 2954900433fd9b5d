/* Every operation of hoist.h against plain loops.
 *
 * Arguments: BACKEND [PRECISIONS [FILTER]], such as `opencl sd '*gemm*'`.
 * HOIST_TEST_SIZE sets the order of the large cases, and HOIST_TEST_REPEATS multiplies the rounds.
 */
#include "operand.h"

enum { MAX_TESTS = 512 };

struct job {
    const struct check *check;
    hoist_type type;
    char name[64];
};

static struct job jobs[MAX_TESTS];
static struct CMUnitTest tests[MAX_TESTS];
static size_t test_count;

static void end_trial(void) {
    trial.notes[0] = '\0';
    free_operands();
    free_scratch();
}

static void run_rounds(void **state) {
    const struct job *job = *state;
    for (int round = 0; round < job->check->rounds * setting("HOIST_TEST_REPEATS", 1); round++) {
        trial_begin(job->check->name, job->type, round);
        job->check->run();
        expect_inputs_unchanged();
        end_trial();
    }
}

static int report_unfinished_trial(void **state) {
    (void)state;
    if (trial.notes[0])
        print_error("in %s\n", trial.notes);
    end_trial();
    return 0;
}

static void add_tests(const struct check *checks, char letter, hoist_type type) {
    for (const struct check *check = checks; check->name; check++) {
        if (check->is_real_only && type != HOIST_FLOAT && type != HOIST_DOUBLE)
            continue;
        assert_true(test_count < MAX_TESTS);
        struct job *job = &jobs[test_count];
        *job = (struct job){.check = check, .type = type};
        snprintf(job->name, sizeof job->name, "%c_%s", letter, check->name);
        tests[test_count++] =
            (struct CMUnitTest){job->name, run_rounds, NULL, report_unfinished_trial, job};
    }
}

int main(int argc, char **argv) {
    static const struct {
        char letter;
        hoist_type type;
        bool needs_fp64;
    } precisions[] = {{'s', HOIST_FLOAT, false},
                      {'d', HOIST_DOUBLE, true},
                      {'c', HOIST_COMPLEX_FLOAT, false},
                      {'z', HOIST_COMPLEX_DOUBLE, true}};
    const struct check *const groups[] = {
        array_checks,          level1_checks,      level2_checks,   level3_checks,
        batch_checks,          solver_checks,      spectrum_checks, solver_status_checks,
        sparse_product_checks, sparse_solve_checks};
    context = open_or_skip(argc, argv);
    hoist_device device;
    HOIST_CHECK(hoist_describe(context, &device));
    for (size_t i = 0; i < COUNT_OF(precisions); i++) {
        bool is_wanted = argc <= 2 || strchr(argv[2], precisions[i].letter);
        if (is_wanted && (device.has_fp64 || !precisions[i].needs_fp64))
            for (size_t group = 0; group < COUNT_OF(groups); group++)
                add_tests(groups[group], precisions[i].letter, precisions[i].type);
    }
    if (argc > 3)
        cmocka_set_test_filter(argv[3]);
    int failures = _cmocka_run_group_tests(device.name, tests, test_count, NULL, NULL);
    hoist_close(context);
    if (test_count == 0)
        return EXIT_SKIPPED;
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
