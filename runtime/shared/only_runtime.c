/* A process must have only one copy of the runtime. This file is linked only into libcuemu.so, and
 * stops the program if the executable has a static copy already. */
#include "base/util.h"
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static Dl_info object_that_holds(const void *address) {
  Dl_info info = {0};
  dladdr(address, &info);
  return info;
}

__attribute__((constructor(101))) static void refuse_second_runtime(void) {
  static const char ours;
  const void *first = dlsym(RTLD_DEFAULT, "cuemu_host_access");
  if (!first || object_that_holds(first).dli_fbase == object_that_holds(&ours).dli_fbase) {
    /* Modules look for the runtime among the global symbols. */
    dlopen(object_that_holds(&ours).dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    return;
  }
  fputs("cuemu: error: this program loads a library with device code, and so has to share the "
        "runtime with it; link the program with -cudart shared\n",
        stderr);
  _exit(EXIT_CUEMU_FAILURE);
}

/* Debian builds libjansson.a for executables, so its parser cannot reach the C library's stdin from
 * a shared library. It only compares streams with it, to word a message, and the link gives it this
 * instead. */
__attribute__((visibility("hidden"))) FILE *__wrap_stdin;
