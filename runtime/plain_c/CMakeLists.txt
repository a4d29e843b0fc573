# Only programs with kernels in plain C link this, and with it libffi and libdw.
pkg_check_modules(PLAIN_C REQUIRED IMPORTED_TARGET libffi libdw)
add_library(cuemu-c STATIC hooks.c image.c launch.c)
target_link_libraries(cuemu-c PUBLIC cuemu-runtime PkgConfig::PLAIN_C)
cuemu_publish_archive(cuemu-c libcuemu-c.a $<TARGET_FILE:cuemu-runtime>)
list(JOIN PLAIN_C_LINK_LIBRARIES "\" \"" libraries)
file(WRITE ${CUEMU_SUPPORT}/libcuemu-c-needs.a "INPUT(\"${libraries}\")\n")
