"""Netlib's own LAPACK testers, with their error exits. They exit with 0 even when they fail."""

import re
import resource

import pytest
from conftest import has_opencl_gpu, installed

# Each path of the linear-equation tester, and the routines that it must be seen to offload.
LINEAR = {
    "GE": "getrf getrs gesv getri",
    "PO": "potrf potrs posv potri",
    "TR": "trtrs trtri",
    "QR": "geqrf orgqr ormqr",
    "LS": "gels gelsd",
}
EIGEN = {"sep.in": "syev syevd syevr", "{}sg.in": "sygvd", "svd.in": "gesdd gesvd"}


def names_in(precision, routines):
    if precision in "cz":
        routines = re.sub(r"\bor", "un", re.sub(r"\bsy", "he", routines))
    return [precision + routine for routine in routines.split()]


def with_one_block_size(settings):
    """The others would repeat the same offloads, since a device has its own."""
    settings, changes = re.subn(
        r"(?m)^\d+( +Number of (values of NB|parameter values))", r"1\1", settings
    )
    assert changes == 1
    return settings


@pytest.fixture
def run_tester(reference_blas):
    def run_tester(hoist, program, settings_file, edit, width=""):
        folder = installed(reference_blas.with_name("lapack" + width))
        hoist.add_libraries(f"{folder}:{reference_blas}{width}")
        if "eig" in program or "opencl" in hoist.options:
            # They would spend most of their time offloading tiny products with a vector.
            hoist.options.append("--residency=off")
        # The eigenproblem tester keeps its matrices on the stack.
        limits = resource.getrlimit(resource.RLIMIT_STACK)
        resource.setrlimit(resource.RLIMIT_STACK, (64 << 20, limits[1]))
        try:
            result = hoist.run(folder / program, stdin=edit((folder / settings_file).read_text()))
        finally:
            resource.setrlimit(resource.RLIMIT_STACK, limits)
        assert result.stderr == ""
        assert "End of tests" in result.stdout
        assert "passed the tests of the error exits" in result.stdout or "sg" in settings_file
        return result

    return run_tester


def assert_passed(result, names, least=30):
    assert not re.search(r"failed|FAILED|INFO *=|\*\*\* ", result.stdout), result.stdout
    assert "passed the threshold" in result.stdout
    for name in names:
        counts = result.routine(name)
        assert counts["offloaded"] >= least, counts
        assert set(counts["stayed"]) <= {
            "invalid",
            "trivial",
            "query",
            "extreme_values",
            "singular",
        }


def run_linear(run_tester, hoist, precision, width="", sizes=None):
    def edit(settings):
        lines = with_one_block_size(settings).splitlines(keepends=True)
        if sizes:
            lines[1:7] = [f"{len(v.split())}\n{v}\n" for v in (sizes, sizes, "2")] + [""] * 3
        return "".join(lines[:16] + [line for line in lines[16:] if line[1:3] in LINEAR])

    result = run_tester(hoist, "xlintst" + precision, precision + "test.in", edit, width)
    routines = " ".join(LINEAR.values())
    if "opencl" in hoist.options:
        routines = routines.removesuffix(" gelsd")
    assert_passed(result, names_in(precision, routines), least=5 if sizes else 30)
    assert result.stdout.count("passed the threshold") == 7


@pytest.mark.parametrize("precision", "sdcz")
def test_linear_equations(run_tester, offloading, precision):
    run_linear(run_tester, offloading, precision)


@pytest.mark.parametrize("precision", "sdcz")
def test_linear_equations_through_opencl(run_tester, on_opencl, precision):
    """A launch on a CPU device takes too long for more sizes."""
    sizes = None if has_opencl_gpu(on_opencl.build) else "1 35"
    run_linear(run_tester, on_opencl, precision, sizes=sizes)


def test_symmetric_eigenproblems_offload_their_products_to_opencl(run_tester, on_opencl):
    def edit(settings):
        settings, changes = re.subn(r"(?m)^\d+( +Number of values of N\n)", r"1\g<1>30 ", settings)
        assert changes == 1
        return with_one_block_size(settings)

    result = run_tester(on_opencl, "xeigtstd", "sep.in", edit)
    assert_passed(result, ["dgemm"])
    assert result.routine("dsyevd")["stayed"]["unsupported"] > 0


def test_linear_equations_with_64_bit_integers(run_tester, on_host):
    if "LD_PRELOAD" in on_host.variables:
        pytest.skip("a second LAPACK needs RTLD_DEEPBIND, which the sanitizers refuse")
    run_linear(run_tester, on_host, "c", "64")


@pytest.mark.parametrize("settings", EIGEN)
@pytest.mark.parametrize("precision", "sdcz")
def test_eigenproblems(run_tester, offloading, precision, settings):
    program = "xeigtst" + precision
    result = run_tester(offloading, program, settings.format(precision), with_one_block_size)
    assert_passed(result, names_in(precision, EIGEN[settings]))


@pytest.mark.parametrize("precision", "sdcz")
def test_nonsymmetric_eigenproblems(run_tester, offloading, precision):
    """Checks 5 and 6 ask for the same bits with and without left vectors. cuSOLVER has none, so
    they hold a device's bits against the CPU's. checks.py has geev's residuals."""
    result = run_tester(offloading, "xeigtst" + precision, precision + "ed.in", str)
    assert set(re.findall(r"test\( *(\d+)\)", result.stdout)) <= {"5", "6"}
    assert not re.search(r"INFO *=|\*\*\* ", result.stdout), result.stdout
    for name in names_in(precision, "geev geevx"):
        assert result.routine(name)["offloaded"] >= 300
