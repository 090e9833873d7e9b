# Settings that hold for every target.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

cmake_path(GET OPFX_HOST_LIBRARY PARENT_PATH OPFX_HOST_LIBDIR)
cmake_path(GET OPFX_FFI_LIBRARY PARENT_PATH ffi_libdir)
set(OPFX_RPATH ${OPFX_HOST_LIBDIR} "${OPFX_MLIR_LIBDIR}" "${ffi_libdir}")
list(REMOVE_ITEM OPFX_RPATH ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})

add_compile_options(
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
  -ffunction-sections -fdata-sections
  "$<$<COMPILE_LANGUAGE:C>:-D_GNU_SOURCE=;-Wvla;-Werror=implicit-function-declaration>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-rtti;-fno-exceptions>"
  $<$<BOOL:${OPFX_WERROR}>:-Werror>)
# MLIR's inline code must agree with its libraries about assertions.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-$<IF:$<BOOL:${LLVM_ENABLE_ASSERTIONS}>,U,D>NDEBUG>)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

if(OPFX_SANITIZE)
  set(checked -fno-omit-frame-pointer -fno-sanitize-recover=all)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fsanitize=${OPFX_SANITIZE};${checked}>")
  add_link_options(-fsanitize=${OPFX_SANITIZE})
  # The bridge is mostly MLIR's inline code, whose locks TSan would see only half of.
  if(OPFX_SANITIZE MATCHES "address")
    add_compile_options(
      "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=address,undefined;-fno-sanitize=vptr;-O1;${checked}>")
  endif()
else()
  string(APPEND CMAKE_SHARED_LINKER_FLAGS " -Wl,-z,defs")
endif()

# A conda environment's MLIR may need a newer C++ library than the system compiler's.
if(EXISTS "${OPFX_MLIR_LIBDIR}/libstdc++.so" AND NOT CMAKE_CXX_COMPILER MATCHES "conda-linux")
  link_directories("${OPFX_MLIR_LIBDIR}")
endif()

if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  include(CheckLinkerFlag)
  check_linker_flag(C -fuse-ld=lld OPFX_HAVE_LLD)
  if(OPFX_HAVE_LLD)
    add_link_options(-fuse-ld=lld)
  endif()
endif()

# Globs in the source tree; adding a file needs no edit here.
function(opfx_glob result)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${files} PARENT_SCOPE)
endfunction()
