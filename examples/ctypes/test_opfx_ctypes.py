"""Run with `python -m unittest` in this folder."""

import re
import sys
import threading
import unittest
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeVar

from opfx_ctypes import Branch, Context, Effect, Error, Handle, Kind, Speculatability

KERNEL = (Path(__file__).parent.parent / "client.mlir").read_text()
BRANCH = (Path(__file__).parent.parent / "branch.mlir").read_text()
CSE = "builtin.module(func.func(cse))"
LICM = "builtin.module(func.func(cse,loop-invariant-code-motion))"
OPTIMIZE = "builtin.module(opfx-optimize)"
T = TypeVar("T")


class Providers(unittest.TestCase):
    def setUp(self) -> None:
        self.released = 0
        self.threads: set[int] = set()

    def giving(self, answer: T) -> Callable[[Handle], T]:
        """A provider that only `destruct` can release."""

        def provider(op: Handle) -> T:
            self.threads.add(threading.get_ident())
            return answer

        def count() -> None:
            self.released += 1

        weakref.finalize(provider, count)
        return provider

    def assert_outline(self, text: str, outline: str) -> None:
        self.assertEqual(re.findall("peek|poke|add|for", text), outline.split() * 2)

    def test_passes_obey_providers_which_are_then_released_once(self) -> None:
        with Context() as context:
            context.attach_effects("my.peek", self.giving([Effect(Kind.READ, 0)]))
            context.attach_effects("my.poke", self.giving([Effect(Kind.WRITE)]))
            context.attach_effects("my.add", self.giving([]))
            self.assert_outline(context.run(KERNEL, CSE), "peek for add poke peek")
            self.assertTrue(self.threads - {threading.get_ident()})
            self.assert_outline(context.run(KERNEL, LICM), "peek for add poke peek")
            context.attach_speculatability("my.add", self.giving(Speculatability.SPECULATABLE))
            self.assert_outline(context.run(KERNEL, LICM), "peek add for poke peek")
            self.assert_outline(context.run(KERNEL, OPTIMIZE), "peek add for poke peek")
            self.assertEqual(self.released, 0)
        self.assertEqual(self.released, 4)
        self.assertNotIn("opfx", sys.modules)

    def test_a_read_is_reused_inside_a_branch(self) -> None:
        with Context() as context:
            context.attach_effects("my.peek", self.giving([Effect(Kind.READ, 0)]))
            self.assert_outline(context.run(BRANCH, OPTIMIZE), "peek peek poke")
            context.attach_branch("my.if", self.giving(Branch(condition=0)))
            self.assert_outline(context.run(BRANCH, OPTIMIZE), "peek poke")
            context.attach_branch("my.if", self.giving(Branch(condition=1)))
            with self.assertRaisesRegex(Error, "no operand of type i1"):
                context.run(BRANCH, OPTIMIZE)

    def test_replacing_and_refusal_release(self) -> None:
        with Context() as context:
            context.attach_effects("my.add", self.giving([]))
            context.attach_effects("my.add", self.giving([]))
            self.assertEqual(self.released, 1)
            with self.assertRaisesRegex(Error, "native model"):
                context.attach_effects("arith.addi", self.giving([]))
            self.assertEqual(self.released, 2)

    def test_an_exception_fails_the_run_and_none_is_unknown(self) -> None:
        def broken(op: Handle) -> NoReturn:
            raise KeyError("no table")

        with Context() as context:
            context.attach_effects("my.poke", broken)
            with self.assertRaisesRegex(Error, "'my.poke' failed: KeyError"):
                context.run(KERNEL, CSE)
            context.attach_effects("my.poke", self.giving([Effect(Kind.READ, 2)]))
            with self.assertRaisesRegex(Error, "no operand 2"):
                context.run(KERNEL, CSE)
            context.attach_effects("my.poke", self.giving(None))
            self.assert_outline(context.run(KERNEL, OPTIMIZE), "peek peek for add poke peek")
            context.attach_effects("my.add", self.giving([]))
            context.attach_speculatability("my.add", broken)
            with self.assertRaisesRegex(Error, "'my.add' failed: KeyError"):
                context.run(KERNEL, OPTIMIZE)
