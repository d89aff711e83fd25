"""Times the peers, each in a process of its own, since idle thread pools spin and would disturb the next."""

import multiprocessing
import os
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from cases import Call, Case
from workloads import Workload

WARM_UP_S, MEASURE_S = 0.1, 0.3
TOLERANCE = 2e-3  # It is a share of the largest magnitude in an output. The peers add in other orders.


class Peer(StrEnum):
    NUMPY = "NumPy"
    JAX = "JAX"
    TORCH = "PyTorch"
    INDUCTOR = "Inductor"

    @property
    def package(self) -> str:
        return "torch" if self == Peer.INDUCTOR else self.name.lower()


@dataclass(frozen=True)
class Timing:
    first_ns: float
    median_ns: float

    def best(self, other: "Timing") -> "Timing":
        return Timing(min(self.first_ns, other.first_ns), min(self.median_ns, other.median_ns))


def configure(threads: int, scratch: Path) -> None:
    """Sets the environment that the peers' processes inherit."""
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # OpenBLAS is to pick its best kernel.
        os.environ.pop(name, None)
    os.environ.update({f"{name}_NUM_THREADS": str(threads) for name in ("OMP", "OPENBLAS", "MKL")}, JAX_PLATFORMS="cpu")
    # Freed memory is kept, so that peers which allocate their outputs do not pay for page faults in each call.
    os.environ.update(MALLOC_MMAP_THRESHOLD_=str(1 << 30), MALLOC_TRIM_THRESHOLD_=str(1 << 32))
    os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(scratch / "inductor"))
    # conda-forge's PyTorch keeps SLEEF in a library that Inductor does not link. Without it, Inductor emits scalar code.
    if (sleef := Path(sys.prefix, "lib/libsleef.so")).exists():
        os.environ["LD_PRELOAD"] = f"{sleef} {os.environ.get('LD_PRELOAD', '')}"


def slot_file(folder: Path, case: Case, slot: int) -> Path:
    return folder / f"{case.name}.{slot}.npy"


def save_inputs(cases: list[Case], folder: Path) -> None:
    import numpy as np

    from peer_numpy import random_inputs

    for case in cases:
        for slot, array in enumerate(random_inputs(case.shapes)):
            np.save(slot_file(folder, case, slot), array)


def prepare(peer: Peer, case: Case) -> Call | None:
    """Imports only the peer's own library. NumPy has no gradients or convolutions, and so takes no whole programs."""
    import peer_numpy

    inputs = peer_numpy.random_inputs(case.shapes)
    match peer:
        case Peer.NUMPY:
            return peer_numpy.prepare(case.kind, *inputs) if isinstance(case, Workload) else None
        case Peer.JAX:
            import peer_jax

            return peer_jax.prepare(case, inputs)
        case Peer.TORCH | Peer.INDUCTOR:
            import peer_torch

            return peer_torch.prepare(case, inputs, compiled=peer == Peer.INDUCTOR)


def sample(call: Call, seconds: float, at_least: int) -> list[int]:
    times: list[int] = []
    end = time.perf_counter() + seconds
    while len(times) < at_least or time.perf_counter() < end:
        start = time.perf_counter_ns()
        call()
        times.append(time.perf_counter_ns() - start)
    return times


def check(peer: Peer, case: Case, result: object, folder: Path) -> None:
    """Fails unless a peer has computed about what uirjit has."""
    import numpy as np

    for slot, got in enumerate(result if isinstance(result, list | tuple) else [result], len(case.shapes)):
        want = np.load(slot_file(folder, case, slot)).ravel()
        bound = TOLERANCE * np.abs(want).max()
        np.testing.assert_allclose(np.ravel(np.asarray(got)), want, 0, bound, err_msg=f"{peer}, {case.name}, slot {slot}")


def measure_here(peer: Peer, cases: list[Case], folder: Path) -> dict[str, Timing]:
    timings = {}
    for case in cases:
        if (call := prepare(peer, case)) is None:
            continue
        try:
            [first] = sample(call, 0, 1)
        except Exception as error:  # A peer's compiler can fail in any way, and the others still count.
            print(f"{peer} cannot run {case.name}: {error!r:.200}", file=sys.stderr)
            continue
        sample(call, WARM_UP_S, 3)
        timings[case.name] = Timing(first, statistics.median(sample(call, MEASURE_S, 5)))
        check(peer, case, call(), folder)
    return timings


def measure(peer: Peer, cases: list[Case], folder: Path) -> dict[str, Timing]:
    """Returns the timings of the cases that a peer can run, by name. The folder holds uirjit's outputs."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure_here, peer, cases, folder).result()
