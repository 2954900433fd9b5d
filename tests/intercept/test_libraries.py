"""Finding BLAS libraries: every spelling and width, several at once, and those left alone."""

import shutil
import sys

import pytest
from conftest import TESTS

CALLER = [sys.executable, TESTS / "intercept/call_dgemm.py"]
SPELLINGS = [
    *[("", suffix, bits) for suffix in ("_", "") for bits in (32, 64)],
    *[("cblas_", "", bits) for bits in (32, 64)],
    *[("", "_64_", 64), ("", "_64", 64), ("cblas_", "64_", 64), ("cblas_", "_64", 64)],
    *[
        ("scipy_", "_", 32),
        ("scipy_", "_64_", 64),
        ("scipy_cblas_", "", 32),
        ("scipy_cblas_", "64_", 64),
    ],
]
OFFLOADED, FORWARDED = "42.0 0", "-1.0 1"


@pytest.fixture
def toy(compile_c):
    def toy(name, prefix="", suffix="_", bits=32, *flags):
        source = (TESTS / "intercept/toy_blas.c").read_text()
        settings = f"-DPREFIX={prefix} -DSUFFIX={suffix} -DINTEGER=int{bits}_t"
        settings += f" -DCBLAS={int('cblas' in prefix)}"
        path = compile_c(name, source, "-shared", "-fPIC", *settings.split(), *flags)
        return f"{path}:{prefix}dgemm{suffix}:{bits}"

    return toy


def test_every_spelling_and_width_in_one_process(on_host, toy):
    targets = [toy(f"toy{i}.so", *spelling) for i, spelling in enumerate(SPELLINGS)]
    result = on_host.run(*CALLER, *targets)
    assert result.stdout.splitlines() == [OFFLOADED] * len(targets)
    assert result.routine("dgemm")["offloaded"] == len(targets)

    result = on_host.run("--offload", "never", *CALLER, *targets)
    assert result.stdout.splitlines() == [FORWARDED] * len(targets)
    assert result.routine("dgemm")["stayed"] == {"disabled": len(targets)}

    uncounted = on_host.call("run", *CALLER, *targets)
    assert uncounted.stdout.splitlines() == [FORWARDED] * len(targets)


@pytest.mark.parametrize(
    "flag", ["--hash-style=sysv", "-z,noseparate-code", "-Ttext-segment=0x40000000"]
)
def test_other_library_layouts(on_host, toy, flag):
    assert (
        on_host.run(*CALLER, toy("toy.so", "", "_", 32, f"-Wl,{flag}")).stdout == OFFLOADED + "\n"
    )


def test_a_library_that_the_user_preloads(on_host, toy):
    target = toy("toy.so")
    preload = f"{on_host.variables.get('LD_PRELOAD', '')} {target.split(':')[0]}"
    assert on_host.run(*CALLER, target, LD_PRELOAD=preload).stdout == OFFLOADED + "\n"


@pytest.mark.parametrize("flags", ["", "-fno-plt -Wl,-z,now", "-fno-pie -no-pie"])
def test_linked_programs(on_host, toy, compile_c, flags):
    source = """
        void dgemm_();
        int main(void) {
            int one = 1;
            double x = 3, zero = 0, c = 0;
            void (*volatile pointer)() = dgemm_;
            dgemm_("N", "N", &one, &one, &one, &x, &x, &one, &x, &one, &zero, &c, &one, 1L, 1L);
            pointer("N", "N", &one, &one, &one, &x, &x, &one, &x, &one, &x, &c, &one, 1L, 1L);
            return c != 108;
        }"""
    program = compile_c("program", source, "-std=c11", toy("toy.so").split(":")[0], *flags.split())
    assert on_host.run(program).routine("dgemm")["offloaded"] == 2


def test_reloading_reuses_the_slot_and_probes_again(on_host, toy):
    targets = [toy("narrow.so") + ":close", toy("wide.so", "", "_", 64) + ":close"] * 30
    result = on_host.run(*CALLER, *targets)
    assert result.stdout.splitlines() == [OFFLOADED] * 60
    assert result.report["skipped_libraries"] == []


def test_libraries_beyond_the_slots_work_and_are_reported(hoist, toy):
    path, rest = toy("toy.so").split(":", 1)
    targets = [f"{shutil.copy(path, hoist.folder / f'{i}.so')}:{rest}" for i in range(26)]
    result = hoist.run(*CALLER, *targets)
    assert result.stdout.splitlines() == [FORWARDED] * 26
    assert result.routine("dgemm")["calls"] == 24
    assert [entry["reason"] for entry in result.report["skipped_libraries"]] == [
        "too many BLAS libraries are loaded"
    ] * 2


def test_a_library_of_unknown_width_is_left_alone(on_host, toy):
    name = 'odd "näme"\\\t.so'
    result = on_host.run("--summary", *CALLER, toy(name, "", "_", 32, "-DWITHOUT_ISAMAX"))
    assert result.stdout == FORWARDED + "\n"
    (skipped,) = result.report["skipped_libraries"]
    assert skipped["path"] == str(on_host.folder / name)
    assert "isamax" in skipped["reason"]
    assert "left alone" in result.stderr
