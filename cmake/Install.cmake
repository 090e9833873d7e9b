# What `cmake --install` gives. The build folder is laid out as a prefix too, so it can be used as is.

if(SKBUILD)
  set(OPFX_LIBDIR opfx/lib)
  set(OPFX_INCLUDEDIR opfx/include)
else()
  include(GNUInstallDirs)
  set(OPFX_LIBDIR "${CMAKE_INSTALL_LIBDIR}")
  # A root of our own: in MLIR's prefix, our mlir-c/Interfaces.h would overwrite the one it extends.
  set(OPFX_INCLUDEDIR "${CMAKE_INSTALL_INCLUDEDIR}/opfx")
  install(FILES "${OPFX_STATIC_LIBRARY}" DESTINATION "${OPFX_LIBDIR}")
endif()
# Otherwise CMake pads the build's run path with an empty entry, which means the current folder.
set_target_properties(${OPFX_LIBRARIES} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ${OPFX_LIBRARIES} LIBRARY DESTINATION "${OPFX_LIBDIR}")
install(DIRECTORY include/ DESTINATION "${OPFX_INCLUDEDIR}")

include(CMakePackageConfigHelpers)

# Writes the CMake and pkg-config files under `folder`, for libraries in `libdir` and headers in
# `includedir`. They find both relative to themselves, so the prefix can move.
function(opfx_write_package_files folder libdir includedir)
  cmake_path(ABSOLUTE_PATH libdir BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  cmake_path(ABSOLUTE_PATH includedir BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  file(RELATIVE_PATH lib_to_include "${libdir}" "${includedir}")
  set(mlir_includes ${OPFX_MLIR_INCLUDE_DIRS})
  set(pc_mlir_includes ${OPFX_MLIR_INCLUDE_DIRS})
  if(OPFX_BUNDLE)
    set(mlir_includes "\${_opfx_include}/mlir")
    set(pc_mlir_includes "\${includedir}/mlir")
  endif()
  list(TRANSFORM pc_mlir_includes PREPEND "-isystem ")
  list(JOIN pc_mlir_includes " " pc_mlir_includes)
  set(pc_host "")
  if(OPFX_HOST_LIBRARY)
    set(pc_host " ${OPFX_HOST_LIBRARY} -Wl,-rpath,${OPFX_HOST_LIBDIR}")
  endif()
  configure_file(cmake/opfxConfig.cmake.in "${folder}/cmake/opfx/opfxConfig.cmake" @ONLY)
  configure_file(cmake/opfx.pc.in "${folder}/pkgconfig/opfx.pc" @ONLY)
  write_basic_package_version_file("${folder}/cmake/opfx/opfxConfigVersion.cmake"
                                   COMPATIBILITY SameMajorVersion)
endfunction()

opfx_write_package_files("${PROJECT_BINARY_DIR}/package" "${OPFX_LIBDIR}" "${OPFX_INCLUDEDIR}")
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${OPFX_LIBDIR}")

opfx_write_package_files("${PROJECT_BINARY_DIR}/lib" lib include)
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
endif()

# The headers of MLIR's C API travel with the MLIR that the wheel carries, and so does what they
# include.
function(opfx_install_mlir_headers)
  foreach(root IN LISTS OPFX_MLIR_INCLUDE_DIRS)
    file(GLOB_RECURSE headers FOLLOW_SYMLINKS RELATIVE "${root}" "${root}/mlir-c/*.h")
    list(APPEND wanted ${headers})
  endforeach()
  while(wanted)
    list(POP_FRONT wanted header)
    if(header IN_LIST seen)
      continue()
    endif()
    list(APPEND seen ${header})
    unset(path)
    find_file(path ${header} PATHS ${OPFX_MLIR_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE REQUIRED)
    cmake_path(GET header PARENT_PATH folder)
    install(FILES "${path}" DESTINATION "${OPFX_INCLUDEDIR}/mlir/${folder}")
    file(STRINGS "${path}" includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]*).*" "\\1")
    list(APPEND wanted ${includes})
  endwhile()
endfunction()

if(OPFX_BUNDLE)
  opfx_install_mlir_headers()
endif()
