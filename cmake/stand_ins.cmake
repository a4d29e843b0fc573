# Empty libraries that have the names of NVIDIA's, and depend on ours. A process that has loaded one
# gets it whenever it asks for that name. The Python package loads them, a group at a time.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/stand_in.c CONTENT "typedef int Empty;\n")

# cuemu_stand_ins(GROUP TARGET LIBRARY NAMES...): TARGET builds lib/cuemu/libLIBRARY.so.
function(cuemu_stand_ins group target library)
  foreach(name IN LISTS ARGN)
    add_library(cuemu-${name} MODULE ${PROJECT_BINARY_DIR}/stand_in.c)
    target_link_libraries(cuemu-${name} PRIVATE -Wl,-soname,${name} -Wl,--no-as-needed -L${CUEMU_SUPPORT} -l${library})
    add_dependencies(cuemu-${name} ${target})
    set_target_properties(cuemu-${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${name} BUILD_RPATH "$ORIGIN/../.."
                          LIBRARY_OUTPUT_DIRECTORY ${CUEMU_SUPPORT}/stand-ins/${group})
  endforeach()
endfunction()

cuemu_stand_ins(driver cuemu-shared cuemu libcuda.so.1 libcuda.so)
cuemu_stand_ins(toolkit cuemu-shared cuemu libcudart.so.13)
cuemu_stand_ins(toolkit cuemu-nvrtc-shared cuemu-nvrtc libnvvm.so.4 libnvrtc.so.13 libnvJitLink.so.13)
