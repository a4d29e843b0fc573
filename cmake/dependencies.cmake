find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(EIGEN REQUIRED eigen3>=3.4)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(OPENBLAS REQUIRED openblas)

# conda-forge has a libiconv beside Jansson, whose header hides the C library's.
find_library(CUEMU_LIBICONV iconv HINTS ${JANSSON_LIBDIR} NO_DEFAULT_PATH)
if(CUEMU_LIBICONV)
  target_link_libraries(PkgConfig::JANSSON INTERFACE ${CUEMU_LIBICONV})
  string(APPEND JANSSON_LINK_LIBRARIES "\" \"${CUEMU_LIBICONV}")
endif()

# Users' executables should need nothing of ours to run, so they link Jansson statically where a
# static build exists. cuemu-nvcc links this file in either case; the linker reads it as a script.
find_file(CUEMU_JANSSON_ARCHIVE libjansson.a HINTS ${JANSSON_LIBDIR} NO_DEFAULT_PATH)
if(CUEMU_JANSSON_ARCHIVE AND NOT CUEMU_LIBICONV)
  configure_file(${CUEMU_JANSSON_ARCHIVE} ${CUEMU_SUPPORT}/libjansson.a COPYONLY)
else()
  file(WRITE ${CUEMU_SUPPORT}/libjansson.a "INPUT(\"${JANSSON_LINK_LIBRARIES}\")\n")
endif()

# LLVM's own CMake package would want a C++ compiler, and we use only its C API.
find_program(CUEMU_LLVM_CONFIG NAMES llvm-config-22 llvm-config-21 llvm-config-20 llvm-config-19 llvm-config
             REQUIRED DOC "The llvm-config of the LLVM to use")
foreach(query version bindir includedir libdir)
  execute_process(COMMAND ${CUEMU_LLVM_CONFIG} --${query} OUTPUT_VARIABLE LLVM_${query}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(LLVM_version VERSION_LESS 19)
  message(FATAL_ERROR "cuemu needs LLVM 19 or later, and ${CUEMU_LLVM_CONFIG} is ${LLVM_version}")
endif()
string(REGEX MATCH "^[0-9]+" LLVM_major ${LLVM_version})
find_program(CUEMU_CLANG NAMES clang clang-${LLVM_major} HINTS ${LLVM_bindir} NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_library(CUEMU_LIBLLVM NAMES LLVM-${LLVM_major} LLVM HINTS ${LLVM_libdir} NO_DEFAULT_PATH NO_CACHE REQUIRED)
set(CUEMU_LIBOMP ${LLVM_libdir}/libomp.so) # It need not be installed.
message(STATUS "Using LLVM ${LLVM_version}")
