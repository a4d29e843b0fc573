/* launch.h: checking a launch and putting it into a stream. */
#ifndef CUEMU_RUNTIME_LAUNCH_H
#define CUEMU_RUNTIME_LAUNCH_H
#include "runtime/core/registry.h"

typedef struct {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
  dim3 cluster; /* zeros mean the size that the kernel itself specifies */
  bool is_cooperative;
  bool starts_early; /* a programmatic dependent launch */
} LaunchShape;

enum { LAUNCH_ATTRIBUTE_COUNT = cudaLaunchAttributeNvlinkUtilCentricScheduling + 1 };

/* A kernel's arguments, in one of CUDA's two forms. `each` holds a pointer to each argument.
 * `extra` is the list of CU_LAUNCH_PARAM entries that names one buffer with all of them. */
typedef struct {
  void **each, **extra;
} Arguments;

/* A launch that has been checked, with its own copy of the arguments. */
typedef struct KernelCall {
  const Registered *function;
  LaunchShape shape;
  int device;
  void **arguments; /* one block to free: a pointer to each, and then their values */
} KernelCall;

/* If set, it is called on the launching thread before each launch. */
extern void (*before_launch)(void);

cudaError_t launch_check(const Registered *function, LaunchShape shape);
/* `arguments` holds a pointer to each of the kernel's arguments. */
cudaError_t launch_kernel(const Registered *function, LaunchShape shape, void **arguments);
cudaError_t launch_by_handle(const void *kernel, LaunchShape shape, Arguments arguments);
cudaError_t launch_by_config(const void *kernel, const cudaLaunchConfig_t *config,
                             Arguments arguments);

cudaError_t kernel_call_new(const Registered *function, LaunchShape shape, Arguments arguments,
                            KernelCall *call);
KernelCall kernel_call_copy(const KernelCall *call);
void kernel_call_submit(const KernelCall *call, Queue *queue, const CuemuSite *site);
/* Applies the attributes that change a launch's behaviour, and ignores those that only tune its
 * speed. */
cudaError_t launch_apply_attribute(LaunchShape *shape, cudaLaunchAttributeID id,
                                   const cudaLaunchAttributeValue *value);

#endif
