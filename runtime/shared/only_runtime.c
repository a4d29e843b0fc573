/* A process has one runtime. This is in libcuemu.so alone, and refuses to be a second one. */
#include "emu/util.h"
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static void *object_that_holds(const void *address) {
  Dl_info info = {0};
  dladdr(address, &info);
  return info.dli_fbase;
}

__attribute__((constructor(101))) static void refuse_second_runtime(void) {
  static const char ours;
  const void *first = dlsym(RTLD_DEFAULT, "cuemu_host_access");
  if (!first || object_that_holds(first) == object_that_holds(&ours)) return;
  fputs("cuemu: error: this program loads a library with device code, and so has to share the "
        "runtime with it; link the program with -cudart shared\n",
        stderr);
  _exit(EXIT_CUEMU_FAILURE);
}
