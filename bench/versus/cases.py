"""All that is measured."""

from collections.abc import Callable, Sequence

from programs import PROGRAMS, Program
from workloads import EMBEDDED, ODD_SIZES, Workload

Case = Workload | Program
Call = Callable[[], object]  # Runs a case to its end, and returns its output or a sequence of them.

GROUPS: dict[str, Sequence[Case]] = {"Workloads": EMBEDDED, "At other sizes": ODD_SIZES, "Whole programs": PROGRAMS}
