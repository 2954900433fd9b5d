cmake_minimum_required(VERSION 3.16)
project(hoist VERSION 0.1.0 DESCRIPTION "A GPU runtime for linear algebra" LANGUAGES C)

option(HOIST_TESTS "Build the tests (needs cmocka)" OFF)
option(HOIST_BENCH "Build the benchmarks" OFF)
option(HOIST_WERROR "Treat warnings as errors" OFF)
set(HOIST_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE HOIST_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes $<$<BOOL:${HOIST_WERROR}>:-Werror>
                    "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
include_directories(include src)
find_package(Threads REQUIRED)

# The build tree has the layout of an installation, so `hoist` finds its libraries in both.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries go, below the prefix")
include(GNUInstallDirs)
set(private_libdir ${CMAKE_INSTALL_LIBDIR}/hoist)
file(RELATIVE_PATH private_from_bin /${CMAKE_INSTALL_BINDIR} /${private_libdir})

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS
     src/base/*.c src/backend/*.c src/transfer/*.c src/offload/*.c)
add_library(engine STATIC ${engine_sources})
target_link_libraries(engine PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(engine INTERFACE LINKER:--as-needed)
include(cmake/kernels.cmake)
if(HOIST_SANITIZE)
  # GCC mistakes UBSan's own checks for null arguments to snprintf.
  target_compile_options(engine PUBLIC -fsanitize=${HOIST_SANITIZE} -fno-sanitize-recover=all -g1 -O1
                         -Wno-format-truncation -Wno-format-overflow)
  target_link_options(engine INTERFACE -fsanitize=${HOIST_SANITIZE})
endif()

file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.c src/algorithms/*.c)
add_library(hoist SHARED ${api_sources})
target_link_libraries(hoist PRIVATE engine)
target_include_directories(hoist INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(hoist PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_INSTALL_LIBDIR})

add_library(hoist-intercept MODULE src/intercept/blas_entries.c src/intercept/copy_entries.c
            src/intercept/cuda_entries.c src/intercept/decode.c src/intercept/ioctl.c
            src/intercept/lapack_entries.c src/intercept/process.c src/intercept/visit.c)
target_link_libraries(hoist-intercept PRIVATE engine)

# Never sanitized: it runs in a namespace of its own, before any sanitizer has started.
add_library(hoist-audit MODULE src/intercept/audit.c src/intercept/symbols.c
            src/intercept/traits.c)
set_target_properties(hoist-intercept hoist-audit PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${private_libdir})

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(hoist-cli ${cli_sources})
target_link_libraries(hoist-cli PRIVATE engine)
target_compile_definitions(hoist-cli PRIVATE HOIST_PRIVATE_LIBRARIES="${private_from_bin}")
set_target_properties(hoist-cli PROPERTIES OUTPUT_NAME hoist
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_INSTALL_BINDIR})
add_dependencies(hoist-cli hoist-intercept hoist-audit)

include(cmake/install.cmake)

if(HOIST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HOIST_BENCH)
  add_subdirectory(bench)
endif()
