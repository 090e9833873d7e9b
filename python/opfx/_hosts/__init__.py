"""IR that lives in another project's copy of MLIR, the host, which opfx cannot link to.

opfx works on a `Mirror` of it, a copy in its own MLIR, and replays the changes on the host's ops
through upstream's Python API. Features of a host are detected; its version is never looked at.

    api       the host's classes
    asking    what the host says of its ops
    answers   the same as declarations, under shadow names
    generic   MLIR's generic form
    defaults  the newer properties that can be left out
    text      the host's text, edited for opfx's reader
    mirror    the copy, and which op is whose
    outline   the copy as plain data, before and after the passes
    script    the difference of two outlines
    replay    applying that to the host's ops
    reports, analysis, passes
              what the package's front calls
"""

SHADOW_DIALECT = "opfx_host"
"""The extension knows it too, and gives an op's name without it."""
