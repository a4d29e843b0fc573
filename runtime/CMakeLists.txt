# libcuemu.a is all that a user's program links: the API and the machine.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cuemu-runtime STATIC ${sources} $<TARGET_OBJECTS:cuemu-machine> $<TARGET_OBJECTS:cuemu-common>)
target_link_libraries(cuemu-runtime PUBLIC PkgConfig::JANSSON Threads::Threads m)
set_target_properties(cuemu-runtime PROPERTIES OUTPUT_NAME cuemu ARCHIVE_OUTPUT_DIRECTORY ${CUEMU_SUPPORT})
