/* The drivers on the fake CUDA: every device call fails in turn, and the 32-bit limits are kept. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "backend/fake_cuda.h"
#include "backend/host/host.h"
#include "offload/engine.h"
#include "offload/lapack/dispatch.h"
#include "support/problem.h"
#include "support/testing.h"

enum { N = 6, ROOM = 2 * N * N, WORKSPACE = 8192 };

/* All that a call reads, and all that it writes but for its workspace. */
struct operands {
    struct {
        double a[ROOM], b[ROOM];
    } in_place;
    double u[ROOM], v[ROOM], tau[ROOM], values[ROOM], imaginary[ROOM], rcond;
    int32_t pivots[N], supports[2 * N], found, info;
};

static struct cpu_blas library;
static struct link *fake_link;

/* A and B are Hermitian and definite, which suits every routine. */
static struct lapack_call call_on(struct operands *operands, enum family family) {
    static double workspace[3][2 * WORKSPACE];
    uint64_t random = 1;
    *operands = (struct operands){.rcond = -1, .tau = {1, 0, 1.5}};
    for (int64_t i = 0; i < N; i++) {
        operands->pivots[i] = N;
        for (int64_t j = 0; j <= i; j++) {
            double value =
                i == j ? 2.0 * N + (double)i : (double)random_between(&random, -8, 8) / 8;
            operands->in_place.a[2 * (i + j * N)] = operands->in_place.a[2 * (j + i * N)] = value;
        }
    }
    memcpy(operands->in_place.b, operands->in_place.a, sizeof operands->in_place.a);
    struct lapack_call call = {family,
                               TYPE_Z,
                               32,
                               .m = N,
                               .n = N,
                               .a = operands->in_place.a,
                               .lda = N,
                               .b = operands->in_place.b,
                               .u = operands->u,
                               .v = operands->v,
                               .pivots = operands->pivots,
                               .tau = operands->tau,
                               .values = operands->values,
                               .found = &operands->found,
                               .rcond = &operands->rcond,
                               .supports = operands->supports,
                               .info = &operands->info,
                               .work = workspace[0],
                               .rwork = workspace[1],
                               .iwork = workspace[2]};
    const struct lapack_call forms[FAMILY_COUNT] = {[FAMILY_GETRS] = {.trans = 'C'},
                                                    [FAMILY_POTRF] = {.uplo = 'U'},
                                                    [FAMILY_POTRS] = {.uplo = 'L'},
                                                    [FAMILY_POSV] = {.uplo = 'U'},
                                                    [FAMILY_POTRI] = {.uplo = 'L'},
                                                    [FAMILY_TRTRS] = {.uplo = 'L', .trans = 'N'},
                                                    [FAMILY_TRTRI] = {.uplo = 'U'},
                                                    [FAMILY_ORMQR] = {.trans = 'C'},
                                                    [FAMILY_GELS] = {.trans = 'N'},
                                                    [FAMILY_SYEV] = {.job = 'N', .uplo = 'U'},
                                                    [FAMILY_SYEVD] = {.job = 'V', .uplo = 'L'},
                                                    [FAMILY_SYEVR] = {.job = 'V', .uplo = 'L'},
                                                    [FAMILY_SYGVD] = {.job = 'V', .uplo = 'U'},
                                                    [FAMILY_GESDD] = {.job = 'O'},
                                                    [FAMILY_GESVD] = {.job_u = 'A', .job_v = 'O'},
                                                    [FAMILY_GEEV] = {.job_u = 'N', .job_v = 'V'},
                                                    [FAMILY_GEEVX] = {.job_u = 'N', .job_v = 'V'}};
    call.job = forms[family].job;
    call.job_u = forms[family].job_u;
    call.job_v = forms[family].job_v;
    call.uplo = forms[family].uplo;
    call.trans = forms[family].trans;
    call.balance = 'B';
    call.ilo = call.ihi = &operands->found;
    call.scales = operands->imaginary;
    call.norm = operands->tau;
    call.side = 'L';
    call.range = 'A';
    call.problem = 1;
    call.k = call.nrhs = 2;
    call.ldb = call.ldu = call.ldv = N;
    lapack_complete(&call);
    return call;
}

static struct trip run_with_failure(enum family family, struct operands *operands, long nth,
                                    bool sticky, bool *has_failed) {
    struct lapack_call call = call_on(operands, family);
    fake_cuda_fail_at(nth, sticky);
    struct trip trip =
        driver_run(fake_link, &library, &call, (struct matrix){0}, (struct thread_pool){0});
    *has_failed = fake_cuda_has_failed();
    fake_cuda_fail_at(0, false);
    assert_ok(device_drain(fake_link->device));
    return trip;
}

/* Either the answer is right, or the inputs are whole and the CPU can take over, or the trip knows
 * that they are not. */
