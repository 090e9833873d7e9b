"""Native functions as methods: from ctypes, from cffi, or by address."""

import sys
from typing import NamedTuple

SOURCE = "native function"
"""How listings and messages name such a provider."""


class Native(NamedTuple):
    address: int
    owner: object
    """What the address came from. It may own the code, so the provider keeps it."""


def is_native(function: object) -> bool:
    return _inspect(function, "the target")[0] is not None


def member(target: object, name: str) -> object:
    """What the `target` of an attach has for the method `name`; or None."""
    if isinstance(target, dict):
        return target.get(name)
    return target if is_native(target) else getattr(target, name, None)


def find(function: object, what: str, arity: int) -> Native | None:
    """`function` as a C function of `arity` parameters; None if it is not a native one."""
    address, declared = _inspect(function, what)
    if address is None:
        return None
    if declared not in (None, arity):
        raise TypeError(
            f"a native {what} takes {arity} parameters, from the op to `userData`, "
            f"but this one takes {declared}"
        )
    if not _is_code(address):
        raise ValueError(f"{address:#x}, given for {what}, is not the address of a function")
    return Native(address, function)


def _inspect(function: object, what: str) -> tuple[int | None, int | None]:
    """The address, and the number of parameters where that is known."""
    if isinstance(function, int) and not isinstance(function, bool):
        return function, None
    # Whoever has one of their objects has imported them.
    if ctypes := sys.modules.get("ctypes"):
        if isinstance(function, ctypes._CFuncPtr | ctypes.c_void_p):
            types = getattr(function, "argtypes", None)
            # ctypes.cast would put the function in a reference cycle.
            address = ctypes.c_void_p.from_address(ctypes.addressof(function)).value
            return address or 0, len(types) if types else None
    if cffi := sys.modules.get("_cffi_backend"):
        ffi = cffi.FFI()
        if isinstance(function, ffi.CData):
            ctype = ffi.typeof(function)
            if ctype.kind != "function" and ctype.cname != "void *":
                raise TypeError(f"{what} must be a function pointer, not {ctype.cname}")
            arity = len(ctype.args) if ctype.kind == "function" else None
            return int(ffi.cast("uintptr_t", function)), arity
    return None, None


def _is_code(address: int) -> bool:
    """Catches a null pointer or a number that is no function's, where the kernel will tell."""
    try:
        with open("/proc/self/maps", "rb") as maps:
            rows = [line.split(maxsplit=2) for line in maps]
    except OSError:
        return 0 < address <= 2 * sys.maxsize + 1
    spans = (row[0].split(b"-") for row in rows if b"x" in row[1])
    return any(int(start, 16) <= address < int(end, 16) for start, end in spans)
