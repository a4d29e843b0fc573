/* host_compiler.h: nvcc leaves .c and .cpp files to gcc, and some take no other compiler. */
#ifndef CUEMU_HOST_COMPILER_H
#define CUEMU_HOST_COMPILER_H
#include "compiler/driver/clang.h"

/* Says nothing if it fails. `product` is the object's name in a make rule. */
bool compile_with_host_compiler(const Invocation *invocation, const char *path, Language language,
                                const char *object, const char *product);

#endif
