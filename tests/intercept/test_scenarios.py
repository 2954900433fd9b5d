"""Runs scenarios.c, which checks its own results, and checks where the calls went."""

import os

import pytest


@pytest.fixture
def scenario(hoist, reference_blas):
    def scenario(name, *prefix):
        hoist.add_libraries(reference_blas)
        result = hoist.run(*prefix, hoist.build / "tests/scenarios", name)
        assert result.stderr == ""
        return result

    return scenario


def test_threads_share_the_device_and_the_cores(offloading, scenario):
    result = scenario("threads")
    assert [entry["offloaded"] for entry in result.report["routines"]] == [8] * 30
    assert result.stdout.count("hoist-copy") < len(os.sched_getaffinity(0))


def test_one_core_gets_no_copy_thread(on_host, scenario):
    result = scenario("threads", "taskset", "-c", "0")
    assert "hoist-idle" in result.stdout
    assert "hoist-copy" not in result.stdout


def test_fork_during_an_offload(offloading, scenario):
    *children, parent = (
        report["routines"][0] for report in scenario("fork_after_and_during").reports
    )
    assert [child["stayed"] for child in children] == [{"forked": 1}] * 10
    assert parent["offloaded"] >= 2


@pytest.mark.parametrize("name", ["exit_during", "cancel_during"])
def test_threads_that_end_in_mid_call(offloading, scenario, name):
    assert scenario(name).routine("dgemm")["offloaded"] >= 3


@pytest.mark.parametrize("name", ["exit_during", "cancel_during", "from_atexit", "callers_state"])
def test_a_programs_life_on_opencl(on_opencl, scenario, name):
    assert scenario(name).routine("dgemm")["offloaded"] >= 1


@pytest.mark.parametrize(
    ("name", "offloaded", "stayed"),
    [
        ("from_atexit", 2, {"exiting": 1}),
        ("only_from_atexit", 1, {}),
        ("bad_argument", 1, {"invalid": 1}),
        ("callers_state", 1, {"rounding_mode": 1}),
        ("signals", 1, {}),
        ("nothing_to_multiply", 0, {"trivial": 2}),
        ("shared_arrays", 1, {"overlap": 1}),
    ],
)
def test_routes(offloading, scenario, name, offloaded, stayed):
    counts = scenario(name).routine("dgemm")
    assert (counts["offloaded"], counts["stayed"]) == (offloaded, stayed)


def test_memory_and_descriptors_stay_flat(offloading, scenario):
    result = scenario("many_calls")
    assert result.routine("dgemm")["offloaded"] == 100_000
    assert int(result.stdout) < 2048


def test_an_idle_program_gets_its_device_memory_back(fake_cuda, scenario):
    assert scenario("goes_idle", "--offload=always").routine("dgemm")["offloaded"] == 2


def test_the_summary_gives_counts_bytes_and_reasons(on_host, reference_blas):
    on_host.add_libraries(reference_blas)
    result = on_host.run("--summary", on_host.build / "tests/scenarios", "shared_arrays")
    title, _, row = result.stderr.splitlines()
    assert title.endswith("back end: host")
    assert row.split()[:3] == ["dgemm", "2", "1"]
    assert row.endswith("153 KiB  1 output overlaps input")
    assert result.stdout == ""


def test_a_signal_handler_may_jump_out_of_a_call(on_host, scenario):
    assert scenario("jump_from_signal").routine("ztrsm")["offloaded"] == 1


def test_the_process_ends_with_its_last_own_thread(on_host, scenario):
    if "LD_PRELOAD" in on_host.variables:
        pytest.skip("a sanitizer may have a thread of its own")
    assert scenario("main_thread_exits").routine("dgemm")["offloaded"] == 1


@pytest.fixture
def constructor(compile_c):
    source = "void while_loading(void); __attribute__((constructor)) void f() { while_loading(); }"
    compile_c("constructor.so", source, "-shared", "-fPIC")


def test_a_constructor_may_wait_for_a_thread_that_calls_blas(constructor, scenario):
    result = scenario("from_constructor", "env", "JOIN_WHILE_LOADING=1")
    assert result.routine("dgemm")["stayed"] == {"too_small": 1}


def test_a_constructor_may_call_while_another_thread_starts_the_device(
    on_host, constructor, scenario
):
    assert scenario("from_constructor").routine("dgemm")["stayed"] == {"start_up": 1}
