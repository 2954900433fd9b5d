/* How a failure reaches the caller: its text, its record, the handler and the macros. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/testing.h"

static hoist_context *context;

static hoist_status refused_call(void) {
    hoist_vector vector;
    return hoist_vector_create(context, HOIST_DOUBLE, -1, &vector);
}

static void every_status_has_words_of_its_own(void **state) {
    (void)state;
    for (int status = HOIST_OK; status <= HOIST_NVRTC_ERROR + 1; status++) {
        assert_true(strlen(hoist_strerror(status)) > 0);
        for (int earlier = HOIST_OK; earlier < status; earlier++)
            assert_string_not_equal(hoist_strerror(status), hoist_strerror(earlier));
    }
    assert_non_null(hoist_strerror(-1));
}

static void the_record_says_where_and_outlasts_successes(void **state) {
    (void)state;
    assert_int_equal(refused_call(), HOIST_BAD_ARGUMENT);
    hoist_error recorded = *hoist_last_error();
    assert_true(recorded.function[0] && recorded.file[0] && recorded.line > 0);
    assert_int_equal(recorded.vendor_code, 0);
    assert_null(strchr(recorded.message, '\n'));

    /* Listing tries back ends that may be missing, which is no failure of the caller's. */
    int count = 0;
    hoist_context *best = NULL;
    assert_ok(hoist_list_devices(NULL, 0, &count));
    assert_ok(hoist_open(HOIST_BEST, 0, &best));
    assert_ok(hoist_wait(best));
    hoist_close(best);
    assert_int_equal(hoist_last_error()->status, HOIST_BAD_ARGUMENT);
    assert_string_equal(hoist_last_error()->message, recorded.message);
}

static void *fail_in_thread(void *first_status) {
    *(hoist_status *)first_status = hoist_last_error()->status;
    hoist_wait(NULL);
    return NULL;
}

/* Returns the status that the thread's record had at its start. */
static hoist_status fail_in_another_thread(void) {
    pthread_t thread;
    hoist_status first_status = HOIST_SYSTEM_ERROR;
    assert_int_equal(pthread_create(&thread, NULL, fail_in_thread, &first_status), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    return first_status;
}

static void each_thread_has_its_own_record(void **state) {
    (void)state;
    refused_call();
    assert_int_equal(fail_in_another_thread(), HOIST_OK);
    assert_non_null(strstr(hoist_last_error()->message, "hoist_vector_create: "));
}

struct sightings {
    int count;
    hoist_error latest;
    pthread_t thread;
};

static void record_sighting(const hoist_error *error, void *data) {
    struct sightings *seen = data;
    *seen = (struct sightings){seen->count + 1, *error, pthread_self()};
}

static void the_handler_sees_each_failure_once(void **state) {
    (void)state;
    static struct sightings seen;
    int count = 0;
    hoist_set_error_handler(record_sighting, &seen);
    assert_ok(hoist_list_devices(NULL, 0, &count));
    assert_int_equal(seen.count, 0);

    assert_int_equal(refused_call(), HOIST_BAD_ARGUMENT);
    assert_int_equal(seen.count, 1);
    assert_string_equal(seen.latest.message, hoist_last_error()->message);

    fail_in_another_thread();
    assert_int_equal(seen.count, 2);
    assert_false(pthread_equal(seen.thread, pthread_self()));

    hoist_set_error_handler(NULL, NULL);
    refused_call();
    assert_int_equal(seen.count, 2);
}

static jmp_buf escape;

static void jump_out(const hoist_error *error, void *data) {
    (void)error;
    (void)data;
    longjmp(escape, 1);
}

static void expect_jump_from_cholesky(hoist_matrix a) {
    if (setjmp(escape) == 0) {
        hoist_cholesky(context, HOIST_LOWER, a);
        fail_with("the handler was not called");
    }
    assert_int_equal(hoist_last_error()->status, HOIST_NOT_DEFINITE);
}

static void the_context_survives_a_jump_from_the_handler(void **state) {
    (void)state;
    hoist_matrix a;
    assert_ok(hoist_matrix_create(context, HOIST_DOUBLE, 1, 1, &a));
    hoist_set_error_handler(jump_out, NULL);
    expect_jump_from_cholesky(a);
    expect_jump_from_cholesky(a);
    hoist_set_error_handler(NULL, NULL);

    double element = 4;
    assert_ok(hoist_matrix_upload(context, a, &element, 1));
    assert_ok(hoist_cholesky(context, HOIST_LOWER, a));
    assert_ok(hoist_matrix_download(context, a, &element, 1));
    assert_true(element == 2);
}

static hoist_status counted(hoist_status status, int *calls) {
    ++*calls;
    return status;
}

static hoist_status try_three_calls(int *calls) {
    HOIST_TRY(counted(HOIST_OK, calls));
    HOIST_TRY(counted(HOIST_SINGULAR, calls));
    HOIST_TRY(counted(HOIST_NO_MEMORY, calls));
    return HOIST_OK;
}

static void try_returns_at_the_first_failure(void **state) {
    (void)state;
    int calls = 0;
    assert_int_equal(try_three_calls(&calls), HOIST_SINGULAR);
    assert_int_equal(calls, 2);
}

static void check_prints_the_callers_place_and_exits(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        HOIST_CHECK(hoist_wait(NULL));
        _exit(0);
    }
    close(ends[1]);
    int status = 0;
    char printed[1024] = "";
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(read(ends[0], printed, sizeof printed - 1) > 0);
    close(ends[0]);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 1);
    assert_ptr_equal(strstr(printed, __FILE__ ":"), printed);
    assert_non_null(strstr(printed, ": hoist_wait: "));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        /* First, so that it forks before any driver has started threads. */
        cmocka_unit_test(check_prints_the_callers_place_and_exits),
        cmocka_unit_test(every_status_has_words_of_its_own),
        cmocka_unit_test(the_record_says_where_and_outlasts_successes),
        cmocka_unit_test(each_thread_has_its_own_record),
        cmocka_unit_test(the_handler_sees_each_failure_once),
        cmocka_unit_test(the_context_survives_a_jump_from_the_handler),
        cmocka_unit_test(try_returns_at_the_first_failure),
    };
    HOIST_CHECK(hoist_open(HOIST_HOST, 0, &context));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hoist_close(context);
    return failures;
}
