"""Every op of the installed MLIR is classified in tests/dialects/ops.txt, and is treated so.

On a new version of MLIR these tests list the ops to read. Classify each, and correct what MLIR
says of it if that is wrong.
"""

import ctypes
import os
import re
from pathlib import Path

import cases
import cffi
import pytest
import upstream
from helpers import find_op, find_ops, mlir_tool
from opfx import ir
from opfx._hosts.answers import UNDERSTATED_DIALECTS
from opfx.passmanager import PassManager

# The op under test takes %t for every operand, and goes before the store, which then stores its
# result; or before "probe.unused".
USE = "memref.store %x, %out[%i] : memref<8xi32>"
SETTINGS = {
    "speculated": f"affine.for %i = 0 to %n {{ {USE} }}",
    "hoisted": f"affine.for %i = 0 to 8 {{ {USE} }}",
    "shared by threads": f"scf.forall (%i) in (8) {{ {USE} }}",
    "erased": '"probe.unused"() : () -> ()',
}
# What may become of an op of each kind.
ALLOWED = {
    "pure": {"speculated", "hoisted", "shared by threads", "erased"},
    "may trap": {"hoisted", "shared by threads", "erased"},
    "per thread": {"speculated", "hoisted", "erased"},
    "convergent": {"erased"},
    "convergent, and unknown with an effect": {"erased"},
    "may allocate": {"erased"},
    "unknown": set(),
}
KINDS = [*ALLOWED, "corrected otherwise", "as MLIR says"]
UNKNOWN_WITH = {"unknown with a memref": "memref<8xi32>", "unknown if opaque": '!emitc.opaque<"T">'}
VERIFIERS = ["checks constants", "checks definitions, but not whether they became constants"]

SECTIONS = upstream.read_classification()


def sections(names):
    return {name: SECTIONS[name] for name in names}


@pytest.fixture(scope="module")
def prefix():
    return Path(mlir_tool("llvm-tblgen")).resolve().parents[1]


@pytest.fixture(scope="module")
def ops(prefix):
    return upstream.read_ops(str(prefix / "bin" / "llvm-tblgen"), prefix / "include")


@pytest.fixture(scope="module")
def kinds(ops):
    """For each op that needs a kind, its section and entry; None if it has none."""
    return {op: upstream.classify(op.name, sections(KINDS)) for op in ops if op.can_move}


class Maker:
    """Makes ops through MLIR's C API, which does not verify, so one form serves for any op."""

    def __init__(self, context):
        self.ffi = cffi.FFI()
        self.ffi.cdef("""
            typedef struct { const char *data; size_t length; } String;
            typedef struct {
              String name; void *location;
              intptr_t results; void **result_types; intptr_t operands; void **operand_values;
              intptr_t regions; void *_1; intptr_t successors; void *_2;
              intptr_t attributes; void **names_and_values; bool infer;
            } State;
            void mlirContextLoadAllAvailableDialects(void *);
            State mlirOperationStateGet(String, void *);
            void mlirOperationStateAddResults(State *, intptr_t, void **);
            void mlirOperationStateAddOperands(State *, intptr_t, void **);
            void *mlirOperationCreate(State *);
            void *mlirOperationGetLocation(void *);
            void *mlirOperationGetContext(void *);
            void *mlirOperationGetBlock(void *);
            void *mlirOperationGetResult(void *, intptr_t);
            void mlirOperationSetOperand(void *, intptr_t, void *);
            void mlirOperationSetInherentAttributeByName(void *, String, void *);
            void *mlirDenseI32ArrayGet(void *, intptr_t, int32_t *);
            void mlirBlockInsertOwnedOperationBefore(void *, void *, void *);
            void *mlirValueGetType(void *);
        """)
        self.c = self.ffi.dlopen(str(Path(os.environ["OPFX_BUILD_DIR"], "lib", "libopfx.so")))
        api = ctypes.PyDLL(None)
        self.name_of, self.pointer_of = api.PyCapsule_GetName, api.PyCapsule_GetPointer
        self.name_of.restype, self.pointer_of.restype = ctypes.c_char_p, ctypes.c_void_p
        self.c.mlirContextLoadAllAvailableDialects(self.handle(context))

    def handle(self, thing):
        capsule = ctypes.py_object(thing._CAPIPtr)
        return self.ffi.cast("void *", self.pointer_of(capsule, self.name_of(capsule)))

    def insert(self, op, operand, before, *, others=()):
        """Puts `op` before another, and makes its result that one's first operand, if any.

        Its operands are `others`, as far as they go, and then `operand`.
        """
        c, user, value = self.c, self.handle(before), self.handle(operand)
        values = [*map(self.handle, others), *[value] * op.operands][: op.operands]
        name, segments = (
            self.ffi.new("char[]", s.encode()) for s in (op.name, "operandSegmentSizes")
        )
        location = c.mlirOperationGetLocation(user)
        state = self.ffi.new("State *", c.mlirOperationStateGet([name, len(name) - 1], location))
        c.mlirOperationStateAddOperands(state, op.operands, values)
        c.mlirOperationStateAddResults(state, op.results, [c.mlirValueGetType(value)] * op.results)
        made = c.mlirOperationCreate(state)
        if "AttrSizedOperandSegments" in op.traits:
            sizes = c.mlirDenseI32ArrayGet(
                c.mlirOperationGetContext(user), op.operands, [1] * op.operands
            )
            c.mlirOperationSetInherentAttributeByName(made, [segments, len(segments) - 1], sizes)
        c.mlirBlockInsertOwnedOperationBefore(c.mlirOperationGetBlock(user), user, made)
        if op.results and len(before.operands):
            c.mlirOperationSetOperand(user, 0, c.mlirOperationGetResult(made, 0))


