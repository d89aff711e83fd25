"""Times uirjit, through its command line."""

import json
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

from cases import Case
from peers import slot_file


class Row(TypedDict):
    program: str
    variant: str
    median_ns: float
    flops: int


class Machine(TypedDict):
    cpu: str
    cc: str


class Roofline(TypedDict):
    peak_gflop_per_s: float


class Benchmark(TypedDict):
    """The fields of `uirjit bench --format json` that are used here."""

    machine: Machine
    threads: int
    results: list[Row]
    roofline: NotRequired[Roofline]


@dataclass(frozen=True)
class Uirjit:
    binary: Path
    threads: int
    folder: Path  # It holds the programs, their inputs and their outputs.
    environment: dict[str, str]

    def file(self, case: Case) -> Path:
        return self.folder / f"{case.name}.uir"

    def run(self, *words: str | Path, cache: Path | None = None) -> bytes:
        environment = self.environment | {"UIRJIT_CACHE": str(cache or self.folder / "cache")}
        return subprocess.check_output([self.binary, *words, f"--threads={self.threads}"], env=environment)

    def save_outputs(self, case: Case) -> None:
        """Writes a case's program, and runs it on the inputs in the folder."""
        source = case.source()
        self.file(case).write_text(source)
        slots = range(source.count(" = buffer "))
        flags = [f"--{'in' if slot < len(case.shapes) else 'out'}={slot}={slot_file(self.folder, case, slot)}" for slot in slots]
        self.run("exec", self.file(case), *flags)

    def first_run_ns(self, case: Case) -> int:
        """Times a whole `uirjit exec` on an empty cache."""
        with tempfile.TemporaryDirectory(dir=self.folder) as cache:
            start = time.perf_counter_ns()
            self.run("exec", self.file(case), cache=Path(cache))
            return time.perf_counter_ns() - start

    def bench(self, cases: Sequence[Case], seconds_each: int, *flags: str) -> Benchmark:
        """Fails unless every variant has the interpreter's bits."""
        budget = f"--budget={seconds_each * len(cases)}s"
        return json.loads(self.run("bench", "--format=json", budget, *flags, *map(self.file, cases)))
