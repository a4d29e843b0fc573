/* hooks.h: what PyTorch's CPU library asks of its CUDA library. */
#pragma once
#include "memory.h"
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/detail/CUDAHooksInterface.h>

namespace cuemu {

struct Hooks final : at::CUDAHooksInterface {
  using Index = c10::DeviceIndex;

  void init() const override {}
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasCUDA() const override { return true; }
  bool hasPrimaryContext(Index) const override { return true; }
  Index deviceCount() const override { return 1; }
  int getNumGPUs() const override { return 1; }
  Index getCurrentDevice() const override { return 0; }
  Index current_device() const override { return 0; }
  c10::Device getDeviceFromPtr(void *) const override { return the_device; }
  c10::Allocator *getCUDADeviceAllocator() const override { return device_allocator(); }
  c10::Allocator *getPinnedMemoryAllocator() const override { return pinned_allocator(); }
  std::string showConfig() const override { return "  - CUDA emulated by cuemu\n"; }

  bool isPinnedPtr(const void *pointer) const override {
    cudaPointerAttributes found;
    return !cudaPointerGetAttributes(&found, pointer) && found.type == cudaMemoryTypeHost;
  }

  /* The operators that draw random numbers are the CPU's. */
  const at::Generator &getDefaultGenerator(Index) const override {
    return at::detail::getDefaultCPUGenerator();
  }
  at::Generator getNewGenerator(Index) const override { return at::detail::createCPUGenerator(); }
};

/* PyTorch reads its registry of hooks only once, which may be before cuemu is imported. So the
 * object that it has made is replaced where it lies. */
inline void install_hooks() {
  static_assert(sizeof(Hooks) == sizeof(at::CUDAHooksInterface));
  auto *hooks = const_cast<at::CUDAHooksInterface *>(&at::detail::getCUDAHooks());
  hooks->~CUDAHooksInterface();
  new (hooks) Hooks;
}

} // namespace cuemu
