cmake_minimum_required(VERSION 3.16)
set(SOLVE_LANGUAGE C CACHE STRING "The language to compile solve.c as: C or CXX")
project(solve LANGUAGES ${SOLVE_LANGUAGE})

find_package(hoist 0.1 REQUIRED)

add_executable(solve solve.c)
set_source_files_properties(solve.c PROPERTIES LANGUAGE ${SOLVE_LANGUAGE})
target_link_libraries(solve PRIVATE hoist::hoist)
