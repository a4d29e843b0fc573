# libcuemu.a is all that a user's program links: the API and the machine.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cuemu-runtime STATIC ${sources} $<TARGET_OBJECTS:cuemu-machine> $<TARGET_OBJECTS:cuemu-common>)
target_link_libraries(cuemu-runtime PUBLIC PkgConfig::JANSSON Threads::Threads m)
set_target_properties(cuemu-runtime PROPERTIES OUTPUT_NAME cuemu ARCHIVE_OUTPUT_DIRECTORY ${CUEMU_SUPPORT})

# The same for a process that has device code in shared libraries, and for links that cuemu-nvcc does
# not run. Without a soname, a program records where it is, and needs no search path.
add_library(cuemu-shared SHARED shared/only_runtime.c)
target_link_libraries(cuemu-shared PRIVATE -Wl,--whole-archive $<TARGET_FILE:cuemu-runtime> -Wl,--no-whole-archive
                      ${CUEMU_SUPPORT}/libjansson.a Threads::Threads m ${CMAKE_DL_LIBS})
target_link_options(cuemu-shared PRIVATE -Wl,--exclude-libs,libjansson.a -Wl,-Bsymbolic-functions -Wl,-z,nodelete)
add_dependencies(cuemu-shared cuemu-runtime)
set_target_properties(cuemu-shared PROPERTIES OUTPUT_NAME cuemu NO_SONAME ON LINK_DEPENDS ${CUEMU_SUPPORT}/libcuemu.a
                      LIBRARY_OUTPUT_DIRECTORY ${CUEMU_SUPPORT})
