# libopfx, shared and static; the mlir-opt plugin; the async runtime.

# Our root comes before MLIR's, since our mlir-c/Interfaces.h extends theirs with #include_next.
add_library(opfx_headers INTERFACE)
target_include_directories(opfx_headers INTERFACE include)
target_include_directories(opfx_headers SYSTEM INTERFACE ${OPFX_MLIR_INCLUDE_DIRS})

set(exports "${CMAKE_CURRENT_LIST_DIR}/exports.map")
function(opfx_limit_exports target)
  # Without -Bsymbolic-functions, another MLIR in the process would capture our own calls.
  target_link_options(${target} PRIVATE
                      "LINKER:--version-script=${exports}" LINKER:-Bsymbolic-functions)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${exports}")
endfunction()

opfx_glob(descriptions dialects/*.opfx dialects/upstream/*.opfx)
set(embedded "${PROJECT_BINARY_DIR}/embedded.c")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DDIALECTS=${PROJECT_SOURCE_DIR}/dialects" "-DOUTPUT=${embedded}"
          -P "${CMAKE_CURRENT_LIST_DIR}/Embed.cmake"
  DEPENDS ${descriptions} "${CMAKE_CURRENT_LIST_DIR}/Embed.cmake"
  COMMENT "Embedding the descriptions of dialects" VERBATIM)

# Most of the cost of a file of the bridge is MLIR's headers, so one unit includes them all. Its
# paths are relative, unlike those of CMake's unity build, so that ccache shares it between trees.
opfx_glob(bridge capi/bridge/*.cpp)
list(TRANSFORM bridge REPLACE ".*/(.*)"
     "#include \"bridge/\\1\" // NOLINT(bugprone-suspicious-include)\n" OUTPUT_VARIABLE includes)
list(JOIN includes "" includes)
file(CONFIGURE OUTPUT bridge.cpp CONTENT "${includes}")
if(NOT OPFX_SPLIT_BRIDGE)
  set(bridge "${PROJECT_BINARY_DIR}/bridge.cpp")
endif()

opfx_glob(sources capi/*/*.c capi/*/*/*.c)
list(FILTER sources EXCLUDE REGEX "/capi/(async/runtime|plugin/entry)\\.c$")
add_library(opfx_objects OBJECT ${bridge} ${sources} "${embedded}")
target_include_directories(opfx_objects PUBLIC capi)
target_include_directories(opfx_objects SYSTEM PUBLIC "${OPFX_FFI_INCLUDE_DIR}")
target_link_libraries(opfx_objects PUBLIC opfx_headers)
set_source_files_properties(capi/registry/registry.c PROPERTIES
                            COMPILE_DEFINITIONS OPFX_VERSION="${PROJECT_VERSION}")
set(OPFX_SYSTEM_LIBS "${OPFX_FFI_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS} m)

add_library(opfx SHARED $<TARGET_OBJECTS:opfx_objects>)
add_library(opfx::opfx ALIAS opfx)
target_link_libraries(opfx PUBLIC opfx_headers ${OPFX_HOST_LIBRARY} Threads::Threads
                           PRIVATE ${OPFX_MLIR_CORE} ${OPFX_SYSTEM_LIBS})
# MLIR keeps pointers into this library for good (passes, TypeID names), so it is never unloaded.
target_link_options(opfx PRIVATE LINKER:-z,nodelete
                    LINKER:--whole-archive ${OPFX_MLIR_CAPI} LINKER:--no-whole-archive)
set_target_properties(opfx PROPERTIES INSTALL_RPATH "$ORIGIN;${OPFX_RPATH}")
opfx_limit_exports(opfx)
if(NOT SKBUILD) # A wheel cannot hold the symbolic links of a versioned library.
  set_target_properties(opfx PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${OPFX_ABI_VERSION})
endif()
set(OPFX_LIBRARIES opfx)

# The archive is one object in which the private C names are local, so that they cannot clash with
# a host's. C++ names stay global: MLIR's inline functions must merge with the host's copies.
set(OPFX_STATIC_LIBRARY "${PROJECT_BINARY_DIR}/lib/libopfx.a")
add_custom_command(
  OUTPUT "${OPFX_STATIC_LIBRARY}"
  COMMAND "${CMAKE_LINKER}" -r -o opfx.o $<TARGET_OBJECTS:opfx_objects>
  COMMAND "${CMAKE_OBJCOPY}" --wildcard -G opfx* -G mlir* -G _Z* opfx.o
  COMMAND "${CMAKE_AR}" rcs "${OPFX_STATIC_LIBRARY}" opfx.o
  DEPENDS opfx_objects $<TARGET_OBJECTS:opfx_objects>
  COMMENT "Linking static library lib/libopfx.a"
  COMMAND_EXPAND_LISTS VERBATIM)
if(NOT SKBUILD)
  add_custom_target(opfx_static ALL DEPENDS "${OPFX_STATIC_LIBRARY}")
endif()

# The plugin shares mlir-opt's libMLIR.so, which a wheel's or a host's private MLIR is not.
if(NOT OPFX_HOST_LIBRARY AND NOT OPFX_BUNDLE)
  add_library(opfx_plugin MODULE capi/plugin/entry.c)
  target_include_directories(opfx_plugin PRIVATE capi)
  target_link_libraries(opfx_plugin PRIVATE opfx)
  target_compile_definitions(opfx_plugin PRIVATE OPFX_VERSION="${PROJECT_VERSION}")
  set_target_properties(opfx_plugin PROPERTIES INSTALL_RPATH "$ORIGIN")
  opfx_limit_exports(opfx_plugin)
  list(APPEND OPFX_LIBRARIES opfx_plugin)
endif()

opfx_glob(sources capi/async/*.c capi/support/memory.c)
add_library(opfx_async_runtime SHARED ${sources})
target_include_directories(opfx_async_runtime PRIVATE capi)
target_link_libraries(opfx_async_runtime PRIVATE opfx_headers Threads::Threads)
# Its worker threads may outlive the handle that loaded it.
target_link_options(opfx_async_runtime PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
list(APPEND OPFX_LIBRARIES opfx_async_runtime)
