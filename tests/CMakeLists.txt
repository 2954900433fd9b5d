find_path(CMOCKA_INCLUDE cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)
set(HOIST_REFERENCE_BLAS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas
    CACHE PATH "The folder with netlib's libblas.so.3 and its testers")
include_directories(. ${CMOCKA_INCLUDE})

add_library(support STATIC support/problem.c support/check.c)
target_link_libraries(support PUBLIC engine)
target_compile_options(support PRIVATE -O2 $<$<C_COMPILER_ID:GNU>:-fcx-limited-range>)

set(fake_cuda ${CMAKE_CURRENT_BINARY_DIR}/fake_cuda)
function(add_fake name soname)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE engine)
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${soname}
                        LIBRARY_OUTPUT_DIRECTORY ${fake_cuda} SKIP_BUILD_RPATH ON)
endfunction()
add_fake(fake_driver libcuda.so.1 backend/fake_driver.c backend/fake_modules.c)
add_fake(fake_nvrtc libnvrtc.so.13 backend/fake_nvrtc.c)
add_fake(fake_cublas libcublas.so.13 backend/fake_cublas.c)
target_link_libraries(fake_cublas PRIVATE fake_driver)
add_fake(fake_cusolver libcusolver.so.12 backend/fake_cusolver.c)
target_link_libraries(fake_cusolver PRIVATE fake_cublas fake_driver)
add_fake(fake_cusparse libcusparse.so.12 backend/fake_cusparse.c)
target_link_libraries(fake_cusparse PRIVATE fake_driver)

find_path(OPENCL_INCLUDE CL/cl_layer.h)
if(OPENCL_INCLUDE)
  add_library(odd_opencl MODULE backend/odd_opencl.c)
  target_include_directories(odd_opencl SYSTEM PRIVATE ${OPENCL_INCLUDE})
endif()

foreach(source base/test_base.c transfer/test_move.c transfer/test_prefault.c
               transfer/test_spread.c
               offload/test_cost.c offload/test_differential.c offload/test_recovery.c
               lapack/test_failures.c)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE support ${CMOCKA_LIBRARY})
endforeach()
target_link_libraries(test_recovery PRIVATE fake_driver)
target_link_libraries(test_failures PRIVATE fake_driver)

# Run by the pytest tests, under `hoist run`.
add_executable(scenarios intercept/scenarios.c)
target_link_libraries(scenarios PRIVATE support)
set_target_properties(scenarios PROPERTIES ENABLE_EXPORTS ON)

add_library(changes STATIC residency/changes.c)
target_link_libraries(changes PUBLIC support)
add_executable(stories residency/stories.c)
target_link_libraries(stories PRIVATE changes)
target_compile_options(stories PRIVATE -O2)
add_executable(test_watch residency/test_watch.c)
target_link_libraries(test_watch PRIVATE changes ${CMOCKA_LIBRARY})

add_test(base test_base)
add_test(watch test_watch)
add_test(move test_move)
add_test(prefault test_prefault)
add_test(spread test_spread)
add_test(cost test_cost)
add_test(recovery test_recovery)
add_test(lapack-failures test_failures)
add_test(differential-host test_differential host)
add_test(differential-fake-cuda test_differential cuda)
add_test(differential-opencl test_differential opencl)
add_test(differential-cuda test_differential cuda)
# The reference library defines which elements a routine may read.
set_tests_properties(differential-host PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${HOIST_REFERENCE_BLAS})
set(on_fake_cuda "LD_LIBRARY_PATH=${fake_cuda}:${HOIST_REFERENCE_BLAS}:${HOIST_REFERENCE_BLAS}64:${HOIST_REFERENCE_BLAS}/../lapack;CONDA_PREFIX=;VIRTUAL_ENV=;XDG_CACHE_HOME=${fake_cuda}")
set_tests_properties(recovery lapack-failures differential-fake-cuda PROPERTIES
                     ENVIRONMENT "${on_fake_cuda}")
set_tests_properties(recovery differential-opencl PROPERTIES COST 100) # the longest go first
set_tests_properties(recovery watch differential-cuda PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(differential-cuda PROPERTIES ENVIRONMENT HOIST_TEST_SIZE=3000)

add_subdirectory(api)

# Each file compiles only if Hoist's declarations agree with the vendor's headers.
function(check_declarations vendor headers)
  if(headers)
    add_test(${vendor}-declarations ${CMAKE_C_COMPILER} -fsyntax-only -isystem ${headers}
             -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
             ${CMAKE_CURRENT_SOURCE_DIR}/backend/declarations/${vendor}.c)
  else()
    add_test(${vendor}-declarations sh -c "echo 'skipped: no headers' && exit 77")
    set_tests_properties(${vendor}-declarations PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()
find_path(CUDA_INCLUDE cublas_v2.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
find_path(CLBLAST_INCLUDE clblast_c.h)
find_path(SUITESPARSE_INCLUDE SuiteSparseQR_C.h PATH_SUFFIXES suitesparse)
check_declarations(cuda ${CUDA_INCLUDE})
check_declarations(opencl ${CLBLAST_INCLUDE})
check_declarations(suitesparse ${SUITESPARSE_INCLUDE})
