VERSION: str
MLIR_VERSION: str
MLIR_INCLUDE_DIRS: list[str]  # absolute, or relative to the package
HOST_LIBRARY: str  # the MLIR inside upstream's bindings, if opfx was built for them
