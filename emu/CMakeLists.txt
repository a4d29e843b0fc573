# The few files that the compiler and the tools use too. They bring their own emu_fail.
set(common kinds.c options.c os.c output.c report/journal.c report/report_file.c report/report_merge.c
           report/report_sarif.c report/report_summary.c report/report_text.c text.c util.c)
add_library(cuemu-common OBJECT ${common})
target_link_libraries(cuemu-common PUBLIC PkgConfig::JANSSON)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^inline/")
list(REMOVE_ITEM sources ${common})
add_library(cuemu-machine OBJECT ${sources})
target_link_libraries(cuemu-machine PUBLIC PkgConfig::JANSSON Threads::Threads)
file(GLOB page CONFIGURE_DEPENDS replay/*)
set_source_files_properties(replay/replay_page.c PROPERTIES OBJECT_DEPENDS "${page}")
# gdb reads the machine's structures through this file's types.
set_source_files_properties(debugger.c PROPERTIES COMPILE_OPTIONS -g)

# Loops stay whole until the compiler knows each access's size.
file(GLOB hooks CONFIGURE_DEPENDS inline/*.c)
foreach(hook ${hooks})
  get_filename_component(name ${hook} NAME_WE)
  add_custom_command(
    OUTPUT ${CUEMU_SUPPORT}/${name}.bc
    COMMAND ${CUEMU_CLANG} -std=c11 -O2 -fPIC -fno-unroll-loops -fno-vectorize -fno-slp-vectorize
            -fno-strict-aliasing -fsigned-char -Wall -Wextra -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
            -MD -MF ${name}.d -emit-llvm -c ${hook} -o ${CUEMU_SUPPORT}/${name}.bc
    DEPENDS ${hook}
    DEPFILE ${name}.d
    VERBATIM)
  list(APPEND bitcode ${CUEMU_SUPPORT}/${name}.bc)
endforeach()
add_custom_target(cuemu-hooks ALL DEPENDS ${bitcode})
