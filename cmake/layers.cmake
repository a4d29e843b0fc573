# cmake -P layers.cmake: fails if a source includes a header that its folder may not use.
cmake_policy(VERSION 3.21)
get_filename_component(root ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
set(most_sources 30)

# layers(PART FOLDERS... USES OTHER_PARTS... [LIBRARIES PATTERN])
#
# A folder may use itself, the folders listed before it, and the other parts. "." is the part's own
# folder. LIBRARIES matches the headers from outside the project that not every part may include.
function(layers part)
  cmake_parse_arguments(PARSE_ARGV 1 given "" LIBRARIES USES)
  set(allowed ${given_LIBRARIES})
  foreach(other IN LISTS given_USES)
    list(APPEND allowed "${other}/")
  endforeach()
  if(part STREQUAL include OR include IN_LIST given_USES)
    list(APPEND allowed "cuemu/" "cuda")
  endif()
  file(GLOB_RECURSE unlisted RELATIVE ${root} ${root}/${part}/*.c ${root}/${part}/*.h)
  foreach(name IN LISTS given_UNPARSED_ARGUMENTS)
    string(REGEX REPLACE "/\\.$" "" folder "${part}/${name}")
    list(APPEND allowed "${folder}/[^/]*$")
    file(GLOB sources RELATIVE ${root} ${root}/${folder}/*.c ${root}/${folder}/*.h)
    list(REMOVE_ITEM unlisted ${sources})
    list(LENGTH sources count)
    if(count GREATER most_sources AND NOT part STREQUAL include)
      message(SEND_ERROR "${folder}/ has ${count} sources; split it, so that none has more than ${most_sources}")
    endif()
    list(JOIN allowed "|" pattern)
    foreach(source IN LISTS sources)
      check_source(${source} "${pattern}")
    endforeach()
  endforeach()
  if(unlisted)
    message(SEND_ERROR "give the folder of these sources its place in cmake/layers.cmake: ${unlisted}")
  endif()
endfunction()

function(check_source source allowed)
  set(guarded "base/|abi/|emu/|runtime/|libraries/|compiler/|tools/|recorder/|cuemu/|cuda|llvm|glib|ffi\\.h|elfutils/")
  file(STRINGS ${root}/${source} lines REGEX "^#include [<\"](${guarded})")
  list(FILTER lines EXCLUDE REGEX "^#include [<\"](${allowed})")
  if(lines)
    message(SEND_ERROR "${source} uses a later layer: ${lines}")
  endif()
  file(STRINGS ${root}/${source} lines REGEX "\"/proc/|<sys/(mman|prctl|syscall)\\.h>|<linux/")
  if(lines AND NOT source MATCHES "^base/os|^recorder/")
    message(SEND_ERROR "${source}: what is particular to Linux belongs in base/os.c: ${lines}")
  endif()
endfunction()

layers(base . formats cache LIBRARIES glib|base/options/)
# The primitives are the part of the ABI that user code includes.
layers(abi . USES base LIBRARIES cuemu/primitives\\.h)
layers(include . cooperative_groups crt cuda/__driver cuda/std/__thread cuemu cuemu/blas cuemu/device cuemu/groups nvtx3)
layers(emu memory report check/order check/causes check/faults check/carved check/races check check/hazards
       check/groups
       execute/tasks execute/weak execute/fibers execute/vectors
       execute inline device/math device/vector_math device/matrices device/textures device
       observe/notes observe/banks observe/timing observe/profile observe/replay observe/record observe/orders observe steer
       USES base abi include)
layers(runtime values core timeline memory launch texture graph driver python shared plain_c
       USES base abi include emu LIBRARIES ffi\\.h|elfutils/)
layers(libraries common nvrtc blas blas/lt fft rand USES base abi include emu runtime)
layers(compiler . compat ir parallel annotate compat/checks nvvm launch model work ptx lower/arithmetic lower/debug lower/carving
       lower/context lower/notes lower/orders lower/parameters lower instrument
       fibers vectors host driver/options driver/cache driver/nvidia driver
       USES base abi LIBRARIES llvm|glib|cuemu/primitives\\.h)
layers(tools common recording record diff compare verify grade fix/preload fix/source fix/repairs fix
       stand_in profile profile/ncu profile/nsys profile/nvprof commands . USES base abi LIBRARIES glib)
layers(recorder . LIBRARIES cuda|base/formats/record_stream\\.h)
