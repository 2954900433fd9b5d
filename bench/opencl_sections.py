"""The benchmarks of `hoist run --backend opencl`."""

from dataclasses import replace

from lapack_cases import square as square_case
from lapack_sections import SYSTEM, time_cases
from peers import Call, Peers, square
from tables import milliseconds, print_header, print_row

OPTIONS = ("--backend", "opencl", "--offload", "always")


def opencl_level3(peers: Peers) -> None:
    """The first run of each call compiles its kernels."""
    calls = {f"dgemm {n}": square("dgemm", n, 4) for n in (2048, 4096, 8192)}
    calls |= {f"{letter}gemm 4096": square(letter + "gemm", 4096, 4) for letter in "scz"}
    calls["dgemm 5001 x 4999 x 5003, TN"] = Call("dgemm", 5001, 4999, 5003, "TNLLN", 7, 1)
    calls["dgemm 600 x 600 x 200000, TN"] = Call("dgemm", 600, 600, 200_000, "TNLLN")
    products = list(calls.values())
    calls |= {f"{name} 6000": square(name, 6000) for name in ("dsyrk", "dsymm", "dtrmm", "dtrsm")}
    cpu = peers.plain([replace(call, runs=2) for call in calls.values()])
    card = dict(zip(products, peers.plain(products, "clblast"), strict=True))
    hoist = peers.hoist(list(calls.values()), *OPTIONS)
    print_header("ms", "CPU", "CLBlast on the card", "Hoist", "CPU / Hoist", "Hoist / card")
    for (label, call), alone, ours in zip(calls.items(), cpu, hoist, strict=True):
        theirs = card.get(call)
        print_row(
            label,
            milliseconds(alone),
            milliseconds(theirs) if theirs else "",
            milliseconds(ours),
            f"{alone / ours:.1f}",
            f"{ours / theirs:.2f}" if theirs else "",
        )


def opencl_lapack(peers: Peers) -> None:
    cases = [square_case("d", f, n) for f in ("getrf", "potrf", "geqrf") for n in (3001, 8192)]
    cases += [square_case(p, f, 6000) for p in "sz" for f in ("getrf", "potrf")]
    cases += [square_case("d", f, 6000) for f in ("gesv", "getri", "posv", "orgqr")]
    cpu = time_cases(
        SYSTEM, [replace(case, runs=1 if "qr" in case.family else 2) for case in cases]
    )
    hoist = time_cases(SYSTEM, cases, peers.launcher, "run", *OPTIONS)
    print_header("ms", "CPU", "Hoist", "gain")
    for case, alone, ours in zip(cases, cpu, hoist, strict=True):
        label = f"{case.routine} {case.n}"
        print_row(label, milliseconds(alone), milliseconds(ours), f"{alone / ours:.1f}")


ALL = [opencl_level3, opencl_lapack]
