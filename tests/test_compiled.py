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
