# Joins kernel sources into a list of bytes for a C file to include.
function(embed name folder)
  set(text "")
  foreach(file ${ARGN})
    get_filename_component(path src/backend/${folder}/${file} ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
    string(APPEND text "${bytes}\n")
  endforeach()
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/${name}.inc CONTENT "${text}")
endfunction()

embed(opencl_kernels opencl/kernels shared.h elements.cl dense.cl lu.cl sparse.cl)
embed(fused_kernels fused jobs.h dialect.h products.cl cg.cl lsqr.cl lanczos.cl nearest.cl
      seeding.cl averaging.cl)
embed(screen_kernels cuda ../fused/jobs.h ../fused/dialect.h screen.h screen.cu)
target_include_directories(engine PRIVATE ${PROJECT_BINARY_DIR}/generated)
