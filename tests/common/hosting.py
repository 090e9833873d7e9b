"""For the tests of opfx inside other compilers, in tests/compilers."""

import re
import signal
import sys
from pathlib import Path

import opfx
import pytest
from helpers import run, run_python
from opfx import analysis
from opfx._hosts.api import Scratch, top_of
from opfx._hosts.replay import Replay

ROOT = Path(__file__).resolve().parents[2]


def generic(module, **options):
    return module.operation.get_asm(print_generic_op_form=True, **options)


def ops_in(root, name=None):
    """In the order of printing."""
    found = []
    for region in root.operation.regions:
        for op in (op.operation for block in region.blocks for op in block.operations):
            found += [op] * (name in (None, op.name)) + ops_in(op, name)
    return found


def examples():
    """The files of docs/other-compilers.md and of examples/hosts, by name."""
    page = (ROOT / "docs/other-compilers.md").read_text()
    files = {path.name: path.read_text() for path in (ROOT / "examples/hosts").glob("*.*")}
    return files | dict(re.findall(r"^```\w+ file=(\S+)\n(.*?)^```", page, re.M | re.S))


def run_example(name, folder):
    """Runs the example of that name, beside the others."""
    for file, text in examples().items():
        (folder / file).write_text(text)
    run(sys.executable, name, cwd=folder)


DECLARATIONS = """
my.load(m, i) -> v  : load m[i], ignore .tag
my.store(v, m, i)   : store m[i] = v
"""

# The loop needs a guard, a carried value, and a new load and store.
SUM = """
func.func @sum(%m: memref<?xi32>, %k: index, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %v = "my.load"(%m, %k) {tag = "kept"} : (memref<?xi32>, index) -> i32 loc("sum.py":3:9)
    %w = arith.addi %v, %x : i32 loc("sum.py":4:9)
    "my.store"(%w, %m, %k) : (i32, memref<?xi32>, index) -> () loc("sum.py":5:9)
  } {unroll = 4} loc("sum.py":2:5)
  return
}
func.func @blocked(%m: memref<?xi32>, %k: index, %n: index) {
  scf.for %i = %k to %n step %n {
    %v = "my.load"(%m, %k) : (memref<?xi32>, index) -> i32 loc("f"("log.py":8:3))
    "my.log"(%v) <{level = 2}> : (i32) -> () loc("log.py":9:3)
  }
  %unused = arith.addi %k, %n : index
  return
}"""


