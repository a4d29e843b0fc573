# These are inlined into the programs that the compiler builds, so they become bitcode.
file(GLOB hooks CONFIGURE_DEPENDS inline/*.c device/vector_math/*.c)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${hooks})
add_library(cuemu-machine OBJECT ${sources} ${PROJECT_SOURCE_DIR}/base/formats/record_stream.c)
target_link_libraries(cuemu-machine PUBLIC PkgConfig::JANSSON Threads::Threads)
file(GLOB page CONFIGURE_DEPENDS observe/replay/*)
set_source_files_properties(observe/replay/replay_page.c PROPERTIES OBJECT_DEPENDS "${page}")
# gdb reads the machine's structures through this file's types.
set_source_files_properties(observe/debugger.c PROPERTIES COMPILE_OPTIONS -g)

if(CUEMU_ASSERTIONS)
  set(assertions -DCUEMU_ASSERTIONS)
endif()
# Loops stay whole until the compiler knows each access's size.
foreach(hook ${hooks})
  get_filename_component(name ${hook} NAME_WE)
  add_custom_command(
    OUTPUT ${CUEMU_SUPPORT}/${name}.bc
    COMMAND ${CUEMU_CLANG} -std=c11 -O2 -fPIC -fno-unroll-loops -fno-vectorize -fno-slp-vectorize
            -DCUEMU_INLINE_HOOKS ${assertions} -fno-strict-aliasing -fsigned-char -Wall -Wextra -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
            -MD -MF ${name}.d -emit-llvm -c ${hook} -o ${CUEMU_SUPPORT}/${name}.bc
    DEPENDS ${hook}
    DEPFILE ${name}.d
    VERBATIM)
  list(APPEND bitcode ${CUEMU_SUPPORT}/${name}.bc)
endforeach()
# As cuemu-nvcc compiles device code, but without lines, so that a report names the caller's.
set(libdevice ${CMAKE_CURRENT_SOURCE_DIR}/device/libdevice/libdevice.cu)
add_custom_command(
  OUTPUT ${CUEMU_SUPPORT}/libdevice.bc
  COMMAND ${CUEMU_CLANG} -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-path=/nonexistent --cuda-gpu-arch=sm_90
          --cuda-feature=+ptx80 -Wno-unknown-cuda-version -Wno-return-type-c-linkage -std=gnu++17 -O2 -Xclang -disable-llvm-passes
          -Xclang -disable-lifetime-markers -ffp-contract=fast-honor-pragmas -fno-strict-aliasing -fsigned-char
          -D__CUEMU_ARCH__=900 -D__NVCC__ -D__CUEMU__ -isystem ${PROJECT_SOURCE_DIR}/include -include cuemu/prelude.h
          -MD -MF libdevice.d -emit-llvm -c ${libdevice} -o ${CUEMU_SUPPORT}/libdevice.bc
  DEPENDS ${libdevice}
  DEPFILE libdevice.d
  VERBATIM)
add_custom_target(cuemu-hooks ALL DEPENDS ${bitcode} ${CUEMU_SUPPORT}/libdevice.bc)
