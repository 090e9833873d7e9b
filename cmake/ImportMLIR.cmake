# Loads the MLIR that LocateMLIR.cmake chose, and libffi. Sets
#   OPFX_MLIR_INCLUDE_DIRS  MLIR's and LLVM's headers
#   OPFX_MLIR_CAPI          the archives of the C API, which libopfx embeds; none if the host has it
#   OPFX_MLIR_CORE          the libraries under them

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "${OPFX_MLIR_COMPILER}")
  message(FATAL_ERROR "The MLIR in ${MLIR_DIR} was built by ${OPFX_MLIR_COMPILER}, but "
          "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID}, and the two give traits different "
          "IDs. Leave CMAKE_CXX_COMPILER unset, in a fresh build folder.")
endif()

list(PREPEND CMAKE_PREFIX_PATH "${OPFX_MLIR_LIBDIR}/..")
find_package(Threads REQUIRED)
set(CMAKE_MESSAGE_LOG_LEVEL WARNING) # LLVM probes for many libraries that opfx does not use.
find_package(MLIR REQUIRED CONFIG)
unset(CMAKE_MESSAGE_LOG_LEVEL)
set(OPFX_MLIR_VERSION "${LLVM_PACKAGE_VERSION}")
opfx_require_supported_mlir()

set(OPFX_MLIR_INCLUDE_DIRS ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
list(REMOVE_DUPLICATES OPFX_MLIR_INCLUDE_DIRS)

if(OPFX_HOST_LIBRARY)
  # The bindings carry a private MLIR. Linking libMLIR.so too would give a second set of TypeIDs.
  set(OPFX_MLIR_CAPI "")
  set(OPFX_MLIR_CORE "${OPFX_HOST_LIBRARY}" $<$<TARGET_EXISTS:LLVM>:$<TARGET_FILE:LLVM>>)
  message(STATUS "opfx: MLIR ${OPFX_MLIR_VERSION}, inside ${OPFX_HOST_LIBRARY}")
else()
  file(GLOB OPFX_MLIR_CAPI "${OPFX_MLIR_LIBDIR}/libMLIRCAPI*.a")
  if(TARGET MLIR AND TARGET LLVM AND OPFX_MLIR_CAPI)
    # Before version 22 the execution engine is not part of libMLIR.so.
    file(GLOB engine "${OPFX_MLIR_LIBDIR}/libMLIRExecutionEngine*.a")
    set(OPFX_MLIR_CORE $<TARGET_FILE:MLIR> ${engine} $<TARGET_FILE:LLVM>)
  else()
    set(OPFX_MLIR_CORE ${MLIR_EXPORTED_TARGETS})
    list(FILTER OPFX_MLIR_CORE INCLUDE REGEX "^MLIRCAPI")
  endif()
  message(STATUS "opfx: MLIR ${OPFX_MLIR_VERSION} in ${OPFX_MLIR_LIBDIR}")
endif()

find_path(OPFX_FFI_INCLUDE_DIR ffi.h)
find_library(OPFX_FFI_LIBRARY ffi)
if(NOT OPFX_FFI_INCLUDE_DIR OR NOT OPFX_FFI_LIBRARY)
  message(FATAL_ERROR "libffi was not found. Install libffi-dev (Debian) or libffi (conda-forge).")
endif()
