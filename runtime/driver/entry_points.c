/* Further names of API functions: the _ptsz and _ptds names that files with per-thread default
 * streams call, and the _v2 names that NVIDIA's headers call.
 *
 * Each is a jump in assembly, so that one macro works for any list of parameters. */

#if defined(__x86_64__)
#define LAND "endbr64\n"
#define JUMP(name) "jmp " #name "@PLT\n"
#define SET_PER_THREAD                                                                             \
  "movq cuemu_next_call_is_per_thread@gottpoff(%rip), %r11; movb $1, %fs:(%r11)\n"
#elif defined(__aarch64__)
#define LAND "hint 34\n" /* bti c */
#define JUMP(name) "b " #name "\n"
#define SET_PER_THREAD                                                                             \
  "adrp x17, :gottprel:cuemu_next_call_is_per_thread\n"                                            \
  "ldr x17, [x17, :gottprel_lo12:cuemu_next_call_is_per_thread]\n"                                 \
  "mrs x16, tpidr_el0; mov w9, 1; strb w9, [x16, x17]\n"
#else
#error "the entry points are written for x86-64 and AArch64"
#endif

#define ENTRY(symbol, code)                                                                        \
  __asm__(".pushsection .text; .globl " #symbol "; .type " #symbol                                 \
          ", %function; .p2align 2\n" #symbol ":\n" LAND code ".size " #symbol ", . - " #symbol    \
          "; .popsection");

#define CUEMU_PER_THREAD(name, suffix) ENTRY(name##suffix, SET_PER_THREAD JUMP(name))
#include "cuemu/per_thread.def"

#define VERSION(name, suffix) ENTRY(name##suffix, JUMP(name))
#include "runtime/driver/versions.def"
