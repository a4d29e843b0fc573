pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET libzstd zlib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(cuemu ${sources})
target_link_libraries(cuemu PRIVATE cuemu-base cuemu-cache PkgConfig::GLIB PkgConfig::COMPRESSION m)
add_dependencies(cuemu cuemu-nvcc)

# The recorder for real GPUs is built where the GPU is, so its sources are installed. It is compiled
# here only for the warnings.
file(GLOB recorder CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/recorder/*)
foreach(file ${recorder} base/formats/record_stream.c base/formats/record_stream.h)
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${CUEMU_SUPPORT}/${file} COPYONLY)
endforeach()
add_library(cuemu-recorder OBJECT ../recorder/buffers.c ../recorder/kernels.c ../recorder/launches.c)
