"""Shrinks the text of a random module while a fault stays."""

import re

from opfx import ir

from . import machine, modules
from .interpreted import Checker
from .isolate import CrashError, isolated
from .passes import Tally

VALUE = re.compile(r"%\w+")
DEFINES = re.compile(r" *(%\w+(?:, %\w+)*) = ")
LABEL = re.compile(r" *(\^(?!bb0)\w+)[(:]")
FORK = re.compile(r"( *)(cf|llvm)\.cond_br %\w+, (\^\w+(?:\(.*?\))?), (\^\w+(?:\(.*?\))?)")
PARAMETERS = ["%x", "%i", "%p", "%a", "%k"]


def op_end(lines, start):
    """The line after the op that begins at `start`, its regions included."""
    depth = 0
    for end in range(start, len(lines)):
        depth += lines[end].count("{") - lines[end].count("}")
        if depth <= 0:
            return end + 1
    return len(lines)


def rename(lines, old, new):
    return re.sub(rf"{old}\b", new, "\n".join(lines)).split("\n")


def without_lost_blocks(lines):
    """Without the blocks that nothing else jumps to."""
    for start, line in enumerate(lines):
        if label := LABEL.match(line):
            end = start + 1
            while not (LABEL.match(lines[end]) or lines[end].lstrip().startswith("}")):
                end = op_end(lines, end)
            rest = lines[:start] + lines[end:]
            if not re.search(rf"{re.escape(label[1])}\b", "\n".join(rest)):
                return without_lost_blocks(rest)
    return lines


def candidates(lines, start):
    """Shorter texts: without the op at `start`, with its body for it, or with one of its edges."""
    line, end = lines[start], op_end(lines, start)
    if LABEL.match(line):
        if "(" not in line and lines[start - 1].endswith(f".br {line.strip()[:-1]}"):
            yield lines[: start - 1] + lines[start + 1 :]
        return
    if fork := FORK.match(line):
        for target in fork.groups()[2:]:
            jump = f"{fork[1]}{fork[2]}.br {target}"
            yield without_lost_blocks([*lines[:start], jump, *lines[end:]])
        return
    if line.lstrip().startswith(("}", "^")):
        return
    rest, defined = lines[:start] + lines[end:], DEFINES.match(line)
    text = "\n".join(rest)
    used = [
        name
        for name in VALUE.findall(defined[1] if defined else "")
        if re.search(rf"{name}\b", text)
    ]
    if not used:
        yield rest
    elif len(used) == 1:
        for other in dict.fromkeys(VALUE.findall(line[defined.end() :]) + PARAMETERS):
            yield rename(rest, used[0], other)
    if line.startswith(" ") and end > start + 2 and len(used) < 2:
        yield from with_first_region(lines, start, end, used)


def with_first_region(lines, start, end, used):
    """The ops of the first region in place of their owner, whose result is the one yielded."""
    last = start + 1
    while (after := op_end(lines, last)) < end and not lines[after].lstrip().startswith("}"):
        last = after
    flat = lines[:start] + lines[start + 1 : last] + lines[end:]
    if not used:
        yield flat
    for name in VALUE.findall(lines[last]) if used else ():
        yield rename(flat, used[0], name)


def shrink_symbol(before, lines, after, is_wanted):
    """The lines of a function or a global, which is one scope for names."""
    for start in range(len(lines) - 1, -1, -1):
        for shorter in candidates(lines, start) if start < len(lines) else ():
            if is_wanted("\n".join([*before, *shorter, *after])):
                lines = shorter
                break
    return lines


def shrink(text, is_wanted):
    lines, size = text.splitlines(), None
    while size != (size := len("".join(lines))):
        start = 0
        while start < len(lines):
            end = op_end(lines, start)
            symbol = shrink_symbol(lines[:start], lines[start:end], lines[end:], is_wanted)
            lines[start:end] = symbol
            start += len(symbol)
    return "\n".join([*lines, ""])


def kind_of(what):
    return re.split("[,:(]", what)[0]


def reduce(fault, flavour=None, declarations=modules.DECLARATIONS):
    """A report: the fault of a small module, that module, and what the pipeline makes of it."""
    checker, text = Checker(Tally(), declarations), modules.Module(fault.seed, flavour).text()
    is_crash = fault.what.startswith(("crashes", "hangs"))

    def first_fault(text):
        return next((f.what for f in checker.faults(fault.seed, text, [fault.pipeline])), "")

    def what_goes_wrong(text):
        try:
            machine.load(checker.parse(text))
            return isolated(lambda: first_fault(text), 1) if is_crash else first_fault(text)
        except (ir.MLIRError, machine.UnsupportedError):
            return ""
        except CrashError as error:
            return str(error)

    if not fault.pipeline:
        return text
    text = shrink(text, lambda text: kind_of(what_goes_wrong(text)) == kind_of(fault.what))
    report = f"// {what_goes_wrong(text)}\n{text}"
    if is_crash or fault.what.startswith("fails"):
        return report
    module = checker.parse(text)
    checker.apply(fault.pipeline, module)
    return f"{report}// After {fault.pipeline}:\n{module}"
