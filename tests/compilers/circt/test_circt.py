"""opfx inside CIRCT, whose regions are mostly graphs."""

import circt
import opfx
from circt import ir
from hosting import ops_in, run_example


def parse(text):
    context = ir.Context()
    circt.register_dialects(context)
    return ir.Module.parse(text, context)


def test_the_example(tmp_path):
    run_example("with_circt.py", tmp_path)


def test_a_circuit_with_a_cycle_keeps_its_state():
    module = parse("""
        hw.module @counter(in %clock: !seq.clock, in %edge: i1, in %step: i8, out n: i8) {
          %count = seq.compreg %next, %clock : i8
          %next = comb.add %count, %step : i8
          %again = comb.add %count, %step : i8
          %unused = comb.mul %again, %again : i8
          %reg = sv.reg : !hw.inout<i8>
          sv.always posedge %edge {
            sv.bpassign %reg, %again : i8
            sv.bpassign %reg, %step : i8
          }
          hw.output %again : i8
        }""")
    assert {row.op_name: row.sources for row in opfx.effects(module)}["comb.add"] == {"circt": 2}
    opfx.explain(module)
    opfx.optimize(module)
    assert module.operation.verify()
    names = "seq.compreg", "comb.add", "comb.mul", "sv.bpassign"
    assert [len(ops_in(module, name)) for name in names] == [1, 1, 0, 2]


def test_a_described_memory_is_forwarded():
    module = parse("""
        arc.model @m io !hw.modty<> {
        ^bb0(%storage: !arc.storage):
          %state = arc.alloc_state %storage : (!arc.storage) -> !arc.state<i8>
          %one = hw.constant 1 : i8
          arc.state_write %state = %one : <i8>
          %old = arc.state_read %state : <i8> loc("top.sv":40:2)
          %new = comb.add %old, %one : i8
          arc.state_write %state = %new : <i8>
        }""")
    with opfx.ir.Context():
        opfx.declare("""
            arc.model                    : function, no_terminator
            arc.state_read(state) -> v   : load state[]
            arc.state_write(state, v)    : store state[] = v
        """)
        assert opfx.explain(module, line=40)[0].place.file == "top.sv"
        opfx.optimize(module)
    assert module.operation.verify()
    assert not ops_in(module, "arc.state_read") and len(ops_in(module, "arc.state_write")) == 1
