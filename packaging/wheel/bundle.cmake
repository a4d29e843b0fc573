# Copies clang, and every library that cuemu needs and that does not come with g++, into
# lib/cuemu/bundled/:
#
#   bin/, lib/   clang, its headers, and the libraries that only cuemu's own files load
#   linked/      the libraries that users' programs link; the compiler gives them this search path
#   licences/    each package's copyright file, and where its source is
#
# auditwheel would rename the libraries, and the linker scripts could then not name them.
cmake_policy(VERSION 3.21)
set(support ${CMAKE_INSTALL_PREFIX}/lib/cuemu)
set(bundled ${support}/bundled)
file(MAKE_DIRECTORY ${bundled}/bin ${bundled}/lib ${bundled}/linked ${bundled}/licences)

function(run result)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

function(add_licence path)
  file(REAL_PATH ${path} path)
  # Some packages still list their files under /lib.
  string(REGEX REPLACE "^/usr" "*" pattern ${path})
  run(owner dpkg-query --search ${pattern})
  string(REGEX MATCH "^[^:,]+" package "${owner}")
  string(REGEX MATCH "^[^ ,]*[^:, ]" qualified "${owner}")
  if(NOT EXISTS ${bundled}/licences/${package})
    file(COPY_FILE /usr/share/doc/${package}/copyright ${bundled}/licences/${package})
    run(source dpkg-query --show "--showformat=\${source:Package}=\${source:Version}" ${qualified})
    file(APPEND ${bundled}/licences/README "${package}: ${source}\n")
  endif()
endfunction()

function(search_bundle file)
  get_filename_component(folder ${file} DIRECTORY)
  file(RELATIVE_PATH way ${folder} ${bundled})
  run(old ${patchelf} --print-rpath ${file})
  string(REPLACE ":" ";" folders "${old}")
  list(FILTER folders INCLUDE REGEX "^\\$ORIGIN")
  list(JOIN folders ":" kept)
  string(JOIN ":" path "$ORIGIN/${way}/lib" "$ORIGIN/${way}/linked" ${kept})
  run(unused ${patchelf} --set-rpath ${path} ${file})
endfunction()

function(bundle source copy)
  file(REAL_PATH ${source} source)
  file(COPY_FILE ${source} ${copy})
  search_bundle(${copy})
  add_licence(${source})
endfunction()

run(system sh -c ". /etc/os-release && echo \"$PRETTY_NAME\"")
file(WRITE ${bundled}/licences/README
     "These packages of ${system} are in this wheel, in whole or in part. Only their\n"
     "libraries' search paths were changed, and you may replace any library with your own build.\n"
     "Each has its licence in this folder; common-licenses/ has the texts that those refer to.\n"
     "On that system, 'apt-get source NAME=VERSION' fetches the source:\n\n")
file(GLOB texts /usr/share/common-licenses/*)
file(MAKE_DIRECTORY ${bundled}/licences/common-licenses)
foreach(text IN LISTS texts)
  get_filename_component(name ${text} NAME)
  file(COPY_FILE ${text} ${bundled}/licences/common-licenses/${name})
endforeach()
foreach(path IN LISTS built_in)
  add_licence(${path})
endforeach()

# These linker scripts name the system's libraries by their paths.
file(GLOB scripts ${support}/libcuemu-*.ld ${support}/libcuemu-*-needs.a)
foreach(script IN LISTS scripts)
  file(READ ${script} text)
  string(REGEX MATCHALL "/[^\"]+\\.so" paths "${text}")
  foreach(path IN LISTS paths)
    run(soname ${patchelf} --print-soname ${path})
    bundle(${path} ${bundled}/linked/${soname})
    string(REPLACE "\"${path}\"" "\"bundled/linked/${soname}\"" text "${text}")
    list(APPEND linked ${path})
  endforeach()
  file(WRITE ${script} "${text}")
endforeach()

file(GLOB programs ${CMAKE_INSTALL_PREFIX}/bin/*)
file(GLOB libraries ${support}/*.so)
file(REAL_PATH ${clang} clang)
file(GET_RUNTIME_DEPENDENCIES RESOLVED_DEPENDENCIES_VAR needed CONFLICTING_DEPENDENCIES_PREFIX twice
     EXECUTABLES ${programs} ${clang} LIBRARIES ${libraries} ${linked}
     PRE_EXCLUDE_REGEXES "^(ld-linux|libcuemu|lib(c|m|dl|rt|pthread|mvec|resolv|gcc_s|stdc\\+\\+)\\.so)")
# A library that is found by two paths is the same one, through a link.
foreach(name IN LISTS twice_FILENAMES)
  list(GET twice_${name} 0 path)
  list(APPEND needed ${path})
endforeach()
foreach(path IN LISTS needed)
  get_filename_component(name ${path} NAME)
  if(NOT EXISTS ${bundled}/linked/${name})
    bundle(${path} ${bundled}/lib/${name})
  endif()
endforeach()
foreach(file IN LISTS programs libraries)
  search_bundle(${file})
endforeach()

bundle(${clang} ${bundled}/bin/clang)
get_filename_component(version ${resources} NAME)
file(REAL_PATH ${resources}/include headers)
file(COPY ${headers}/ DESTINATION ${bundled}/lib/clang/${version}/include)
add_licence(${headers}/stddef.h)
