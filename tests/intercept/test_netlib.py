"""Netlib's own BLAS testers, with their error exits. They exit with 0 even when they fail."""

import re
from pathlib import Path

import pytest
from conftest import has_opencl_gpu, installed

OPERATIONS = ["gemm", "symm", "syrk", "syr2k", "trmm", "trsm"]
HERMITIAN = ["hemm", "herk", "her2k"]


def assert_passed(output, routines, orders):
    assert not re.search(r"FAIL|FATAL|ABANDONED|SUSPECT|\*{5}", output, re.IGNORECASE), output
    assert output.count("PASSED THE TESTS OF ERROR-EXITS") == routines
    assert len(re.findall("PASSED THE .*COMPUTATIONAL TESTS", output)) == orders * routines


def run_tester(hoist, folder, precision, interface, *, offloaded=True, sizes="0 1 2 9 17 37"):
    program, settings = {
        "fortran": (f"xblat3{precision}", f"{precision}blat3.in"),
        "cblas": (f"x{precision}cblat3", f"{precision}in3"),
    }[interface]
    hoist.add_libraries(folder)
    text, changes = re.subn(
        r"(?m)^6( +NUMBER OF VALUES OF N\n)(0 1 2 3 5 9|1 2 3 5 7 9) ",
        rf"{len(sizes.split())}\g<1>{sizes} ",
        (folder / settings).read_text(),
    )
    assert changes == 1
    if offloaded:
        result = hoist.run("--memory-limit", "32K", folder / program, stdin=text)
    else:
        result = hoist.call("run", folder / program, stdin=text)
    output = result.stdout
    if interface == "fortran":
        output += (hoist.folder / f"{precision}blat3.out").read_text()

    names = [precision + op for op in OPERATIONS + (HERMITIAN if precision in "cz" else [])]
    orders = 2 if interface == "cblas" else 1
    assert_passed(output, len(names), orders)
    assert result.stderr == ""
    for name in names if offloaded else []:
        counts = result.routine(name)
        assert counts["offloaded"] >= 24 * (len(sizes.split()) - 1) ** 2 * orders
        assert set(counts["stayed"]) == {"invalid", "trivial"}


@pytest.mark.parametrize("interface", ["fortran", "cblas"])
@pytest.mark.parametrize("precision", "sdcz")
def test_testers_pass_with_every_call_offloaded(offloading, reference_blas, precision, interface):
    run_tester(offloading, reference_blas, precision, interface)


@pytest.mark.parametrize("precision", "sdcz")
def test_testers_pass_through_opencl(on_opencl, reference_blas, precision):
    """A launch on a CPU device takes too long for more sizes."""
    sizes = "0 1 2 9 17 37" if has_opencl_gpu(on_opencl.build) else "0 1 37"
    run_tester(on_opencl, reference_blas, precision, "fortran", sizes=sizes)


@pytest.mark.parametrize("interface", ["fortran", "cblas"])
@pytest.mark.parametrize("precision", "sz")
def test_testers_pass_with_64_bit_integers(offloading, reference_blas, precision, interface):
    folder = installed(Path(f"{reference_blas}64/xblat3s")).parent
    run_tester(offloading, folder, precision, interface)


@pytest.mark.parametrize("interface", ["fortran", "cblas"])
@pytest.mark.parametrize("precision", "sdcz")
def test_testers_pass_on_the_small_calls_own_path(hoist, reference_blas, precision, interface):
    """With no report, small calls jump straight from the entry point to the library."""
    run_tester(hoist, reference_blas, precision, interface, offloaded=False)


@pytest.mark.parametrize("interface", ["fortran", "cblas"])
@pytest.mark.parametrize("precision", "sdcz")
def test_level2_testers_pass(offloading, reference_blas, precision, interface):
    program, settings = {
        "fortran": (f"xblat2{precision}", f"{precision}blat2.in"),
        "cblas": (f"x{precision}cblat2", f"{precision}in2"),
    }[interface]
    offloading.add_libraries(reference_blas)
    text = (reference_blas / settings).read_text()
    text = re.sub(r"(?mi)^((cblas_)?[sdcz](?!gemv|symv|hemv)[a-z2]{3,4} +)T ", r"\1F ", text)
    result = offloading.run(reference_blas / program, stdin=text)
    output = result.stdout
    if interface == "fortran":
        output += (offloading.folder / f"{precision}blat2.out").read_text()
    orders = 2 if interface == "cblas" else 1
    assert_passed(output, routines=2, orders=orders)
    for name in "gemv", "symv" if precision in "sd" else "hemv":
        counts = result.routine(precision + name)
        assert counts["offloaded"] >= 900 * orders
        assert set(counts["stayed"]) == {"invalid", "trivial"}
