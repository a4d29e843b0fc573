file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(cuemu-nvcc ${sources})
target_compile_definitions(cuemu-nvcc PRIVATE CUEMU_CLANG="${CUEMU_CLANG}" CUEMU_LIBOMP="${CUEMU_LIBOMP}")
target_include_directories(cuemu-nvcc SYSTEM PRIVATE ${LLVM_includedir})
target_link_libraries(cuemu-nvcc PRIVATE cuemu-base cuemu-cache PkgConfig::GLIB ${CUEMU_LIBLLVM} stdc++ ${CMAKE_DL_LIBS})
add_dependencies(cuemu-nvcc cuemu-hooks cuemu-runtime)
add_dependencies(cuemu-nvcc cuemu-shared)

file(CONFIGURE OUTPUT ${CUEMU_SUPPORT}/command_line.h
     CONTENT "/* cuemu-nvcc has clang read the command line's macros in place of this file. */\n")
include(${PROJECT_SOURCE_DIR}/cmake/toolkit.cmake)
