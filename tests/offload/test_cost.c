#include "offload/lapack/cost.h"
#include "support/problem.h"
#include "support/testing.h"

static const struct machine SERVER = {16, 80e9, {50e12, 25e12, 51e9, 2.8e12, false}};
static const struct machine WORKSTATION = {16, 80e9, {30e12, 0.5e12, 25e9, 800e9, false}};

static struct level3_call product(enum routine routine, int64_t m, int64_t n, int64_t k) {
    struct level3_call call = level3_blank(routine);
    call.trans_a = call.trans_b = 'N';
    call.m = m;
    call.n = n;
    call.k = k;
    return call;
}

static bool goes(const struct machine *machine, struct level3_call call, size_t memory) {
    struct tiling tiling;
    return tiling_choose(&TYPICAL_DEVICE_SPEED, &call, memory, &tiling) &&
           device_is_faster(machine, &call, &tiling);
}

static void only_calls_that_repay_the_link_go(void **state) {
    (void)state;
    assert_true(goes(&SERVER, product(ROUTINE_dgemm, 2048, 2048, 2048), INT64_MAX));
    assert_true(goes(&SERVER, product(ROUTINE_dgemm, 1000, 1000, 1000000), INT64_MAX));
    assert_false(goes(&SERVER, product(ROUTINE_dgemm, 300, 300, 300), INT64_MAX));
    assert_false(goes(&SERVER, product(ROUTINE_dgemm, 20000, 20000, 16), INT64_MAX));
    assert_false(goes(&SERVER, product(ROUTINE_dgemm, 20000, 1, 20000), INT64_MAX));
}

static void a_card_with_slow_doubles_gets_only_singles(void **state) {
    (void)state;
    assert_true(goes(&WORKSTATION, product(ROUTINE_sgemm, 8192, 8192, 8192), INT64_MAX));
    assert_false(goes(&WORKSTATION, product(ROUTINE_dgemm, 8192, 8192, 8192), INT64_MAX));
}

static void streaming_goes_only_with_enough_memory(void **state) {
    (void)state;
    assert_true(goes(&SERVER, product(ROUTINE_dgemm, 50000, 50000, 50000), 512 * MIB));
    assert_false(goes(&SERVER, product(ROUTINE_dgemm, 50000, 50000, 50000), MIB));
}

static void the_quick_test_for_thin_calls_agrees_with_the_model(void **state) {
    (void)state;
    const struct machine slowest_cpu = {1, 55e9, {1e15, 1e15, 1e12, 1e15, false}};
    uint64_t random = 1;
    for (int round = 0; round < 3000; round++) {
        struct level3_call call = random_call(&random, round % LEVEL3_COUNT, 50000);
        int64_t *lengths[] = {&call.m, &call.n, &call.k};
        *lengths[random_between(&random, 0, 2)] = SMALLEST_LENGTH - 1;
        level3_complete(&call);
        if (is_small_work(call.m, call.n, call.k, SMALLEST_WORK))
            assert_false(goes(&slowest_cpu, call, INT64_MAX));
    }
    assert_true(is_small_work(20000, 20000, SMALLEST_LENGTH - 1, SMALLEST_WORK));
    assert_false(is_small_work(1, 1, 1, 0));
}

static double gain_of_gemv(const struct machine *machine, int64_t m, int64_t n) {
    struct level2_call call = level2_blank(ROUTINE_dgemv);
    call.product = (struct vector_call){VECTOR_GEMV, TYPE_D,    'N',           .m = m,
                                        .n = n,      .a.ld = m, .x.stride = 1, .y.stride = 1};
    return level2_gain(machine, &(struct cpu_blas){0}, &call);
}