class AnyHost:
    """What holds in every host. A subclass gives its `ir` and `PassManager`."""

    def new_context(self):
        return self.ir.Context()

    def parse(self, text):
        context = self.new_context()
        context.allow_unregistered_dialects = True
        return self.ir.Module.parse(text, context)

    @pytest.fixture
    def module(self):
        with opfx.ir.Context():
            opfx.declare(DECLARATIONS)
            yield self.parse(SUM)

    def test_new_ops_are_replayed_with_their_locations(self, module):
        [add] = ops_in(module.body.operations[0], "arith.addi")
        opfx.optimize(module)
        assert module.operation.verify()
        function = module.body.operations[0]
        [guard], [loop] = ops_in(function, "scf.if"), ops_in(function, "scf.for")
        [load], [store] = ops_in(guard, "my.load"), ops_in(guard, "my.store")
        assert [op.name for op in ops_in(loop)] == ["arith.addi", "scf.yield"]
        assert ops_in(loop)[0] == add and add.operands[0] == loop.regions[0].blocks[0].arguments[1]
        assert loop.operands[3] == load.results[0] and store.operands[0] == loop.results[0]
        assert "unroll" in loop.attributes and "tag" in load.attributes
        lines = [re.search(r":(\d+):", str(op.location))[1] for op in (guard, loop, load, store)]
        assert lines == ["2", "2", "3", "5"]
        assert "opfx" not in generic(module, enable_debug_info=True)

    def test_an_op_that_is_made_anew_keeps_its_properties(self):
        loop = '"my.for"(%c0, %c4) <{order = affine_map<(d0) -> (d0)>}>'
        module = self.parse(f"""
            func.func @f(%m: memref<?xi32>) {{
              %c0 = arith.constant 0 : index
              %c4 = arith.constant 4 : index
              {loop} ({{
              ^body(%i: index):
                %v = "my.load"(%m, %c0) : (memref<?xi32>, index) -> i32
                %w = arith.addi %v, %v : i32
                "my.store"(%w, %m, %c0) : (i32, memref<?xi32>, index) -> ()
                "my.yield"() : () -> ()
              }}) {{unroll}} : (index, index) -> ()
              return
            }}""")
        with opfx.ir.Context():
            opfx.declare(DECLARATIONS)
            opfx.declare("my.for(a, b, init...) : loop from a to b by 1, carries init")
            opfx.declare("my.yield : pure, terminator")
            opfx.optimize(module)
        text = generic(ops_in(module, "my.for")[0], use_local_scope=True)
        assert loop.partition(") ")[2] in text and "{unroll} : (index, index, i32) -> i32" in text

    def test_only_the_given_op_changes(self, module):
        first, second = module.body.operations
        before = generic(first, use_local_scope=True)
        opfx.optimize(second)
        assert generic(first, use_local_scope=True) == before
        assert not ops_in(second, "arith.addi")
        assert "<{level = 2 : i64}>" in generic(second)

    def test_an_op_in_no_module(self, module):
        function = module.body.operations[0].operation.clone(ip=False)
        opfx.optimize(function)
        assert function.verify() and ops_in(function, "scf.if") and not ops_in(module, "scf.if")

    def test_reports_have_its_locations(self, module):
        before = generic(module, enable_debug_info=True)
        [remark] = [r for r in opfx.explain(module) if r.place.file == "log.py"]
        assert (remark.place, remark.op_name) == (("log.py", 8, 3), "my.load")
        assert remark.notes[0].place == ("log.py", 9, 3)
        assert {row.op_name: row.count for row in opfx.effects(module)}["my.load"] == 2
        assert "my.log" in opfx.effects_template(module)
        nodes = opfx.graph(module, function="sum").nodes
        assert [(n.op_name, n.place.line) for n in nodes] == [("my.load", 3), ("my.store", 5)]
        assert opfx.check(module) == []
        opfx.declare("my.lgo(v) : write")
        assert [finding.name for finding in opfx.check(module)] == ["misspelt-name"]
        assert generic(module, enable_debug_info=True) == before

    def test_the_analysis_takes_its_ops_and_values(self, module):
        load, store = ops_in(module, "my.load")[0], ops_in(module, "my.store")[0]
        add, unused = ops_in(module, "arith.addi")
        assert analysis.is_pure(add) and not analysis.is_speculatable(load)
        assert analysis.is_dead(unused) and not analysis.is_dead(add)
        assert analysis.is_same_location(load, store) and analysis.may_conflict(load, store)
        assert not analysis.may_conflict(add, store)
        assert analysis.may_alias(load.operands[0], store.operands[1])
        read, write = analysis.recursive_effects(ops_in(module, "scf.for")[0])
        assert (read.effect.name, write.effect.name) == ("Read", "Write")
        assert read.value == write.value == load.operands[0]

        many, [log] = analysis.Analysis(module), ops_in(module, "my.log")
        assert not many.is_pure(log) and not many.is_pure(ops_in(self.parse(SUM), "arith.addi")[0])
        opfx.declare("my.log(v) : pure")
        assert many.is_pure(log)

    def test_an_analysis_outlasts_other_questions_and_follows_edits(self):
        module = self.parse(SUM)
        many, [add, _] = analysis.Analysis(module), ops_in(module, "arith.addi")
        with opfx.ir.Context():
            opfx.declare(DECLARATIONS)
            described = analysis.Analysis(module)
            handle = described._of.current()
            opfx.explain(module)
            assert described._of.current() is handle
            opfx.optimize(module)
        [new] = ops_in(module, "arith.cmpi")
        assert all(one.is_pure(op) for one in (many, described) for op in (new, add))

    def test_a_provider_sees_real_attributes_and_its_failure_changes_nothing(self, module):
        class Log(opfx.ir.MemoryEffectsOpInterface):
            @staticmethod
            def get_effects(op):
                raise OSError(op.attributes["level"].value, str(op.operands[0].type))

        Log.attach("my.log")
        before = generic(module, enable_debug_info=True)
        with pytest.raises(OSError) as raised:
            opfx.optimize(module)
        assert raised.value.args == (2, "i32") and "log.py:9:3" in raised.value.__notes__[0]
        assert generic(module, enable_debug_info=True) == before

    def test_what_the_host_refuses_changes_nothing(self):
        """As if a pass gave every new operand the same value."""
        module = self.parse(SUM)
        before = generic(module, enable_debug_info=True)
        with opfx.ir.Context(), pytest.MonkeyPatch.context() as patch:
            opfx.declare(DECLARATIONS)
            patch.setattr(Replay, "_value", lambda replay, _: replay._blocks[1].arguments[0])
            with pytest.raises(opfx.MLIRError, match="refuses the optimised IR"):
                opfx.optimize(module)
        assert generic(module, enable_debug_info=True) == before

    def test_a_rehearsal_that_stops_halfway_frees_no_value_in_use(self, module, monkeypatch):
        """The new ops are in place by then, and still have the scratch module's placeholder."""
        erase, place, users = Scratch.erase, Replay._place, []

        def place_and_fail(replay):
            place(replay)
            raise TypeError("these bindings cannot do that")

        def note_users_and_erase(scratch):
            uses = scratch.end.results[0].uses
            users.extend(top_of(use.owner.operation) == scratch.module for use in uses)
            erase(scratch)

        monkeypatch.setattr(Replay, "_place", place_and_fail)
        monkeypatch.setattr(Scratch, "erase", note_users_and_erase)
        before = generic(module)
        with pytest.raises(opfx.MLIRError, match="refuses the optimised IR.*cannot do that"):
            opfx.optimize(module)
        assert users and all(users) and generic(module) == before

    @pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGALRM], ids=lambda n: n.name)
    @pytest.mark.parametrize("replays_before", [0, 1], ids=["in the rehearsal", "in the edit"])
    def test_a_signal_waits_for_the_edits(self, module, monkeypatch, number, replays_before):
        finished = self.parse(SUM)
        opfx.optimize(finished)
        wanted = generic(finished if replays_before else module)
        place, replays = Replay._place, []

        def place_and_signal(replay):
            place(replay)
            if len(replays) == replays_before:
                signal.raise_signal(number)
            replays.append(replay)

        monkeypatch.setattr(Replay, "_place", place_and_signal)
        earlier = signal.signal(number, signal.default_int_handler)
        try:
            with pytest.raises(KeyboardInterrupt):
                opfx.optimize(module)
        finally:
            assert signal.signal(number, earlier) is signal.default_int_handler
        assert module.operation.verify() and generic(module) == wanted

    def test_invalid_ir_is_refused(self, module):
        ops_in(module, "func.return")[0].erase()
        with pytest.raises(opfx.MLIRError, match="(?s)is invalid.*terminator"):
            opfx.optimize(module)

    def test_the_context_is_left_as_it_was(self, module):
        before = opfx.providers()
        opfx.optimize(module)
        assert opfx.providers() == before
        assert not opfx.ir.Context.current.allow_unregistered_dialects

    def test_it_is_one_step_of_a_pipeline(self):
        module = self.parse(SUM)
        with opfx.ir.Context():
            opfx.declare(DECLARATIONS)
            step = opfx.host_pass()
        manager = self.PassManager("builtin.module", module.context)
        manager.add("cse")
        manager.add(step)
        manager.add("canonicalize")
        manager.run(module.operation)
        [loop] = ops_in(module.body.operations[0], "scf.for")
        assert not ops_in(loop, "my.load") and not ops_in(loop, "my.store")

    def test_a_failure_fails_the_pipeline(self, module):
        opfx.declare("my.log(a, b) : write")
        before = generic(module)
        manager = self.PassManager("builtin.module", module.context)
        manager.add(opfx.host_pass())
        with pytest.raises(self.ir.MLIRError, match="(?s)log.py:9:3.*has 1 operand"):
            manager.run(module.operation)
        assert generic(module) == before

    def test_no_host_is_imported(self):
        package = self.ir.__name__.partition(".")[0]
        run_python(
            "import sys, opfx\n"
            "[getattr(opfx, name) for name in opfx.__all__]\n"
            "with opfx.ir.Context(): opfx.host_pass(); opfx.optimize(opfx.ir.Module.parse(''))\n"
            f"assert not {{{package!r}, 'triton'}} & set(sys.modules)"
        )
