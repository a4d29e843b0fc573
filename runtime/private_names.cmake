# cmake -DNM=... -DOBJCOPY=... -DARCHIVES=a;b -DOUTPUT=... -P private_names.cmake
#
# Copies the first archive to OUTPUT, with a prefix on each global name of the archives that is not
# for programs to use. Without it, a program could not have a `device_count` or a `launch_kernel`.
execute_process(COMMAND ${NM} --extern-only --defined-only --format=posix ${ARCHIVES}
                OUTPUT_VARIABLE listing ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\n[A-Za-z][A-Za-z0-9_]* " names "\n${listing}")
list(FILTER names EXCLUDE REGEX "^\ncu(da|emu|[A-Z])")
# These replace the C library's; see memory/host_heap.h.
list(FILTER names EXCLUDE REGEX "^\n(malloc|calloc|realloc|aligned_alloc|memalign|posix_memalign|free) ")
list(REMOVE_DUPLICATES names)
list(TRANSFORM names REPLACE "\n(.*) " "\\1 cuemu.\\1\n")
list(GET ARCHIVES 0 archive)
file(WRITE ${archive}.names ${names})
execute_process(COMMAND ${OBJCOPY} --redefine-syms=${archive}.names ${archive} ${OUTPUT}
                COMMAND_ERROR_IS_FATAL ANY)
