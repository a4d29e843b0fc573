file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(cuemu ${sources})
target_link_libraries(cuemu PRIVATE cuemu-common PkgConfig::GLIB m)
add_dependencies(cuemu cuemu-nvcc)
