/* Device code is built for the processor that compiled it. Each object says at start-up which
 * instructions that allowed. */
#include "abi/vectors.h"
#include "base/util.h"
#include <stdio.h>
#include <string.h>

#ifdef __x86_64__
#define ROW(name) {name, __builtin_cpu_supports(name) != 0}

void cuemu_require_processor(const char *features) {
  __builtin_cpu_init();
  /* The extensions that LLVM uses without being asked to. */
  const struct {
    const char *name;
    bool is_present;
  } known[] = {ROW("sse3"),
               ROW("ssse3"),
               ROW("sse4.1"),
               ROW("sse4.2"),
               ROW("sse4a"),
               ROW("popcnt"),
               ROW("avx"),
               ROW("avx2"),
               ROW("fma"),
               ROW("fma4"),
               ROW("xop"),
               ROW("f16c"),
               ROW("bmi"),
               ROW("bmi2"),
               ROW("lzcnt"),
               ROW("movbe"),
               ROW("gfni"),
               ROW("avxvnni"),
               ROW("avx512f"),
               ROW("avx512vl"),
               ROW("avx512bw"),
               ROW("avx512dq"),
               ROW("avx512cd"),
               ROW("avx512vbmi"),
               ROW("avx512vbmi2"),
               ROW("avx512vnni"),
               ROW("avx512ifma"),
               ROW("avx512bitalg"),
               ROW("avx512vpopcntdq"),
               ROW("avx512bf16"),
               ROW("avx512fp16")};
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
             "on this machine, or with CUEMU_CPU=x86-64-v2",
             missing);
}
#else
void cuemu_require_processor(const char *features) { (void)features; }
#endif
