#!/usr/bin/env python3
"""Times compiles for sm_90 beside nvcc's, and measures how time and memory grow with a program. Needs no GPU."""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CUDA = Path(os.environ.get("XDG_DATA_HOME", Path.home() / ".local/share")) / "steeple/cuda"
WORKLOADS = sorted(source.stem for source in (HERE.parent / "cuda").glob("*.cu"))
Command = Sequence[str | Path]


class Cost(NamedTuple):
    """Of a command and the tools that it runs."""

    wall: float
    processor: float
    megabytes: float


def cost(command: Command) -> Cost:
    began = time.perf_counter()
    child = subprocess.Popen(command)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compare(title: str, base: Command, other: Command, rounds: int) -> None:
    """Runs the two in turn, and prints the least of each measure and the second's over the first's."""
    pairs = [(cost(base), cost(other)) for _ in range(rounds)]
    first, second = ([min(measure) for measure in zip(*side, strict=True)] for side in zip(*pairs, strict=True))
    print(f"{title:16}" + "".join(f"{a:10.2f}{b:8.2f}{b / a:7.2f}" for a, b in zip(first, second, strict=True)))


def stencil(k: int) -> str:
    return f"forall i in 1..n with (ref B) do B[i] = A[i - 1] * {k}.5 + A[i + 1]; A[{k % 7}] += + reduce B;\n"


def procedures(count: int) -> str:
    """Procedures of a few parallel loops each, which may run on either processor."""
    head = "config const n = 100, onGpu = true;\n"
    steps = "".join(f"proc step{k}(ref A, ref B) {{ {stencil(k)} }}\n" for k in range(count))
    calls = "".join(f"step{k}(A, B);\n" for k in range(count))
    return f"{head}{steps}on (if onGpu then here.gpus[0] else here) {{ var A, B: [0..n+1] real; {calls} writeln(A); }}"


def one_block(count: int) -> str:
    """The same loops in a single block."""
    steps = "".join(stencil(k) for k in range(count))
    return f"config const n = 100; on here.gpus[0] {{ var A, B: [0..n+1] real; {steps} writeln(A); }}"


def records(count: int) -> str:
    """Serial code that instantiates generic procedures and collections."""
    return "use List; proc total(items) { var t = 0; for x in items do t += x.weight(); return t; }\n" + "".join(
        f"record R{k} {{ var a: int, s: string; proc weight() do return a * {k} + s.size; }}\n"
        f"var items{k}: list(R{k}); for i in 1..9 do items{k}.pushBack(new R{k}(i, i: string));\n"
        f"writeln(total(items{k}), items{k}[0]);\n"
        for k in range(count)
    )


SHAPES: list[Callable[[int], str]] = [procedures, one_block, records]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steeple", type=Path, help="a release build")
    parser.add_argument("--cuda", type=Path, default=CUDA)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--size", type=int, default=20, help="the smaller number of steps in a generated program")
    parser.add_argument("--only", type=lambda names: names.split(","))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        steeple = [args.steeple.resolve(), "--gpu-arch=sm_90", "-o", f"{folder}/ours"]
        nvcc = [args.cuda / "bin/nvcc", "-arch=sm_90", f"-L{args.cuda}/lib", "-o", f"{folder}/theirs"]
        pairs = {"one_kernel": ([*nvcc, HERE / "one_kernel.cu"], [*steeple, HERE / "one_kernel.chpl"])}
        for name in WORKLOADS:
            peer = [*nvcc, "-O3", "-std=c++17", "--extended-lambda", HERE.parent / f"cuda/{name}.cu"]
            # Its peer needs cuBLAS, which only a full toolkit has.
            if name != "matmul" or (args.cuda / "include/cublas_v2.h").exists():
                peer += ["-lcublas"] if name == "matmul" else []
                pairs[name] = peer, [*steeple, "--fast", HERE.parent / f"chapel/{name}.chpl"]
        for shape in SHAPES:
            small, large = (Path(folder, f"{shape.__name__}{times}.chpl") for times in (1, 10))
            small.write_text(shape(args.size))
            large.write_text(shape(10 * args.size))
            pairs[shape.__name__] = [*steeple, "--fast", small], [*steeple, "--fast", large]

        print("Each triple is nvcc, steeple and their ratio, or a program, one ten times larger and their ratio.")
        print(f"{'':16}{'wall seconds':>25}{'processor seconds':>25}{'megabytes':>25}")
        for title, (base, other) in pairs.items():
            if not args.only or title in args.only:
                compare(title, base, other, args.rounds)


main()
