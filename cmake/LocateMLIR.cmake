# Decides which MLIR to build against, before any compiler is chosen. Sets
#   MLIR_DIR           the folder of MLIRConfig.cmake
#   OPFX_MLIR_VERSION  its version, and OPFX_MLIR_MAJOR
#   OPFX_MLIR_LIBDIR   the folder of its libraries
#   OPFX_HOST_LIBRARY  the MLIR inside upstream's Python bindings, if we build for them

set(how_to_get_mlir "opfx needs MLIR 19, 20, 21 or 22. Get one of these:
  Debian, Ubuntu: apt install libmlir-22-dev llvm-22-dev mlir-22-tools clang-22 libffi-dev
  conda-forge:    conda install -c conda-forge mlir=22 llvmdev=22 libffi cxx-compiler
or set MLIR_DIR to the folder that holds MLIRConfig.cmake.")

set(OPFX_HOST_LIBRARY "")
set(prefixes $ENV{CONDA_PREFIX})
if(OPFX_PYTHON)
  # pip hides the environment's packages from a build, so look on disk rather than import.
  execute_process(COMMAND "${Python_EXECUTABLE}" -I "${CMAKE_CURRENT_LIST_DIR}/find_bindings.py"
                  OUTPUT_VARIABLE bindings OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  if(bindings AND OPFX_HOST_BINDINGS AND NOT OPFX_BUNDLE)
    set(OPFX_HOST_LIBRARY "${bindings}")
    string(REGEX REPLACE "/lib/python[^/]*/.*" "" prefix "${bindings}")
    list(PREPEND prefixes "${prefix}")
  endif()
endif()
if(OPFX_HOST_BINDINGS AND NOT OPFX_HOST_BINDINGS STREQUAL "AUTO" AND NOT OPFX_HOST_LIBRARY)
  message(FATAL_ERROR "OPFX_HOST_BINDINGS is on, but this Python has no upstream `mlir` package.")
endif()

if(NOT MLIR_DIR AND NOT "$ENV{MLIR_DIR}" STREQUAL "")
  set(MLIR_DIR "$ENV{MLIR_DIR}" CACHE PATH "The folder of MLIRConfig.cmake" FORCE)
endif()
if(NOT MLIR_DIR)
  find_path(MLIR_DIR MLIRConfig.cmake
            HINTS ${prefixes}
            PATHS /usr/lib/llvm-22 /usr/lib/llvm-21 /usr/lib/llvm-20 /usr/lib/llvm-19
            PATH_SUFFIXES lib/cmake/mlir lib64/cmake/mlir
            DOC "The folder of MLIRConfig.cmake")
  if(NOT MLIR_DIR)
    message(FATAL_ERROR "MLIR was not found. ${how_to_get_mlir}")
  endif()
endif()
if(NOT EXISTS "${MLIR_DIR}/MLIRConfig.cmake")
  message(FATAL_ERROR "MLIR_DIR is ${MLIR_DIR}, which has no MLIRConfig.cmake. ${how_to_get_mlir}")
endif()

# MLIR 23 has attach functions of the same names and other signatures: it would link, then misbehave.
macro(opfx_require_supported_mlir)
  string(REGEX MATCH "^[0-9]+" OPFX_MLIR_MAJOR "${OPFX_MLIR_VERSION}")
  if(NOT OPFX_MLIR_MAJOR MATCHES "^(19|20|21|22)$")
    message(FATAL_ERROR "MLIR ${OPFX_MLIR_VERSION} in ${MLIR_DIR} is not supported. ${how_to_get_mlir}")
  endif()
endmacro()

# Loading the package needs a compiler, so read the version first; ImportMLIR.cmake confirms it.
file(GLOB config_files "${MLIR_DIR}/MLIRConfig*.cmake")
foreach(config IN LISTS config_files)
  file(READ "${config}" text)
  if(text MATCHES "(set\\((LLVM|PACKAGE)_VERSION|find_package\\(LLVM) \"?([0-9][0-9.]*)")
    set(OPFX_MLIR_VERSION "${CMAKE_MATCH_3}")
    opfx_require_supported_mlir()
    break()
  endif()
endforeach()

file(REAL_PATH "${MLIR_DIR}" OPFX_MLIR_LIBDIR)
get_filename_component(OPFX_MLIR_LIBDIR "${OPFX_MLIR_LIBDIR}/../.." ABSOLUTE)