@pytest.fixture
def maker(context):
    return Maker(context)


def optimize(module):
    passes = PassManager.parse("builtin.module(opfx-optimize)")
    passes.enable_verifier(False)
    passes.run(module.operation)


def can_make(op):
    return not op.regions and not op.answers_in_cpp


def fates(maker, op, type="i32"):
    """What the passes do to the op."""
    found = set()
    for fate, body in SETTINGS.items():
        if not op.results and fate != "erased":
            continue
        module = ir.Module.parse(f"""
            func.func @f(%t: {type}, %x: i32, %n: index, %out: memref<8xi32> {{llvm.noalias}}) {{
              {body}
              return
            }}""")
        function = find_op(module, "func.func")
        (mark,) = find_ops(module, "memref.store") + find_ops(module, "probe.unused")
        maker.insert(op, function.regions[0].blocks[0].arguments[0], mark)
        optimize(module)
        left = [made.parent.name for made in find_ops(module, op.name)]
        if left == ([] if fate == "erased" else ["func.func"]):
            found.add(fate)
    return found


def test_each_op_that_could_move_has_a_kind(kinds):
    assert set(SECTIONS) == {*KINDS, *UNKNOWN_WITH, *VERIFIERS}
    assert len(kinds) > 900
    assert sorted(op.name for op, fit in kinds.items() if not fit) == []
    # An op that has become speculatable needs another look.
    trusted = [op for op, fit in kinds.items() if fit[0] == "as MLIR says"]
    assert [op.name for op in trusted if op.is_speculatable] == []


def test_the_passes_treat_each_op_as_its_kind(maker, kinds):
    faults = []
    for op, fit in kinds.items():
        if not fit or fit[0] not in ALLOWED or not can_make(op):
            continue
        allowed = set() if "unknown" in fit[0] and op.has_effects else ALLOWED[fit[0]]
        found = fates(maker, op)
        # No correction may cost more than it must, where MLIR itself allows everything.
        if found - allowed or (op.is_pure and op.results and found != allowed):
            faults.append(f"{op.name} is '{fit[0]}', but is {sorted(found)}")
    assert faults == []


def test_a_correction_that_cannot_be_tried_so_has_a_case(kinds):
    expected = {
        name
        for path in cases.DIRECTORY.glob("*.mlir")
        for line in re.findall(r"^// expect: (.*) = ", path.read_text("utf-8"), re.MULTILINE)
        for name in line.split(" in ")
    }
    corrected = {
        op: fit for op, fit in kinds.items() if fit and fit[0] not in ("pure", "as MLIR says")
    }
    tried = {
        fit
        for op, fit in corrected.items()
        if op.name in expected or (fit[0] in ALLOWED and can_make(op))
    }
    assert sorted(set(corrected.values()) - tried) == []


@pytest.mark.parametrize("section", UNKNOWN_WITH)
def test_some_types_make_an_op_unknown(maker, ops, section):
    named = [op for op in ops if op.name in SECTIONS[section]]
    assert named
    assert [op.name for op in named if fates(maker, op, UNKNOWN_WITH[section])] == []


def test_no_constant_is_forwarded_to_an_op_that_checks_it(maker, ops):
    def loads_left(op):
        module = ir.Module.parse("""
            func.func @f(%m: memref<i32>) -> i32 {
              %zero = arith.constant 0 : i32
              memref.store %zero, %m[] : memref<i32>
              %x = memref.load %m[] : memref<i32>
              return %x : i32
            }""")
        maker.insert(op, find_op(module, "memref.load").results[0], find_op(module, "func.return"))
        optimize(module)
        return len(find_ops(module, "memref.load"))

    checking = [op for op in ops if op.name in SECTIONS["checks constants"] and can_make(op)]
    assert checking
    assert [op.name for op in checking if not loads_left(op)] == []
    assert [loads_left(op) for op in ops if op.name == "arith.addi"] == [0]


@pytest.mark.slow
def test_each_verifier_that_looks_at_definitions_is_classified(prefix, ops):
    wanted = re.compile(r"libMLIR\w*(Dialect|Interfaces?|Utils|TransformOps)\.a")
    archives = [path for path in (prefix / "lib").iterdir() if wanted.fullmatch(path.name)]
    classes = upstream.verifiers_of_definitions(archives)
    names = [op.name for op in ops if op.cpp_class in classes]
    assert "scf.parallel" in names
    assert [name for name in names if not upstream.classify(name, sections(VERIFIERS))] == []


def test_a_host_does_not_answer_for_a_dialect_that_is_corrected_by_a_pattern():
    """A host's newer ops are not in this MLIR, so no pattern reaches them."""
    pattern = re.compile(r'^"(\w+)\.[\w.]*\*".*: .*\b(?:unknown|convergent|per_thread)\b', re.M)
    files = (Path(__file__).parents[2] / "dialects/upstream").glob("*.opfx")
    corrected = {dialect for file in files for dialect in pattern.findall(file.read_text())}
    assert corrected == UNDERSTATED_DIALECTS
