# cmake -DNM=... -DOBJCOPY=... -DARCHIVES=a;b -DOUTPUT=... -P private_names.cmake
#
# Copies the first archive to OUTPUT, with a prefix on each name of the archives that is not for
# programs to use. Without it, a program could not have a `device_count` or a `launch_kernel`, and
# gdb's `break add` would stop in our own static function of that name.
function(list_names result)
  execute_process(COMMAND ${NM} ${ARGN} --format=posix ${ARCHIVES}
                  OUTPUT_VARIABLE listing ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "\n[A-Za-z][A-Za-z0-9_]* " found "\n${listing}")
  set(${result} ${found} PARENT_SCOPE)
endfunction()

list_names(names --extern-only --defined-only)
list_names(all --defined-only)
list_names(used --undefined-only)
# A static function may have the name of one that another file takes from the C library.
list(REMOVE_DUPLICATES used)
list(REMOVE_ITEM all ${used})
list(APPEND names ${all})
list(FILTER names EXCLUDE REGEX "^\ncu(da|emu|blas|fft|rand|[A-Z])")
list(FILTER names EXCLUDE REGEX "^\nnv(rtc|vm|JitLink)[A-Z]")
# These replace the C library's; see memory/host_heap.h.
list(FILTER names EXCLUDE REGEX "^\n(malloc|calloc|realloc|aligned_alloc|memalign|posix_memalign|p?valloc|free) ")
list(REMOVE_DUPLICATES names)
list(TRANSFORM names REPLACE "\n(.*) " "\\1 cuemu.\\1\n")
list(GET ARCHIVES 0 archive)
file(WRITE ${archive}.names ${names})
execute_process(COMMAND ${OBJCOPY} --redefine-syms=${archive}.names ${archive} ${OUTPUT}
                COMMAND_ERROR_IS_FATAL ANY)
