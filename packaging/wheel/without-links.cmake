# A wheel cannot hold a symbolic link, so each becomes a copy.
cmake_policy(VERSION 3.21)
set(support ${CMAKE_INSTALL_PREFIX}/lib/cuemu)

# A copy of the compiler would look for its files in the wrong place.
file(REMOVE ${support}/toolkit/bin/nvcc)
file(WRITE ${support}/toolkit/bin/nvcc
     "#!/bin/sh\nexec \"$(dirname \"$(readlink -f \"$0\")\")/../../../../bin/cuemu-nvcc\" \"$@\"\n")
file(CHMOD ${support}/toolkit/bin/nvcc PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
     WORLD_READ WORLD_EXECUTE)

# The computer that installs the wheel may lack OpenMP.
if(EXISTS ${support}/no-openmp.ld)
  file(CREATE_LINK no-openmp.ld ${support}/libcuemu-openmp.a SYMBOLIC)
endif()

file(GLOB_RECURSE paths LIST_DIRECTORIES true ${CMAKE_INSTALL_PREFIX}/*)
foreach(path IN LISTS paths)
  if(NOT IS_SYMLINK ${path})
    continue()
  endif()
  file(REAL_PATH ${path} target)
  file(REMOVE ${path})
  if(IS_DIRECTORY ${target})
    file(COPY ${target}/ DESTINATION ${path})
  else()
    file(COPY_FILE ${target} ${path})
  endif()
endforeach()
