#include "compiler/host/device_launches.h"

void name_launched_kernels(Module module) {
  EACH_FUNCTION(function, module) {
    EACH_INSTRUCTION(instruction, function) {
      if (calls(instruction, "cudaLaunchDevice") && LLVMIsAFunction(operand(instruction, 0)))
        LLVMSetOperand(instruction, 0, add_string(module, name_of(operand(instruction, 0))));
    }
  }
}
