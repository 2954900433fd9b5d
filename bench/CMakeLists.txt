find_package(OpenMP REQUIRED)

add_executable(time_level3 time_level3.c ../tests/support/problem.c ../tests/support/check.c)
target_include_directories(time_level3 PRIVATE ../tests)
target_compile_options(time_level3 PRIVATE $<$<C_COMPILER_ID:GNU>:-fcx-limited-range>)
target_link_libraries(time_level3 PRIVATE engine OpenMP::OpenMP_C)

# Unlike Hoist, this calls NVIDIA's libraries directly, so it needs their headers.
find_package(CUDAToolkit 12.4 QUIET)
if(CUDAToolkit_FOUND AND TARGET CUDA::cublas AND TARGET CUDA::cusolver AND TARGET CUDA::cusparse)
  file(GLOB api_sources CONFIGURE_DEPENDS api/*.c)
  add_executable(time_api ${api_sources})
  target_link_libraries(time_api PRIVATE hoist m CUDA::cudart CUDA::cublas CUDA::cusolver
                        CUDA::cusparse)
else()
  message(STATUS "time_api is left out: it needs the CUDA toolkit, 12.4 or later")
endif()
