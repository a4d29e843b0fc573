pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET libzstd zlib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/tools/fix/preload/[^/]*$")
add_executable(cuemu ${sources})
target_link_libraries(cuemu PRIVATE cuemu-base cuemu-cache PkgConfig::GLIB PkgConfig::COMPRESSION m)
add_dependencies(cuemu cuemu-nvcc cuemu-trial)

# `cuemu fix` loads this into the programs that it tries, and into whatever they start.
add_library(cuemu-trial MODULE fix/preload/copy_on_write.c)
target_compile_options(cuemu-trial PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(cuemu-trial PRIVATE -fno-sanitize=all)
target_link_libraries(cuemu-trial PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(cuemu-trial PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CUEMU_SUPPORT})

# The recorder for real GPUs is built where the GPU is, so its sources are installed. It is compiled
# here only for the warnings.
file(GLOB recorder CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/recorder/*)
foreach(file ${recorder} base/formats/record_stream.c base/formats/record_stream.h)
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${CUEMU_SUPPORT}/${file} COPYONLY)
endforeach()
add_library(cuemu-recorder OBJECT ../recorder/buffers.c ../recorder/kernels.c ../recorder/launches.c)
