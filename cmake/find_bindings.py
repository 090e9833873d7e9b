"""Prints the library that holds the MLIR of upstream's Python bindings, if they are installed."""

import site
import sys
from pathlib import Path


def main() -> None:
    for folder in [*site.getsitepackages(), *sys.path]:
        for library in sorted(Path(folder, "mlir", "_mlir_libs").glob("libMLIRPythonCAPI.so*")):
            print(library)
            return


if __name__ == "__main__":
    main()
