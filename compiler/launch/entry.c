#include "compiler/launch/entry.h"
#include "compiler/ir/backend.h"
#include "compiler/launch/generate.h"

void replace_main(Module host, bool is_only_input) {
  Value theirs = LLVMGetNamedFunction(host, "main"),
        ours = LLVMGetNamedFunction(host, LAUNCH_ENTRY);
  if (theirs && !LLVMIsDeclaration(theirs)) {
    set_name(theirs, "replaced.main");
    make_internal(theirs);
  }
  if (ours) set_name(ours, "main");
  EACH_FUNCTION(function, host) {
    if (is_only_input && function != ours && LLVMGetLinkage(function) == LLVMExternalLinkage &&
        !LLVMIsDeclaration(function))
      make_internal(function);
  }
  module_run_passes(host, "globaldce");
}
