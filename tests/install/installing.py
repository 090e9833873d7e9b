"""What the install tests share."""

import os
import shlex
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def run(*command, cwd=None, status=0, **env):
    """Returns all that the command printed. Nothing in its environment points at the checkout."""
    hidden = {"PYTHONPATH", "LD_LIBRARY_PATH", "OPFX_BUILD_DIR"}
    inherited = {name: value for name, value in os.environ.items() if name not in hidden}
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=inherited | {name: str(value) for name, value in env.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert result.returncode == status, result.stdout[-6000:]
    return result.stdout


def other_python(version):
    """One of those that `./dev test install` provides."""
    return ROOT / f"build/env/python{version}/bin/python"


def check_host(program):
    output = run(program, cwd=program.parent)
    assert [output.count(name) for name in ["my.add", "my.unused", "my.ret"]] == [1, 0, 1], output


def check_host_with_flags(flags, folder):
    run("cc", HERE / "project/host.c", "-o", folder / "host", *shlex.split(flags))
    check_host(folder / "host")


def check_host_with_cmake(folder, *options):
    run("cmake", "-G", "Ninja", "-S", HERE / "project", "-B", folder, *options)
    run("cmake", "--build", folder)
    check_host(folder / "host")
