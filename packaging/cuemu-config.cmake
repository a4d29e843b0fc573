# find_package(cuemu) gives the targets cuemu::cuemu and cuemu::nvcc, and cuemu_add_executable.
get_filename_component(cuemu_PREFIX ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
if(NOT TARGET cuemu::cuemu)
  add_executable(cuemu::cuemu IMPORTED GLOBAL)
  add_executable(cuemu::nvcc IMPORTED GLOBAL)
  set_target_properties(cuemu::cuemu PROPERTIES IMPORTED_LOCATION ${cuemu_PREFIX}/bin/cuemu)
  set_target_properties(cuemu::nvcc PROPERTIES IMPORTED_LOCATION ${cuemu_PREFIX}/bin/cuemu-nvcc)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/cuemu-functions.cmake)