static void a_resident_matrix_lets_thin_calls_go(void **state) {
    (void)state;
    struct level3_call thin = product(ROUTINE_dgemm, 20000, 4, 20000);
    assert_false(goes(&SERVER, thin, INT64_MAX));
    thin.copies[OPERAND_A].data = (char *)&thin;
    assert_true(goes(&SERVER, thin, INT64_MAX));
    assert_true(gain_of_gemv(&SERVER, 8000, 8000) > 0);
    assert_true(gain_of_gemv(&WORKSTATION, 8000, 8000) > 0);
    assert_false(gain_of_gemv(&SERVER, 1500, 1500) > 0);
    assert_false(gain_of_gemv(&SERVER, 50000000, 2) > 0);
}

static bool lapack_goes(const struct machine *machine, struct lapack_call call) {
    lapack_complete(&call);
    return is_safely_faster(lapack_seconds_on_device(machine, &call),
                            lapack_seconds_on_cores(machine, &call, machine->cores));
}

static void lapack_goes_only_where_it_repays_the_link_and_the_card(void **state) {
    (void)state;
    struct lapack_call solve = {FAMILY_GESV, TYPE_D, .n = 8000, .nrhs = 1};
    assert_true(lapack_goes(&SERVER, solve));
    assert_false(lapack_goes(&WORKSTATION, solve));
    solve.family = FAMILY_GETRS;
    assert_false(lapack_goes(&SERVER, solve));
    assert_false(
        lapack_goes(&SERVER, (struct lapack_call){FAMILY_GETRF, TYPE_D, .m = 500, .n = 500}));
    assert_true(lapack_goes(
        &SERVER, (struct lapack_call){FAMILY_GELSD, TYPE_D, .m = 4000, .n = 4000, .nrhs = 1}));
}

static int one_thread(void) {
    return 1;
}

static void a_slow_library_repays_the_start_sooner(void **state) {
    (void)state;
    struct level3_call call = product(ROUTINE_dgemm, 2048, 2048, 2048);
    struct tiling tiling;
    assert_true(tiling_choose(&TYPICAL_DEVICE_SPEED, &call, INT64_MAX, &tiling));
    double threaded = expected_saving(&SERVER, &(struct cpu_blas){0}, &call, &tiling);
    double serial =
        expected_saving(&SERVER, &(struct cpu_blas){.thread_count = one_thread}, &call, &tiling);
    double reference =
        expected_saving(&SERVER, &(struct cpu_blas){.is_reference = true}, &call, &tiling);
    assert_true(threaded > 0 && serial > 10 * threaded && reference > 10 * serial);
}

/* Tiles are what reaches the vendor's 32-bit interface and the staging chunks. */
static void huge_shapes_get_bounded_tiles(void **state) {
    (void)state;
    uint64_t random = 1;
    for (int round = 0; round < 3000; round++) {
        int64_t largest = (int64_t)1 << random_between(&random, 1, 34);
        struct level3_call call = random_call(&random, round % LEVEL3_COUNT, largest);
        call.n = random_between(&random, 1, round % 7 ? largest : 3);
        level3_complete(&call);
        size_t memory = MIB << random_between(&random, 0, 16);
        struct tiling tiling;
        assert_true(tiling_choose(&TYPICAL_DEVICE_SPEED, &call, memory, &tiling));
        assert_true(tiling.memory <= (double)memory);
        assert_in_range(larger(tiling.tile.m, larger(tiling.tile.n, tiling.tile.k)), 1, 32768);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_calls_that_repay_the_link_go),
        cmocka_unit_test(a_resident_matrix_lets_thin_calls_go),
        cmocka_unit_test(a_card_with_slow_doubles_gets_only_singles),
        cmocka_unit_test(lapack_goes_only_where_it_repays_the_link_and_the_card),
        cmocka_unit_test(streaming_goes_only_with_enough_memory),
        cmocka_unit_test(the_quick_test_for_thin_calls_agrees_with_the_model),
        cmocka_unit_test(a_slow_library_repays_the_start_sooner),
        cmocka_unit_test(huge_shapes_get_bounded_tiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
