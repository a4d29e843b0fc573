# cuemu_add_executable(NAME SOURCE... [FLAGS flag...]) builds NAME in the current binary folder, with
# nvcc's flags. It needs no CUDA language in the project, so it also works while cuemu is yet to be built.
function(cuemu_add_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" FLAGS)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(objects)
  foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
    get_filename_component(source ${source} ABSOLUTE)
    list(LENGTH objects number)
    set(object ${program}.${number}.o)
    add_custom_command(
      OUTPUT ${object}
      COMMAND cuemu::nvcc ${given_FLAGS} -c ${source} -o ${object} -MD -MF ${object}.d -MT ${object}
      DEPENDS ${source} cuemu::nvcc
      DEPFILE ${object}.d
      VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  add_custom_command(OUTPUT ${program} COMMAND cuemu::nvcc ${objects} ${given_FLAGS} -o ${program} DEPENDS ${objects} VERBATIM)
  add_custom_target(${name}-cuemu ALL DEPENDS ${program})
endfunction()
