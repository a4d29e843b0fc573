#include "compiler/annotate/annotate.h"

void annotate(Module module) {
  EACH_FUNCTION(function, module) {
    if (LLVMIsDeclaration(function) || !LLVMGetSubprogram(function)) continue;
    annotate_subscripts(function);
    annotate_scopes(function);
  }
}
