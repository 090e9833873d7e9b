cmake_minimum_required(VERSION 3.20)
project(host C)

find_package(opfx 0.1 REQUIRED)
add_executable(host host.c)

if(STATIC)
  enable_language(CXX)
  find_package(MLIR REQUIRED CONFIG)
  include_directories(${MLIR_INCLUDE_DIRS})
  target_link_libraries(host PRIVATE opfx::static MLIRCAPIFunc)
else()
  target_link_libraries(host PRIVATE opfx::opfx)
endif()
