cmake_minimum_required(VERSION 3.21)
project(cuemu VERSION 0.1.0 LANGUAGES C DESCRIPTION "Runs CUDA programs on the CPU, and names their faults")

option(CUEMU_TESTS "Build the tests that need Criterion" ${PROJECT_IS_TOP_LEVEL})
option(CUEMU_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree has the layout of an installed one.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CUEMU_SUPPORT ${PROJECT_BINARY_DIR}/lib/cuemu)
file(MAKE_DIRECTORY ${CUEMU_SUPPORT})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${CUEMU_SUPPORT}/include SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tools/explain ${CUEMU_SUPPORT}/explain SYMBOLIC)

include(cmake/dependencies.cmake)

add_compile_options(-Wall -Wextra $<$<BOOL:${CUEMU_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE CUEMU_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

add_subdirectory(emu)
add_subdirectory(runtime)
add_subdirectory(runtime/plain_c)
add_subdirectory(compiler)
add_subdirectory(tools)
if(CUEMU_TESTS)
  add_subdirectory(tests/unit)
endif()
