cmake_minimum_required(VERSION 3.16)
project(workloads LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)

find_package(hoist 0.1 REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS input/*.c program/*.c)
add_library(support STATIC ${support_sources})
target_link_libraries(support PUBLIC hoist::hoist m)

foreach(program kmeans cg lsqr logdet)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE support)
endforeach()
