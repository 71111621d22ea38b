#!/usr/bin/env python3
"""Times the Chapel workloads beside their peers on one GPU, and checks that the answers agree.

usage: compare.py [DIR] [--xla] [--only NAME,...]
DIR holds the executables built from chapel/*.chpl; without it only the peers run.
"""

import argparse
import math
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
CASES = [
    "triad", "dot", "prefix", "stats", "cg", "cg --n=256 --steps=200", "heat", "heat --n=128 --steps=2000",
    "nbody", "histogram", "transpose", "matmul", "spmv", "transfer",
]  # fmt: skip
TOLERANCE = {"nbody": 1e-4, "matmul": 1e-4, "cg": 1e-6}
NVCC = ["nvcc", "-O3", "-std=c++17", "-arch=native", "--extended-lambda"]


def agrees(name: str, check: float, expected: float) -> bool:
    """Whether a workload's check value is within its relative tolerance."""
    return math.isclose(check, expected, rel_tol=TOLERANCE.get(name, 1e-8))


def run(command: list[str]) -> dict[str, tuple[float, float]]:
    """Maps each variant that the command reports to its seconds and its check value."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    if done.returncode:
        print(f"{' '.join(command)} failed: {done.stderr[-400:]}", file=sys.stderr)
    rows = (line.split() for line in done.stdout.splitlines())
    return {row[0]: (float(row[1]), float(row[2])) for row in rows if len(row) == 3}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executables", nargs="?", type=Path)
    parser.add_argument("--xla", action="store_true", help="run JAX as well")
    parser.add_argument("--only", type=lambda names: names.split(","))
    args = parser.parse_args()
    cases = [case.split() for case in CASES if not args.only or case.split()[0] in args.only]
    faults, over_plain, over_best = 0, [], []

    with tempfile.TemporaryDirectory() as peers:

        def build(name: str) -> None:
            libraries = ["-lcublas"] if name == "matmul" else []
            subprocess.run([*NVCC, HERE / f"cuda/{name}.cu", "-o", f"{peers}/{name}", *libraries], check=True)

        with ThreadPoolExecutor() as pool:
            list(pool.map(build, {case[0] for case in cases}))

        print(f"{'milliseconds':28}{'plain':>10}{'tuned':>10}{'xla':>10}{'chpl':>10}{'x plain':>9}{'x best':>8}")
        for name, *sizes in cases:
            results = run([f"{peers}/{name}", *sizes])
            if args.xla:
                results |= run([sys.executable, str(HERE / "xla.py"), name, *sizes])
            best = min(seconds for seconds, _ in results.values())
            if args.executables and (args.executables / name).exists():
                results |= run([str(args.executables.resolve() / name), *sizes])

            plain, expected = results["plain"]
            wrong = [v for v, (_, check) in results.items() if not agrees(name, check, expected)]
            line = f"{' '.join([name, *sizes]):28}"
            for variant in ("plain", "tuned", "xla", "chpl"):
                line += f"{results[variant][0] * 1e3:10.3f}" if variant in results else f"{'-':>10}"
            if "chpl" in results and "chpl" not in wrong:
                over_plain.append(plain / results["chpl"][0])
                over_best.append(best / results["chpl"][0])
                line += f"{over_plain[-1]:9.2f}{over_best[-1]:8.2f}"
            elif args.executables:
                faults += 1
            faults += len(wrong)
            print(line, *(f" WRONG {v}: {results[v][1]} for {expected}" for v in wrong), flush=True)

    if over_plain:
        print(
            f"geometric mean over {len(over_plain)} of {len(cases)}: "
            f"{geometric_mean(over_plain):.2f}x plain CUDA, {geometric_mean(over_best):.2f}x the best peer"
        )
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
