/* The device "cuda" for a CPU build of PyTorch.
 *
 * Its tensors are real CUDA tensors to PyTorch, and real allocations to the checks. The Python
 * package compiles this file at the first `import torch`, since it has to fit that PyTorch. The
 * parts are headers so that PyTorch's own are parsed only once. */
#include "device.h"
#include "hooks.h"
#include "memory.h"
#include "operators.h"

extern "C" __attribute__((visibility("default"))) void cuemu_torch_start() {
  static const c10::impl::DeviceGuardImplRegistrar device(c10::kCUDA, new cuemu::DeviceGuard);
  c10::SetAllocator(c10::kCUDA, cuemu::device_allocator());
  cuemu::install_hooks();
  cuemu::register_operators();
}
