"""Time uirjit beside NumPy, JAX and PyTorch, in alternating rounds. docs/performance.md gives the method."""

import argparse
import importlib.metadata
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import peers
import report
from cases import GROUPS, Case
from ours import Uirjit
from peers import Peer, Timing
from report import Result
from workloads import EMBEDDED


def progress(text: str) -> None:
    print(text, file=sys.stderr)


def race(uirjit: Uirjit, cases: list[Case], rivals: list[Peer], rounds: int) -> list[Result]:
    peers.save_inputs(cases, uirjit.folder)
    for case in cases:
        uirjit.save_outputs(case)
    results: dict[str, Result] = {}
    for number in range(1, rounds + 1):
        progress(f"round {number} of {rounds}: uirjit")
        first_ns = {case.name: uirjit.first_run_ns(case) for case in cases}
        for row in uirjit.bench(cases, 1, "--variants=auto")["results"]:
            timing = Timing(first_ns[row["program"]], row["median_ns"])
            result = results.setdefault(row["program"], Result(row["program"], timing, row["flops"]))
            result.ours = result.ours.best(timing)
        for peer in rivals:
            progress(f"round {number} of {rounds}: {peer}")
            for name, timing in peers.measure(peer, cases, uirjit.folder).items():
                results[name].peers[peer] = timing.best(results[name].peers.get(peer, timing))
    if alone := [name for name, result in results.items() if not result.peers]:
        sys.exit(f"no peer ran {', '.join(alone)}")
    return list(results.values())


def main() -> None:
    by_name = {peer.name.lower(): peer for peer in Peer}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("uirjit", type=Path, help="the binary")
    parser.add_argument("out", type=Path, help="the folder for versus.md, and for the chart and the page of the plans")
    parser.add_argument("-k", "--filter", default="", help="take only the cases whose names match this regexp")
    parser.add_argument("--peers", nargs="+", choices=by_name, default=list(by_name))
    parser.add_argument("--rounds", type=int, default=3, help="each side keeps its best median (default: %(default)s)")
    parser.add_argument("--threads", type=int, default=2, help="default: %(default)s")
    args = parser.parse_args()
    rivals = [by_name[name] for name in args.peers]
    try:
        cases = [case for group in GROUPS.values() for case in group if re.search(args.filter, case.name)]
        packages = sorted({"numpy", *(peer.package for peer in rivals)})
        versions = [f"{package} {importlib.metadata.version(package)}" for package in packages]
    except re.error as error:
        parser.error(f"--filter: {error}")
    except importlib.metadata.PackageNotFoundError as error:
        parser.error(f"{sys.executable} has no {error.name}; docs/performance.md says how to install the peers")
    if not cases or args.rounds < 1 or args.threads < 1:
        parser.error("--filter must match a case, and --rounds and --threads must be positive")
    args.out.mkdir(parents=True, exist_ok=True)

    if sys.platform == "linux":  # XLA sizes its thread pool by the CPUs that it may use.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-args.threads :])
    with tempfile.TemporaryDirectory() as scratch:
        uirjit = Uirjit(args.uirjit.resolve(), args.threads, Path(scratch), dict(os.environ))
        peers.configure(args.threads, Path(scratch))
        results = race(uirjit, cases, rivals, args.rounds)
        progress("the plans, and the machine's peak")
        workloads = [case for case in cases if case in EMBEDDED] or cases[:1]
        plans = uirjit.bench(workloads, 4, f"--html={args.out / 'versus.html'}", f"--svg={args.out / 'speedup.svg'}")
    (args.out / "versus.md").write_text(report.markdown(results, plans, versions))
    print(f"{report.summary(results)}\nThe tables are in {args.out / 'versus.md'}.")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"versus: {error}")
