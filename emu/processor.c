/* Device code is built for the processor that compiled it. Each object says at start-up which
 * instructions that allowed. */
#include "emu/fast_abi.h"
#include "emu/util.h"
#include <stdio.h>
#include <string.h>

#ifdef __x86_64__
/* The extensions that LLVM uses without being asked to. */
#define EXTENSIONS(X)                                                                              \
  X("sse3")                                                                                        \
  X("ssse3")                                                                                       \
  X("sse4.1") X("sse4.2") X("sse4a") X("popcnt") X("avx") X("avx2") X("fma") X("fma4") X("xop")    \
      X("f16c") X("bmi") X("bmi2") X("lzcnt") X("movbe") X("gfni") X("avxvnni") X("avx512f")       \
          X("avx512vl") X("avx512bw") X("avx512dq") X("avx512cd") X("avx512vbmi") X("avx512vbmi2") \
              X("avx512vnni") X("avx512ifma") X("avx512bitalg") X("avx512vpopcntdq")               \
                  X("avx512bf16") X("avx512fp16")
#else
#define EXTENSIONS(X)
#endif

void cuemu_require_processor(const char *features) {
#ifdef __x86_64__
  __builtin_cpu_init();
#endif
#define ROW(name) {name, __builtin_cpu_supports(name) != 0},
  const struct {
    const char *name;
    bool is_present;
  } known[] = {EXTENSIONS(ROW){NULL, true}};
  char missing[512] = "", word[32];
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    if (known[i].is_present) continue;
    snprintf(word, sizeof word, "+%s,", known[i].name);
    size_t length = strlen(missing);
    if (strstr(features, word))
      snprintf(missing + length, sizeof missing - length, "%s%s", length ? ", " : "",
               known[i].name);
  }
  if (*missing)
    emu_fail("this program was built for a processor with %s, which this one lacks; build it again "
             "on this machine",
             missing);
}
