/* Decides how well to optimise the fibers of kernels that have vector code.
 *
 * By default those fibers run only the blocks that vectors give up, and yet optimising them takes
 * two thirds of the time in LLVM. Spared of that, they take between 1.1 and 3 times as long. */
#include "compiler/fibers/engine.h"
#include "compiler/ir/long_code.h"
#include "compiler/lower/library_code.h"

/* In instructions, for a program that may get options which need fibers. Optimising this many takes
 * about as long as parsing a file. */
enum { MOST_OPTIMISED = 6000 };

void spare_fallbacks(const Program *program, Module module) {
  size_t left = program->options.engines == WANTS_GROUPED ? 0 : MOST_OPTIMISED;
  EACH_ITEM(const Kernel *, kernel, program->kernels) {
    if (!kernel->prefers_vectors) continue;
    Value function = LLVMGetNamedFunction(module, kernel->abi.symbol);
    size_t length = length_of(function);
    if (length <= left)
      left -= length;
    else
      spare(function);
  }
}
