"""opfx in Triton's compiler, whose wheel has no API for IR.

    opfx.triton.enable()                       # kernels compiled from now on are optimised
    opfx.explain(opfx.triton.module(kernel))   # what `kernel[grid](...)` returned

The IR goes to opfx and back as text, with its locations.
"""

from __future__ import annotations

import hashlib
import os
import re
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from . import _config, _opfx
from ._diagnostics import MLIRError
from ._registry import load
from ._sources import Path as Source

__all__ = ["UnsupportedError", "disable", "enable", "module"]

_STAGES = ("ttir", "ttgir")
_HOOK = "add_stages_inspection_hook"
_MARK = "opfx_generic"
_SAMPLE = """
tt.func public @sample(%p: !tt.ptr<f32>) {
  %v = tt.load %p : !tt.ptr<f32> loc("sample.py":7:1)
  tt.store %p, %v : !tt.ptr<f32>
  tt.return
}"""


class UnsupportedError(RuntimeError):
    """Triton is missing, or lacks something that opfx needs. Nothing was changed."""


def _triton_ir() -> Any:
    try:
        return import_module("triton._C.libtriton").ir
    except (ImportError, AttributeError) as error:
        raise UnsupportedError(f"opfx cannot drive Triton: {error}") from error


def _parse_in_triton(text: str, context: Any) -> Any:
    """Triton reads IR only from a file."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix=_MARK, suffix=".mlir") as file:
        file.write(text)
        file.flush()
        parsed = _triton_ir().parse_mlir_module(file.name, context)
    parsed.context = context
    return parsed


def _to_generic_form(theirs: Any) -> str:
    """Triton has no flag for generic form, but uses it for a module that does not verify.

    So this gives the module an attribute that makes it invalid, for good.
    """
    theirs.set_attr(_MARK, _triton_ir().builder(theirs.context).get_unit_attr())
    mark = re.compile(rf"^(\}}\) )(?:\{{{_MARK}\}} |(\{{.*?)(?:{_MARK}, |, {_MARK}))", re.M)
    generic, marks = mark.subn(lambda found: found[1] + (found[2] or ""), str(theirs))
    if marks != 1:
        raise UnsupportedError("opfx cannot drive this Triton: it does not print generic IR")
    # Custom syntax leaves some locations out, and the parser then gives its file's.
    return re.sub(rf'"[^"\n]*/{_MARK}\w+\.mlir":\d+:\d+', "unknown", generic)


def _new_triton_context(target: Any = None) -> Any:
    context = _triton_ir().context()
    _triton_ir().load_dialects(context)
    if target is not None:
        import_module("triton.compiler").make_backend(target).load_dialects(context)
    return context


def _described_context(sources: Iterable[Source]) -> _opfx.Context:
    context = _opfx.Context()
    context.allow_unregistered_dialects = True
    for source in ("triton", *sources):
        load(source, context=context)
    return context


def _print(ours: _opfx.Module) -> str:
    return ours.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)


def _check_triton() -> Any:
    """Takes a kernel there and back. Returns the settings that have the hook."""
    _triton_ir()
    try:
        settings = import_module("triton.knobs").runtime
        getattr(settings, _HOOK)
        # An older Triton has the hook, but does not ask it for a key.
        compiler = import_module("triton.compiler.compiler")
        if _HOOK not in compiler.compile.__code__.co_names:
            raise UnsupportedError("opfx cannot drive this Triton: its cache ignores the hook")
        context = _new_triton_context()
        ours = _opfx.Module.parse(
            _to_generic_form(_parse_in_triton(_SAMPLE, context)), _described_context([])
        )
        back = _parse_in_triton(_print(ours), context)
        if '"sample.py":7:1' not in str(back):
            raise UnsupportedError("opfx cannot drive this Triton: it does not print locations")
    except UnsupportedError:
        raise
    except (ImportError, AttributeError, TypeError, RuntimeError, MLIRError) as error:
        raise UnsupportedError(f"opfx cannot drive this Triton: {error}") from error
    return settings


def _digest(sources: Iterable[Source], stages: Iterable[str]) -> str:
    """Of all that decides what opfx does. The library holds the passes and the description."""
    digest = hashlib.sha256(repr((_config.VERSION, sorted(stages))).encode())
    libraries = sorted(Path(_opfx.__file__).parent.glob("lib/libopfx.so*"))[:1]
    for path in (*libraries, "triton", *sources):
        contents = Path(os.fsdecode(path)).read_bytes() if os.path.isfile(path) else b""
        digest.update(hashlib.sha256(contents or os.fsencode(path)).digest())
    return digest.hexdigest()


class _Hook:
    """Triton calls it with no arguments for its cache, and with a backend's stages to edit."""

    def __init__(self, context: _opfx.Context, stages: tuple[str, ...], key: str, earlier: Any):
        self._context, self._stages, self._key = context, stages, key
        self.earlier = earlier
        self._lock = threading.Lock()

    def __call__(self, *arguments: Any, **keywords: Any) -> tuple[str, str] | None:
        theirs = self.earlier(*arguments, **keywords) if self.earlier else None
        if not arguments and not keywords:
            key = f"{theirs[0] if theirs else ''}-opfx-{self._key}"
            return key, hashlib.sha256(f"{key}{theirs}".encode()).hexdigest()
        stages = keywords["stages"] if "stages" in keywords else arguments[1]
        for name in self._stages:
            if name in stages:
                stages[name] = self._after(stages[name])
        return None

    def _after(self, stage: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        return lambda source, metadata: self._optimize(stage(source, metadata))

    def _optimize(self, theirs: Any) -> Any:
        original = str(theirs)
        try:
            text = _to_generic_form(theirs)
            with self._lock:
                ours = _opfx.Module.parse(text, self._context, source_name="<triton>")
                _opfx.optimize(ours)
                text = _print(ours)
            return _parse_in_triton(text, theirs.context)
        except (MLIRError, RuntimeError) as error:
            warnings.warn(f"opfx left a kernel as it was: {error}", RuntimeWarning, stacklevel=1)
            return _parse_in_triton(original, theirs.context)


def enable(*sources: Source, stages: Iterable[str] = ("ttir",)) -> None:
    """Makes Triton run opfx-optimize at the end of these stages, of "ttir" and "ttgir".

    `sources` are loaded after the bundled description. Their contents, and opfx itself, become
    part of the key of Triton's cache. A hook that was set before still runs, and an earlier
    `enable` is replaced. Raises UnsupportedError on a Triton that opfx cannot drive.
    """
    names = (stages,) if isinstance(stages, str) else tuple(dict.fromkeys(stages))
    if not names or not set(names) <= set(_STAGES):
        raise ValueError(f"`stages` must be some of {_STAGES}, not {names}")
    context = _described_context(sources)
    settings = _check_triton()
    earlier = getattr(settings, _HOOK)
    if isinstance(earlier, _Hook):
        earlier = earlier.earlier
    setattr(settings, _HOOK, _Hook(context, names, _digest(sources, names), earlier))


def disable() -> None:
    """Gives Triton back the hook that it had before `enable`. Does nothing if it is not opfx's."""
    settings = getattr(sys.modules.get("triton.knobs"), "runtime", None)
    if isinstance(hook := getattr(settings, _HOOK, None), _Hook):
        setattr(settings, _HOOK, hook.earlier)


def module(kernel: Any, *sources: Source, stage: str = "ttir") -> _opfx.Module:
    """The IR of a compiled kernel, for the reports, with the locations of its Python source.

    `kernel` is what a launch, `warmup` or `triton.compile` returns. The module has a context of
    its own, with the bundled description and then `sources`.
    """
    if not hasattr(kernel, "asm"):
        raise TypeError(
            "expected what a launch, `warmup` or `triton.compile` returns, "
            f"got {type(kernel).__name__}"
        )
    if stage not in _STAGES or stage not in kernel.asm:
        present = [name for name in _STAGES if name in kernel.asm]
        raise ValueError(f"this kernel has no IR of the stage {stage!r}; it has {present}")
    try:
        text = _to_generic_form(
            _parse_in_triton(kernel.asm[stage], _new_triton_context(kernel.metadata.target))
        )
    except (ImportError, AttributeError, TypeError) as error:
        raise UnsupportedError(f"opfx cannot drive this Triton: {error}") from error
    return _opfx.Module.parse(text, _described_context(sources), source_name="<triton>")
