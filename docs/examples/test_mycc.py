"""Verifies a compiler on each program in tests/. MYCC is its command."""

import json
import os
import subprocess
from pathlib import Path

import pytest

COMPILER = os.environ.get("MYCC", "python3 mycc.py")


@pytest.mark.parametrize("program", sorted(Path("tests").rglob("*.uir")), ids=str)
def test_render(program: Path, tmp_path: Path) -> None:
    command = ["uirjit", "verify", str(program), "--compiler", COMPILER, "--save", str(tmp_path), "--format", "json"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode in (0, 1), run.stderr
    report = json.loads(run.stdout)
    if not report["ok"]:
        culprit = report["diagnosis"].get("culprit")
        where = f" at line {culprit['line']}: {culprit['text']}" if culprit else ""
        pytest.fail(f"{report['verdict']}{where}\nsaved in {tmp_path}", pytrace=False)
