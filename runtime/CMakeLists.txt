# Puts a target's archive where programs link it from. Further arguments are the archives that it uses.
function(cuemu_publish_archive target name)
  string(JOIN "$<SEMICOLON>" archives $<TARGET_FILE:${target}> ${ARGN})
  add_custom_command(
    TARGET ${target} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY} -DARCHIVES=${archives}
            -DOUTPUT=${CUEMU_SUPPORT}/${name} -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/private_names.cmake
    BYPRODUCTS ${CUEMU_SUPPORT}/${name}
    VERBATIM)
endfunction()

# libcuemu.a is all that a user's program links: the API and the machine.
file(GLOB sources CONFIGURE_DEPENDS values/*.c core/*.c timeline/*.c memory/*.c launch/*.c texture/*.c graph/*.c driver/*.c
     python/*.c)
add_library(cuemu-runtime STATIC ${sources} $<TARGET_OBJECTS:cuemu-machine> $<TARGET_OBJECTS:cuemu-base>)
target_include_directories(cuemu-runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The runtime implements the calls that the headers deprecate, and wants no plain-C kernels from cuda.h.
target_compile_options(cuemu-runtime PUBLIC "-DCUEMU_REMOVED(instead)=")
target_compile_definitions(cuemu-runtime PRIVATE CUEMU_NO_PLAIN_C)
target_link_libraries(cuemu-runtime PUBLIC PkgConfig::JANSSON Threads::Threads m)
cuemu_publish_archive(cuemu-runtime libcuemu.a)

# The same for a process that has device code in shared libraries, and for links that cuemu-nvcc does
# not run. Without a soname, a program records where it is, and needs no search path.
add_library(cuemu-shared SHARED shared/only_runtime.c)
target_link_libraries(cuemu-shared PRIVATE -Wl,--whole-archive ${CUEMU_SUPPORT}/libcuemu.a -Wl,--no-whole-archive
                      ${CUEMU_SUPPORT}/libjansson.a Threads::Threads m ${CMAKE_DL_LIBS})
target_link_options(cuemu-shared PRIVATE -Wl,--exclude-libs,libjansson.a -Wl,-Bsymbolic-functions -Wl,-z,nodelete
                    -Wl,--wrap=stdin)
# The library has to use whichever allocator the process does, even where that is not its own.
foreach(function malloc calloc realloc aligned_alloc memalign posix_memalign valloc pvalloc free)
  target_link_options(cuemu-shared PRIVATE -Wl,--export-dynamic-symbol=${function})
endforeach()
add_dependencies(cuemu-shared cuemu-runtime)
set_target_properties(cuemu-shared PROPERTIES OUTPUT_NAME cuemu NO_SONAME ON LINK_DEPENDS ${CUEMU_SUPPORT}/libcuemu.a
                      LIBRARY_OUTPUT_DIRECTORY ${CUEMU_SUPPORT})

# The list of the driver API's functions, for cuGetProcAddress.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/cuemu/*driver*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(functions "")
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "\nCUresult[ \n]cu[A-Za-z0-9_]+" declarations "${text}")
  list(TRANSFORM declarations REPLACE "\nCUresult.(.*)" "DRIVER_FUNCTION(\\1)\n")
  string(APPEND functions ${declarations})
endforeach()
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/driver_functions.def CONTENT "${functions}")
