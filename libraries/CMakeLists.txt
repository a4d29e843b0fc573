# cuemu_library(NAME LINK_NAMES names... [NEEDS files...])
#
# Builds the folder NAME, for programs that link any of the names. NEEDS are the files of the
# libraries that it uses. It comes in two forms, as the runtime does: libcuemu-NAME.ld goes with
# libcuemu.a, and libcuemu-NAME.so with libcuemu.so.
function(cuemu_library name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "LINK_NAMES;NEEDS")
  set(target cuemu-${name})
  set(archive ${CUEMU_SUPPORT}/lib${target}.a)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(${target} STATIC ${sources} $<TARGET_OBJECTS:cuemu-library-common>)
  target_link_libraries(${target} PUBLIC cuemu-runtime)
  cuemu_publish_archive(${target} lib${target}.a $<TARGET_FILE:cuemu-runtime>)
  list(TRANSFORM given_NEEDS REPLACE "(.+)" " AS_NEEDED(\"\\1\")" OUTPUT_VARIABLE needs)
  list(JOIN needs "" needs)
  file(CONFIGURE OUTPUT ${CUEMU_SUPPORT}/lib${target}.ld CONTENT "INPUT(lib${target}.a${needs})\n")

  add_library(${target}-shared SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  target_link_libraries(${target}-shared PRIVATE -Wl,--whole-archive ${archive} -Wl,--no-whole-archive
                        ${given_NEEDS} -L${CUEMU_SUPPORT} -lcuemu m)
  target_link_options(${target}-shared PRIVATE -Wl,-Bsymbolic-functions -Wl,-z,nodelete)
  add_dependencies(${target}-shared ${target} cuemu-shared)
  set_target_properties(${target}-shared PROPERTIES OUTPUT_NAME ${target} NO_SONAME ON LINK_DEPENDS ${archive}
                        LIBRARY_OUTPUT_DIRECTORY ${CUEMU_SUPPORT} BUILD_RPATH "$ORIGIN;${CMAKE_BUILD_RPATH}")
  foreach(link_name IN LISTS given_LINK_NAMES)
    file(CONFIGURE OUTPUT ${CUEMU_SUPPORT}/toolkit/lib64/lib${link_name}.so
         CONTENT "INPUT(../../lib${target}.so ../../libcuemu.so)\n")
  endforeach()
endfunction()

# CMake wants a source for each library, even for one that is made from an archive.
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int Empty;\n")
file(GLOB sources CONFIGURE_DEPENDS common/*.c)
add_library(cuemu-library-common OBJECT ${sources})
target_link_libraries(cuemu-library-common PRIVATE cuemu-runtime)

cuemu_library(nvrtc LINK_NAMES nvrtc nvJitLink)

cuemu_library(blas LINK_NAMES cublas cublasLt cublas_static cublasLt_static NEEDS ${OPENBLAS_LINK_LIBRARIES})
target_include_directories(cuemu-blas SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIRS})

cuemu_library(rand LINK_NAMES curand curand_static)

# Eigen is a C++ library of headers, and one small file uses it. cuemu's clang compiles that file,
# so that the build needs no second compiler to be chosen.
cuemu_library(fft LINK_NAMES cufft cufft_static cufft_static_nocallback)
list(TRANSFORM EIGEN_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE eigen_flags)
add_custom_command(
  OUTPUT eigen.o
  COMMAND ${CUEMU_CLANG} -std=c++17 -O2 -DNDEBUG -fPIC -fno-exceptions -Wall -Wextra ${eigen_flags}
          -c ${CMAKE_CURRENT_SOURCE_DIR}/fft/eigen.cpp -o eigen.o
  DEPENDS fft/eigen.cpp fft/eigen.h
  VERBATIM)
target_sources(cuemu-fft PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/eigen.o)
target_link_libraries(cuemu-fft-shared PRIVATE stdc++)
