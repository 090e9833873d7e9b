"""Seeded random modules for the machine: a function @f, its helpers, and their globals.

A run may be undefined or very long. The machine sees that, and such a run proves nothing.
"""

from pathlib import Path

from .calls import arguments, describe
from .module import FLAVOURS, Module

__all__ = ["DECLARATIONS", "FLAVOURS", "Module", "arguments", "describe"]

DECLARATIONS = (Path(__file__).parent / "my.opfx").read_text()
