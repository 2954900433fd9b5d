find_package(OpenMP REQUIRED)

add_executable(time_level3 time_level3.c ../tests/support/problem.c ../tests/support/check.c)
target_include_directories(time_level3 PRIVATE ../tests)
target_compile_options(time_level3 PRIVATE $<$<C_COMPILER_ID:GNU>:-fcx-limited-range>)
target_link_libraries(time_level3 PRIVATE engine OpenMP::OpenMP_C)
