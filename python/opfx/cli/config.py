"""`opfx config`: flags and paths, for build scripts."""

from __future__ import annotations

import argparse
import os

from .. import _config
from . import _output
from ._errors import CommandError, UsageError

_QUESTIONS = {
    "--cflags": (_config.cflags, "compiler flags for opfx and MLIR's C API"),
    "--libs": (_config.libs, "linker flags for both, with the run path"),
    "--cmake-dir": (_config.cmake_dir, "the folder of opfxConfig.cmake"),
    "--plugin": (_config.plugin, "the plugin for mlir-opt --load-pass-plugin"),
    "--async-runtime": (_config.async_runtime, "the runtime library for the async dialect"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for flag, (_, summary) in _QUESTIONS.items():
        parser.add_argument(flag, dest="flags", action="append_const", const=flag, help=summary)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.flags:
        raise UsageError(f"give at least one of {', '.join(_QUESTIONS)}")
    try:
        answers = [_QUESTIONS[flag][0]() for flag in arguments.flags]
    except RuntimeError as error:
        raise CommandError(str(error)) from None
    # Flags make one line, ready for a command; a path has a line of its own.
    separator = " " if set(arguments.flags) <= {"--cflags", "--libs"} else "\n"
    _output.write(None, os.fsencode(separator.join(answers) + "\n"))
    return 0
