"""The results of one run, as the Markdown tables of docs/performance.md."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from cases import GROUPS
from ours import Benchmark
from peers import Peer, Timing


@dataclass
class Result:
    """Each side's best over the rounds, for one case."""

    name: str
    ours: Timing
    flops: int
    peers: dict[Peer, Timing] = field(default_factory=dict)

    @property
    def best_peer(self) -> Peer:
        return min(self.peers, key=lambda peer: self.peers[peer].median_ns)

    @property
    def ratio(self) -> float:
        return self.peers[self.best_peer].median_ns / self.ours.median_ns


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}"


def table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = (f"| {' | '.join(cells)} |" for cells in (heads, *rows))
    return "\n".join([f"## {title}", "", head, "|---" + "|--:" * (len(heads) - 1) + "|", *body])


def summary(results: Sequence[Result]) -> str:
    ratios, worst = [result.ratio for result in results], min(results, key=lambda result: result.ratio)
    text = (
        f"Over {len(results)} cases, uirjit runs at {statistics.geometric_mean(ratios):.2f} times the best peer's speed as a "
        f"geometric mean. The median is {statistics.median(ratios):.2f}, and the worst is {worst.ratio:.2f}, on {worst.name}."
    )
    if firsts := [result.ours.first_ns / result.peers[Peer.JAX].first_ns for result in results if Peer.JAX in result.peers]:
        text += f"\nA first run takes {statistics.geometric_mean(firsts):.2f} times as long as JAX's first call."
    return text


def beside_peers(title: str, results: Sequence[Result], peak_gflops: float) -> str:
    heads = ["case", "uirjit, µs", "best peer, µs", "peer", "ratio", "of the peak", "first run, ms", "JAX's first call, ms"]
    rows = [
        [
            result.name,
            figure(result.ours.median_ns / 1e3),
            figure(result.peers[result.best_peer].median_ns / 1e3),
            result.best_peer,
            f"{result.ratio:.2f}",
            f"{result.flops / result.ours.median_ns / peak_gflops:.0%}",
            figure(result.ours.first_ns / 1e6),
            figure(result.peers[Peer.JAX].first_ns / 1e6) if Peer.JAX in result.peers else "",
        ]
        for result in results
    ]
    return f"{table(title, heads, rows)}\n\n{summary(results)}"


def beside_baseline(plans: Benchmark) -> str:
    variants = ["baseline", "fused", "materialized", "auto"]
    times: dict[str, dict[str, float]] = {}
    for row in plans["results"]:
        times.setdefault(row["program"], {})[row["variant"]] = row["median_ns"]
    rows = [
        [name, *(figure(ns[variant] / 1e3) for variant in variants), figure(ns["baseline"] / ns["auto"])]
        for name, ns in times.items()
    ]
    return table("The plans beside the baseline, in µs", ["workload", *variants, "auto's speed-up"], rows)


def markdown(results: Sequence[Result], plans: Benchmark, versions: Iterable[str]) -> str:
    machine, peak_gflops = plans["machine"], plans["roofline"]["peak_gflop_per_s"]
    parts = [
        f"{machine['cpu']}, {machine['cc']}, {plans['threads']} threads, {', '.join(versions)}.\n"
        f"The unfused peak is {peak_gflops:.0f} GFLOP/s.",
        summary(results),
    ]
    for title, cases in GROUPS.items():
        names = {case.name for case in cases}
        if group := [result for result in results if result.name in names]:
            parts.append(beside_peers(title, group, peak_gflops))
    return "\n\n".join([*parts, beside_baseline(plans)]) + "\n"