static void any_device_call_may_fail(void **state) {
    (void)state;
    int rescued = 0;
    for (enum family family = 0; family < FAMILY_GEBAL; family++) {
        struct operands before;
        struct operands right;
        struct operands after;
        bool has_failed = false;
        call_on(&before, family);
        struct trip trip = run_with_failure(family, &right, 0, false, &has_failed);
        assert_true(trip_is_live(&trip));
        int handed_back = 0;
        has_failed = true;
        for (long nth = 2; has_failed; nth++) {
            bool sticky = nth % 2;
            trip = run_with_failure(family, &after, nth / 2, sticky, &has_failed);
            if (trip_is_live(&trip)) {
                assert_memory_equal(&after, &right, sizeof after);
                rescued += has_failed;
            } else if (trip.has_overwritten) {
                assert_true(sticky);
            } else {
                assert_memory_equal(&after.in_place, &before.in_place, sizeof after.in_place);
                handed_back++;
            }
        }
        assert_true(handed_back > 20);
    }
    assert_true(rescued > 0);
}

static int gesv_with_failure(long nth) {
    struct options options = {.backend = BACKEND_CUDA,
                              .offload = OFFLOAD_ALWAYS,
                              .device_count = 1,
                              .memory_limit = NO_MEMORY_LIMIT};
    struct operands operands;
    struct lapack_call call = call_on(&operands, FAMILY_GESV);
    call.side = call.range = '\0';
    call.ldu = call.ldv = 0;
    engine_lapack(&options, &library, &call);
    call_on(&operands, FAMILY_GESV);
    fake_cuda_fail_at(nth, true);
    return engine_lapack(&options, &library, &call).done ? 0 : 2;
}

/* gesv overwrites B and then A, so there is a time when no right answer is left. */
static void a_device_lost_midway_stops_the_program_with_a_message(void **state) {
    (void)state;
    int stops = 0;
    for (int nth = 1, outcome = -1; outcome != 0; nth += 3) {
        int messages[2];
        assert_int_equal(pipe(messages), 0);
        pid_t child = fork();
        if (child == 0) {
            dup2(messages[1], STDERR_FILENO);
            _exit(gesv_with_failure(nth));
        }
        close(messages[1]);
        int status = 0;
        assert_int_equal(waitpid(child, &status, 0), child);
        char message[1024] = "";
        assert_true(read(messages[0], message, sizeof message - 1) >= 0);
        close(messages[0]);
        assert_true(WIFEXITED(status));
        outcome = WEXITSTATUS(status);
        assert_int_equal(outcome == EXIT_FAILURE,
                         strstr(message, "while zgesv was overwriting") != NULL);
        assert_int_equal(outcome == 2, strstr(message, "the CPU takes over") ||
                                           strstr(message, "stay on the CPU"));
        stops += outcome == EXIT_FAILURE;
    }
    assert_true(stops > 0);
}

/* Nothing is read: a call that passes the limits is stopped by the lack of memory. */
static void each_32_bit_limit_is_kept(void **state) {
    (void)state;
    const struct {
        enum family family;
        int64_t below, above;
    } limits[] = {
        {FAMILY_GETRF, 46336, 46341}, {FAMILY_GETRI, 46336, 46341}, {FAMILY_POSV, 46336, 46341},
        {FAMILY_ORGQR, 46336, 46341}, {FAMILY_ORMQR, 29000, 32768}, {FAMILY_SYGVD, 22800, 23171},
        {FAMILY_GEEV, 22800, 23171},  {FAMILY_GESDD, 18900, 18919}, {FAMILY_GELSD, 18900, 18919}};
    for (size_t i = 0; i < 2 * COUNT_OF(limits); i++) {
        struct operands operands;
        struct lapack_call call = call_on(&operands, limits[i / 2].family);
        call.m = call.n = call.k = i % 2 ? limits[i / 2].above : limits[i / 2].below;
        struct trip trip =
            driver_run(fake_link, &library, &call, (struct matrix){0}, (struct thread_pool){0});
        assert_ok(trip.status);
        assert_int_equal(trip.route, i % 2 ? STAY_TOO_LARGE : STAY_NO_MEMORY);
    }
}

static int open_link(void **state) {
    (void)state;
    struct device *device = NULL;
    assert_ok(backend_open(&cuda_backend, &(struct options){.device_count = 1}, &device));
    assert_ok(link_open(device, 1, USUAL_CHUNK_BYTES, &fake_link));
    assert_ok(cuda_backend.enter(device));
    assert_ok(cuda_backend.solver->start(device));
    return 0;
}

static int close_link(void **state) {
    (void)state;
    cuda_backend.leave(fake_link->device);
    link_close(fake_link);
    return 0;
}

int main(void) {
    void *lapack = NULL;
    if (host_open_lapack(&lapack) != HOIST_OK ||
        host_find_routines(lapack, FIRST_LAPACK_ROUTINE, ROUTINE_COUNT, &library) != HOIST_OK)
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        /* First, since its children could not use a driver that this process had started. */
        cmocka_unit_test(a_device_lost_midway_stops_the_program_with_a_message),
        cmocka_unit_test_setup_teardown(any_device_call_may_fail, open_link, close_link),
        cmocka_unit_test_setup_teardown(each_32_bit_limit_is_kept, open_link, close_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
