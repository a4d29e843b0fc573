#include "compiler/parallel/parallel.h"
#include "base/os.h"
#include "compiler/ir/backend.h"
#include "compiler/ir/long_code.h"
#include "compiler/system.h"
#include <llvm-c/BitWriter.h>
#include <unistd.h>

/* A shorter share does not repay the start of a process. Each process comes to hold a copy of the
 * module, which is why there are never many. */
enum { SHORTEST_SHARE = 5000, MOST_SHARES = 8 };

unsigned shares_for(size_t instructions) {
  size_t most = smaller(MOST_SHARES, os_processor_count());
  return larger(1, smaller(most, instructions / SHORTEST_SHARE));
}

Optimisation optimisation_start(Module module, const char *passes) {
  size_t length = 0;
  EACH_FUNCTION(function, module) length += length_of(function);
  if (shares_for(length) == 1) return (Optimisation){module, passes, .child = 0};
  char *result = temporary_path("optimised.bc");
  GPid child = fork_quietly();
  if (child) return (Optimisation){module, passes, MAX(child, 0), result};
  module_run_passes(module, passes);
  _exit(LLVMWriteBitcodeToFile(module, result) != 0);
}

Module optimisation_finish(Optimisation optimisation) {
  g_autofree char *result = optimisation.result;
  if (optimisation.child && await_command(optimisation.child) == 0) {
    LLVMDisposeModule(optimisation.module);
    return module_read(result);
  }
  module_run_passes(optimisation.module, optimisation.passes);
  return optimisation.module;
}
