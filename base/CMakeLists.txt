# What the machine, the compiler and the tools all use. Each of them brings its own emu_fail.
file(GLOB sources CONFIGURE_DEPENDS *.c formats/*.c)
list(FILTER sources EXCLUDE REGEX "/record_stream\\.c$")
add_library(cuemu-base OBJECT ${sources})
target_link_libraries(cuemu-base PUBLIC PkgConfig::JANSSON)

# Only the compiler and the tools use this part, so that users' programs need no GLib.
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash>=0.8)
file(GLOB sources CONFIGURE_DEPENDS cache/*.c)
add_library(cuemu-cache OBJECT ${sources})
target_link_libraries(cuemu-cache PUBLIC PkgConfig::GLIB PkgConfig::XXHASH)
