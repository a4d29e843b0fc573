/* builtins.h: clang's __nvvm_ builtins, as the PTX that they stand for. */
#ifndef CUEMU_PTX_BUILTINS_H
#define CUEMU_PTX_BUILTINS_H

/* `intrinsic` is LLVM's name after "llvm.nvvm.". In the text, $0 is the result whether or not there
 * is one, and the arguments follow. NULL if there is no such text. */
char *ptx_of_builtin(const char *intrinsic);

#endif
