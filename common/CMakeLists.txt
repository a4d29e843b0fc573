pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash>=0.8)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cuemu-building OBJECT ${sources})
target_link_libraries(cuemu-building PUBLIC PkgConfig::GLIB PkgConfig::XXHASH)
