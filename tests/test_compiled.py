import os
import subprocess
import sys

CALLEE = "from orienteer.compiled import kernel\n@kernel\ndef inner():\n    return {}\n"
CALLER = "from callee import inner, kernel\n@kernel\ndef outer():\n    return inner()\nprint(outer())\n"


def run(folder, cache, value):
    (folder / "callee.py").write_text(CALLEE.format(value))
    if not (folder / "caller.py").exists():
        (folder / "caller.py").write_text(CALLER)
    environment = os.environ | {"ORIENTEER_KERNEL_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "caller.py"]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True)
    return int(done.stdout), done.stderr.count("Compiling kernels")


def test_a_kernel_compiles_once_with_a_message_and_again_when_its_callee_changes(tmp_path):
    cache = tmp_path / "cache"
    assert run(tmp_path, cache, 1) == (1, 1)
    assert run(tmp_path, cache, 1) == (1, 0)
    assert run(tmp_path, cache, 2) == (2, 1)


def test_kernels_run_where_no_cache_can_be_written_and_leave_the_source_folder_alone(tmp_path):
    assert run(tmp_path, os.devnull + "/cache", 1) == (1, 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["callee.py", "caller.py"]


RECORDS = """
import numpy as np
from orienteer.compiled import Job, Record, address_of, bare_kernel, call_at, compile_together

class Inner(Record):
    cube: np.ndarray
    flags: np.ndarray

class Outer(Record):
    count: int
    inner: Inner
    share: float

@bare_kernel
def weighted(outer, at):
    outer.inner.flags[at] = True
    return outer.share * outer.inner.cube[at, 1, 2] + outer.count + outer.inner.cube.shape[2]

@bare_kernel
def twice(outer, at):
    return 2 * weighted(outer, at)

@bare_kernel
def by_address(address, outer):
    return call_at(address, (outer, 1))
"""
USE = """
import copy, numba, psutil
from records import *

outer = Outer(-3, Inner(np.arange(24, dtype=np.float32).reshape(2, 3, 4), np.zeros(2, bool)), 0.5)
kinds = (numba.typeof(outer), numba.int64)
compile_together([Job(weighted, kinds), Job(twice, kinds)])
other = copy.deepcopy(outer)
other.inner.cube[:] = 0
print(weighted(outer, 0), by_address(address_of(twice, kinds), outer), weighted(other, 1))
print(*outer.inner.flags, *other.inner.flags, len(psutil.Process().children()))
"""


def test_kernels_compiled_together_read_and_write_nested_records_and_leave_no_process(tmp_path):
    (tmp_path / "records.py").write_text(RECORDS)
    environment = os.environ | {"ORIENTEER_KERNEL_CACHE": str(tmp_path / "cache"), "ORIENTEER_THREADS": "2"}
    command = [sys.executable, "-c", USE]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["4.0 20.0 1.0", "True True False True 0"]
