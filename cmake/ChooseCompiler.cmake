# MLIR derives the IDs of traits from type names as the compiler spells them, and clang and GCC
# spell them differently. A bridge built by the wrong family links, and then loses traits such as
# `terminator`. Sets OPFX_MLIR_COMPILER to Clang or GNU, and picks compilers of that family.

if(NOT EXISTS "${OPFX_MLIR_LIBDIR}/libMLIRIR.a" AND NOT EXISTS "${OPFX_MLIR_LIBDIR}/libMLIRIR.so")
  message(FATAL_ERROR "${OPFX_MLIR_LIBDIR} lacks MLIR's libraries. ${how_to_get_mlir}")
endif()
file(GLOB sample "${OPFX_MLIR_LIBDIR}/libMLIRIR.a" "${OPFX_MLIR_LIBDIR}/libMLIRIR.so")
list(GET sample 0 sample)
if(NOT OPFX_MLIR_COMPILER)
  file(STRINGS "${sample}" spelling REGEX "DesiredTypeName = " LIMIT_COUNT 1)
  if(spelling MATCHES "with DesiredTypeName")
    set(family GNU)
  elseif(spelling)
    set(family Clang)
  else()
    message(FATAL_ERROR "Cannot tell which compiler built ${sample}. "
                        "Set OPFX_MLIR_COMPILER to Clang or GNU.")
  endif()
  set(OPFX_MLIR_COMPILER ${family} CACHE STRING "The compiler family that built MLIR: Clang or GNU")
endif()

function(opfx_is_of_mlir_family result compiler)
  separate_arguments(command UNIX_COMMAND "${compiler}")
  execute_process(COMMAND ${command} -dM -E -x c++ /dev/null
                  OUTPUT_VARIABLE macros RESULT_VARIABLE failed ERROR_QUIET)
  set(family GNU)
  if(macros MATCHES "__clang__")
    set(family Clang)
  endif()
  if(failed OR NOT family STREQUAL OPFX_MLIR_COMPILER)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# $CXX is only a preference: Python's build tools set it to whatever built the interpreter.
set(usable TRUE)
opfx_is_of_mlir_family(usable "$ENV{CXX}")
if(NOT CMAKE_CXX_COMPILER AND NOT usable)
  if(OPFX_MLIR_COMPILER STREQUAL "Clang")
    set(names clang++-${OPFX_MLIR_MAJOR} clang++-22 clang++-21 clang++-20 clang++-19 clang++)
    set(package clang-${OPFX_MLIR_MAJOR})
  else()
    set(names ${CMAKE_HOST_SYSTEM_PROCESSOR}-conda-linux-gnu-g++ g++)
    set(package g++)
  endif()
  find_program(compiler NAMES ${names} HINTS "${OPFX_MLIR_LIBDIR}/../bin"
               VALIDATOR opfx_is_of_mlir_family NO_CACHE)
  if(NOT compiler)
    message(FATAL_ERROR "The MLIR in ${MLIR_DIR} was built by ${OPFX_MLIR_COMPILER}, so opfx must "
                        "be too. Install the package ${package}, or set CXX.")
  endif()
  set(CMAKE_CXX_COMPILER "${compiler}" CACHE FILEPATH "")
  string(REGEX REPLACE "clang\\+\\+([-0-9]*)$" "clang\\1" compiler "${compiler}")
  string(REGEX REPLACE "g\\+\\+$" "gcc" compiler "${compiler}")
  if(NOT CMAKE_C_COMPILER AND EXISTS "${compiler}" AND (SKBUILD OR "$ENV{CC}" STREQUAL ""))
    set(CMAKE_C_COMPILER "${compiler}" CACHE FILEPATH "")
  endif()
endif()
