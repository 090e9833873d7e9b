# The opfx package. A wheel installs it; otherwise <build>/python can go on sys.path, with links to
# the sources, so that an edit to a .py file needs no build.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(package "${PROJECT_BINARY_DIR}/python/opfx")

opfx_glob(sources python/ext/*.c python/ext/*/*.c)
add_library(opfx_python MODULE ${sources})
target_include_directories(opfx_python PRIVATE python/ext capi)
target_link_libraries(opfx_python PRIVATE opfx Python::Module)
target_compile_definitions(opfx_python PRIVATE Py_LIMITED_API=0x030B0000
  OPFX_VERSION="${PROJECT_VERSION}" $<$<BOOL:${OPFX_HOST_LIBRARY}>:OPFX_HOST_BINDINGS>)
set_target_properties(opfx_python PROPERTIES
  OUTPUT_NAME _opfx PREFIX "" SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY "${package}"
  INSTALL_RPATH "$ORIGIN/lib;${OPFX_HOST_LIBDIR}" BUILD_WITH_INSTALL_RPATH ON)
if(SKBUILD)
  install(TARGETS opfx_python LIBRARY DESTINATION opfx)
endif()

set(mlir_includes ${OPFX_MLIR_INCLUDE_DIRS})
if(OPFX_BUNDLE)
  set(mlir_includes include/mlir)
endif()
list(JOIN mlir_includes "\", \"" mlir_includes)
configure_file(cmake/_build.py.in "${package}/_build.py" @ONLY)

if(SKBUILD)
  install(FILES "${package}/_build.py" DESTINATION opfx)
  return()
endif()

file(GLOB links "${package}/*")
foreach(link IN LISTS links)
  if(IS_SYMLINK "${link}" AND NOT EXISTS "${link}")
    file(REMOVE "${link}")
  endif()
endforeach()
opfx_glob(entries python/opfx/*)
list(FILTER entries EXCLUDE REGEX "/__pycache__$")
foreach(entry IN LISTS entries ITEMS "${PROJECT_BINARY_DIR}/lib" "${PROJECT_SOURCE_DIR}/include")
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK "${entry}" "${package}/${name}" SYMBOLIC)
endforeach()
file(CONFIGURE OUTPUT "python/opfx-${PROJECT_VERSION}.dist-info/METADATA"
     CONTENT "Metadata-Version: 2.1\nName: opfx\nVersion: ${PROJECT_VERSION}\n")
