#!/usr/bin/env python3
"""Times Chapel programs on the host beside C with OpenMP and Rust, and checks that the answers agree.

With --steeple it first builds everything into FOLDER. Without, it runs what is there, which needs no compiler.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
sys.dont_write_bytecode = True

from compare import agrees  # noqa: E402

LARGE = f"--n={1 << 25}"
WORKLOADS = [
    f"triad {LARGE}", f"dot {LARGE}", f"prefix {LARGE}", f"stats {LARGE}",
    "cg --n=2048 --steps=10", "cg --n=256 --steps=200", "heat --n=4096 --steps=10", "heat --n=128 --steps=2000",
    "nbody --n=8192", f"histogram {LARGE}", "transpose --n=4000", "matmul --n=700", "spmv --n=262144",
    f"transfer {LARGE}",
]  # fmt: skip
LINES = 1_000_000
OPENMP_CASES = ["small_forall --n=20000", "tasks --n=20000"]
RUST_CASES = [f"{name} --n={LINES}" for name in ["writeln", "readLine", "strings", "list", "map", "sort", "fillRandom"]]


def build(steeple: Path, folder: Path, cpu: str, names: set[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    clang = ["clang-22", "-O3", f"-march={cpu}", "-fopenmp", "-fno-math-errno"]
    rustc = ["rustc", "--edition=2024", "-Copt-level=3", "-Cstrip=symbols", f"-Ctarget-cpu={cpu}"]
    subprocess.run([*clang, HERE / "workloads.c", "-lm", "-o", folder / "c"], check=True)
    subprocess.run([*rustc, HERE / "everyday.rs", "-o", folder / "rust"], check=True)
    for source in [HERE / "everyday.chpl", *(HERE.parent / f"chapel/{name}.chpl" for name in names)]:
        flags = ["--fast", "--gpu=cpu", f"--target-cpu={cpu}"]
        subprocess.run([steeple, *flags, source, "-o", folder / source.stem], check=True)


def measure(folder: Path, command: list[str], reports_on_stderr: bool) -> tuple[float, float]:
    """The seconds and the check value on the last line."""
    output = subprocess.DEVNULL if reports_on_stderr else subprocess.PIPE
    done = subprocess.run(command, cwd=folder, stdout=output, stderr=subprocess.PIPE, timeout=300, check=True)
    seconds, check = (done.stderr if reports_on_stderr else done.stdout).split()[-2:]
    return float(seconds), float(check)


def compare(folder: Path, case: str, rounds: int) -> float:
    """Prints a row, and returns how many times as fast as its peer Chapel is."""
    name, *sizes = *case.split(), "--trials=3"
    is_workload, is_rust = case in WORKLOADS, case in RUST_CASES
    ours = [f"./{name}", "--onGpu=false", *sizes] if is_workload else ["./everyday", f"--name={name}", *sizes]
    theirs = ["./rust" if is_rust else "./c", name, *sizes, "--path=lines.txt"]
    pairs = [(measure(folder, theirs, is_rust), measure(folder, ours, not is_workload)) for _ in range(rounds)]
    (peer, expected), (chapel, found) = min(pair[0] for pair in pairs), min(pair[1] for pair in pairs)
    if not agrees(name, found, expected):
        sys.exit(f"{case}: the check value is {found}, not {expected}")
    print(f"{case:32}{peer * 1e3:10.2f}{chapel * 1e3:10.2f}{peer / chapel:8.2f}", flush=True)
    return peer / chapel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steeple", type=Path, help="the compiler to build with")
    parser.add_argument("--cpu", default="native", help="the processor to build for")
    parser.add_argument("--rounds", type=int, default=3, help="the best of so many pairs of runs; 0 only builds")
    parser.add_argument("--only", type=lambda names: names.split(","))
    args = parser.parse_args()
    cases = [case for case in WORKLOADS + OPENMP_CASES + RUST_CASES if not args.only or case.split()[0] in args.only]
    if args.steeple:
        build(args.steeple.resolve(), args.folder, args.cpu, {case.split()[0] for case in cases if case in WORKLOADS})
    if args.rounds:
        (args.folder / "lines.txt").write_text("".join(f"line {i} of {LINES}\n" for i in range(LINES)))
        print(f"{'milliseconds':32}{'peer':>10}{'chpl':>10}{'speed':>8}")
        speeds = {case: compare(args.folder, case, args.rounds) for case in cases}
        if of_workloads := [speed for case, speed in speeds.items() if case in WORKLOADS]:
            print(f"geometric mean of the workloads: {geometric_mean(of_workloads):.2f}")


main()
