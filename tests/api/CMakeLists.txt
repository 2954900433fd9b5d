# These see only hoist.h and libhoist.so.
function(add_api_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE hoist ${CMOCKA_LIBRARY} Threads::Threads m)
  target_compile_options(${name} PRIVATE $<$<C_COMPILER_ID:GNU>:-fcx-limited-range>
                         $<TARGET_PROPERTY:engine,INTERFACE_COMPILE_OPTIONS>)
  target_link_options(${name} PRIVATE $<TARGET_PROPERTY:engine,INTERFACE_LINK_OPTIONS>)
endfunction()

file(GLOB differential_sources CONFIGURE_DEPENDS differential/*.c)
add_api_test(test_api ${differential_sources})
foreach(name test_contexts test_errors test_iterative test_process test_reporting)
  add_api_test(${name} ${name}.c)
endforeach()

# One precision has all the threads that there are, and ThreadSanitizer is slow.
set(precisions sdcz)
if(HOIST_SANITIZE MATCHES thread)
  set(precisions s)
endif()

add_test(api-errors test_errors)
add_test(api-reporting test_reporting)
foreach(backend host opencl cuda)
  add_test(api-${backend} test_api ${backend} ${precisions})
  add_test(contexts-${backend} test_contexts ${backend})
  add_test(iterative-${backend} test_iterative ${backend})
  add_test(process-${backend} test_process ${backend})
endforeach()
add_test(api-fake-cuda test_api cuda ${precisions})
add_test(iterative-fake-cuda test_iterative cuda)
set_tests_properties(api-fake-cuda iterative-fake-cuda PROPERTIES ENVIRONMENT "${on_fake_cuda}")
set_tests_properties(api-cuda contexts-cuda iterative-cuda process-cuda PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(api-cuda PROPERTIES ENVIRONMENT HOIST_TEST_SIZE=1100)
