#include "runtime/launch/launch.h"
#include "cuda.h"
#include "emu/execute/new_grid.h"
#include "emu/execute/tasks/grid.h"
#include "emu/execute/tasks/observer.h"
#include "emu/report/finding.h"
#include "runtime/core/capture.h"
#include "runtime/core/event.h"
#include "runtime/launch/function.h"
#include "runtime/launch/registers.h"
#include "runtime/launch/shape.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/pool.h"
#include "runtime/memory/variables.h"
#include <stdlib.h>
#include <string.h>

void (*before_launch)(void);

static bool launches_block;

__attribute__((constructor(102))) static void read_environment(void) {
  const char *value = getenv("CUDA_LAUNCH_BLOCKING");
  launches_block = value && strcmp(value, "1") == 0;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  HostThread *thread = host_thread();
  thread->configurations[thread->configuration_count++ % MAX_NESTED_LAUNCHES] =
      (CallConfiguration){grid, block, shared_bytes, stream, cuemu_call_site};
  return 0;
}

/* The name that files with a default stream for each thread use. */
unsigned __cudaPushCallConfiguration_ptsz(dim3 grid, dim3 block, size_t shared_bytes,
                                          cudaStream_t stream) {
  return __cudaPushCallConfiguration(grid, block, shared_bytes,
                                     stream ? stream : cudaStreamPerThread);
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream) {
  HostThread *thread = host_thread();
  /* There is none if the kernel was called through a pointer, as if it were a host function. Its
   * stub ignores our result and calls cudaLaunchKernel, which reports the mistake. */
  thread->lacks_configuration = !thread->configuration_count;
  if (thread->lacks_configuration) return cudaErrorMissingConfiguration;
  const CallConfiguration *top =
      &thread->configurations[--thread->configuration_count % MAX_NESTED_LAUNCHES];
  *grid = top->grid;
  *block = top->block;
  *shared_bytes = top->shared_bytes;
  *stream = top->stream;
  cuemu_call_site = top->site;
  return cudaSuccess;
}

/* ---- What a GPU refuses ---- */

static CuemuDim as_dim(dim3 dim) { return (CuemuDim){dim.x, dim.y, dim.z}; }

/* A GPU sets a frame aside for every thread that could be resident, whatever the launch's size. */
static cudaError_t check_local_memory(const CuemuKernel *kernel) {
  static const uint64_t largest_frame = 511 << 10, h100_threads = 132 * 2048ULL,
                        h100_memory = 79ULL << 30;
  REQUIRE(kernel->local_bytes <= largest_frame, cudaErrorInvalidValue,
          "%s has %u bytes of local variables in each thread, and a GPU allows less than 512 KiB; "
          "put large arrays in global memory",
          kernel->name, kernel->local_bytes);
  REQUIRE(kernel->local_bytes * h100_threads <= h100_memory, cudaErrorMemoryAllocation,
          "%s has %u bytes of local variables in each thread, which for all the threads of an H100 "
          "is more than its memory; put large arrays in global memory",
          kernel->name, kernel->local_bytes);
  return cudaSuccess;
}

static dim3 cluster_of(const Registered *function, LaunchShape shape) {
  return shape.cluster.x ? shape.cluster : function_cluster(function);
}

static cudaError_t check_cluster(const Registered *function, LaunchShape shape) {
  const char *name = function->kernel->name;
  dim3 grid = shape.grid, own = function_cluster(function), cluster = cluster_of(function, shape);
  if (!cluster.x) return cudaSuccess;
  REQUIRE(!own.x || memcmp(&own, &cluster, sizeof own) == 0, cudaErrorInvalidClusterSize,
          "%s needs clusters of (%u,%u,%u)", name, own.x, own.y, own.z);
  REQUIRE(cluster.y && cluster.z && grid.x % cluster.x == 0 && grid.y % cluster.y == 0 &&
              grid.z % cluster.z == 0,
          cudaErrorInvalidClusterSize,
          "%s gets a grid of (%u,%u,%u) blocks, which clusters of (%u,%u,%u) do not divide", name,
          grid.x, grid.y, grid.z, cluster.x, cluster.y, cluster.z);
  REQUIRE(dim_volume(as_dim(cluster)) <= function_max_cluster(function),
          cudaErrorInvalidClusterSize, "%s gets clusters of (%u,%u,%u); they can have %u blocks",
          name, cluster.x, cluster.y, cluster.z, function_max_cluster(function));
  return cudaSuccess;
}

cudaError_t launch_check(const Registered *function, LaunchShape shape) {
  TRY(shape_check(function, shape));
  TRY(registers_check(function->kernel, dim_volume(as_dim(shape.block))));
  TRY(check_local_memory(function->kernel));
  TRY(check_cluster(function, shape));
  if (!shape.is_cooperative) return cudaSuccess;
  unsigned long long blocks = dim_volume(as_dim(shape.grid)),
                     most = function_max_resident_blocks(function, dim_volume(as_dim(shape.block)),
                                                         shape.shared_bytes);
  REQUIRE(blocks <= most, cudaErrorCooperativeLaunchTooLarge,
          "%s gets %llu blocks, and only %llu can be resident on the %d emulated multiprocessors; "
          "size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor, or give "
          "--multiprocessors the number that your GPU has (an H100 has 132)",
          function->kernel->name, blocks, most, device_multiprocessors());
  return cudaSuccess;
}

static bool is_out_of_reach(const Region *region, int device) {
  if (region->kind != MEMORY_DEVICE || region->flags & REGION_RESERVED) return false;
  return region->flags & REGION_POOLED ? !pool_reaches(region, device)
                                       : !device_reaches(device, region_device(region));
}

/* Only a warning, since the kernel may never follow the pointer. */
static void check_reach(const KernelCall *call, const CuemuSite *site) {
  const CuemuKernel *kernel = call->function->kernel;
  for (uint32_t i = 0; i < kernel->parameter_count; i++) {
    const Region *region =
        kernel->parameters[i].is_pointer ? arena_find_live(*(void **)call->arguments[i]) : NULL;
    if (!region || !is_out_of_reach(region, call->device)) continue;
    Finding *finding =
        finding_open(KIND_API_ERROR, SEVERITY_WARNING, place_on_host(site, NULL, "call"), NULL,
                     kernel->parameters[i].name);
    if (!finding) continue;
    finding->message =
        emu_format("%s runs on device %d, and its argument %u points to memory of device %d",
                   kernel->name, call->device, i + 1, region_device(region));
    finding->help = "a GPU faults there, unless cudaDeviceEnablePeerAccess was called; is a "
                    "cudaSetDevice missing?";
    finding_close(finding);
  }
}

/* ---- Launching ---- */

/* The arguments' values follow the array of pointers to them, and so are aligned as a pointer
 * is. */
static char *values_of(const KernelCall *call) {
  return (char *)(call->arguments + call->function->kernel->parameter_count);
}

static KernelCall copy_call(KernelCall call, const char *packed) {
  const CuemuKernel *kernel = call.function->kernel;
  void **given = call.arguments;
  call.arguments = emu_alloc(kernel->parameter_count * sizeof(void *) + kernel->parameter_bytes);
  for (uint32_t i = 0; i < kernel->parameter_count; i++) {
    uint32_t offset = kernel->parameters[i].offset;
    call.arguments[i] = memcpy(values_of(&call) + offset, packed ? packed + offset : given[i],
                               kernel->parameters[i].size);
  }
  return call;
}

KernelCall kernel_call_copy(const KernelCall *call) { return copy_call(*call, NULL); }

static cudaError_t find_packed(const CuemuKernel *kernel, void **extra, const char **packed) {
  const size_t *bytes = NULL;
  for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) *packed = extra[1];
    if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) bytes = extra[1];
  }
  for (uint32_t i = 0; i < kernel->parameter_count; i++)
    REQUIRE(*packed && bytes && *bytes >= kernel->parameters[i].offset + kernel->parameters[i].size,
            cudaErrorInvalidValue, "the buffer in 'extra' does not hold argument %u of %s", i + 1,
            kernel->name);
  return cudaSuccess;
}

cudaError_t kernel_call_new(const Registered *function, LaunchShape shape, Arguments arguments,
                            KernelCall *call) {
  const char *packed = NULL;
  TRY(launch_check(function, shape));
  REQUIRE(!arguments.each || !arguments.extra, cudaErrorInvalidValue,
          "the arguments are given in two ways");
  if (arguments.extra) TRY(find_packed(function->kernel, arguments.extra, &packed));
  for (uint32_t i = 0; !packed && i < function->kernel->parameter_count; i++)
    REQUIRE(arguments.each && arguments.each[i], cudaErrorInvalidValue, "%s gets no argument %u",
            function->kernel->name, i + 1);
  *call = copy_call((KernelCall){function, shape, device_current(), arguments.each}, packed);
  return cudaSuccess;
}

void kernel_call_submit(const KernelCall *call, Queue *queue, const CuemuSite *site) {
  Launch launch = {.module = call->function->module,
                   .kernel = call->function->kernel,
                   .grid_dim = as_dim(call->shape.grid),
                   .block_dim = as_dim(call->shape.block),
                   .dynamic_shared = call->shape.shared_bytes,
                   .stack_limit = device_limit(cudaLimitStackSize),
                   .cluster = as_dim(cluster_of(call->function, call->shape)),
                   .cooperative = call->shape.is_cooperative};
  if (device_count() > 1) check_reach(call, site);
  Task *grid = grid_new(&launch, values_of(call), site);
  /* GPUs before Hopper ignore the attribute, and code for them has no way to wait. Where a
   * library's kernel waits is the library's choice, which its user cannot change, so that kernel
   * starts in the order of its stream. */
  grid->record.starts_early =
      call->shape.starts_early && launch.module->architecture >= 90 && !launch.kernel->is_library;
  grid->record.device = call->device;
  variables_submit(call->device, queue, grid);
}

/* Waits for the launch under CUDA_LAUNCH_BLOCKING=1. The race checks do not count this wait, so
 * they still find the races that the variable hides on a GPU. */
static cudaError_t await_if_blocking(Stream *stream) {
  if (!launches_block) return cudaSuccess;
  Frontier launched = {0};
  queue_frontier(stream->queue, &launched);
  frontier_await(&launched);
  frontier_clear(&launched);
  return api_device_status();
}

static void note_unwritten_arguments(const CuemuKernel *kernel, void **arguments) {
  for (uint32_t i = 0; arguments && i < kernel->parameter_count; i++)
    if (kernel->parameters[i].is_pointer && arguments[i])
      memory_note_failed_call(*(void **)arguments[i]);
}

static cudaError_t launch(const Registered *function, LaunchShape shape, Arguments arguments) {
  Stream *stream;
  KernelCall call;
  TRY(stream_find_for_work(shape.stream, &stream));
  REQUIRE(stream->device == device_current(), cudaErrorInvalidResourceHandle,
          "the stream is on device %d, and device %d is current", stream->device, device_current());
  cudaError_t code = kernel_call_new(function, shape, arguments, &call);
  if (code != cudaSuccess) {
    capture_invalidate(stream);
    note_unwritten_arguments(function->kernel, arguments.each);
    return code;
  }
  if (stream->capture) return graph_builder->add_kernel(stream, &call);
  if (before_launch) before_launch();
  NOTIFY(submitting, false);
  stream_join_default(stream);
  kernel_call_submit(&call, stream->queue, api_call.site);
  NOTIFY(submitted, false);
  free((void *)call.arguments);
  return await_if_blocking(stream);
}

cudaError_t launch_kernel(const Registered *function, LaunchShape shape, void **arguments) {
  api_call.is_launch = true;
  return launch(function, shape, (Arguments){arguments, NULL});
}

cudaError_t launch_by_handle(const void *kernel, LaunchShape shape, Arguments arguments) {
  Registered *function;
  TRY(find_kernel(kernel, &function));
  return launch(function, shape, arguments);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  bool is_configured = !host_thread()->lacks_configuration;
  host_thread()->lacks_configuration = false;
  LAUNCH_BEGIN();
  REQUIRE(is_configured, cudaErrorMissingConfiguration,
          "this calls a __global__ function without <<<blocks, threads>>>");
  return launch_by_handle(kernel, (LaunchShape){grid, block, shared_bytes, .stream = stream},
                          (Arguments){arguments, NULL});
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  LAUNCH_BEGIN();
  return launch_by_handle(kernel,
                          (LaunchShape){grid, block, shared_bytes, stream, .is_cooperative = true},
                          (Arguments){arguments, NULL});
}

cudaError_t launch_apply_attribute(LaunchShape *shape, cudaLaunchAttributeID id,
                                   const cudaLaunchAttributeValue *value) {
  REQUIRE((unsigned)id < LAUNCH_ATTRIBUTE_COUNT, cudaErrorInvalidValue,
          "there is no launch attribute %d", (int)id);
  if (id == cudaLaunchAttributeCooperative) shape->is_cooperative = value->cooperative;
  if (id == cudaLaunchAttributeProgrammaticStreamSerialization)
    shape->starts_early = value->programmaticStreamSerializationAllowed;
  if (id == cudaLaunchAttributeClusterDimension)
    shape->cluster = (dim3){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z};
  return cudaSuccess;
}

cudaError_t launch_by_config(const void *kernel, const cudaLaunchConfig_t *config,
                             Arguments arguments) {
  REQUIRE_POINTER(config);
  REQUIRE(config->attrs || !config->numAttrs, cudaErrorInvalidValue, "the attributes are null");
  const cudaLaunchAttribute *attributes = config->attrs;
  LaunchShape shape = {config->gridDim, config->blockDim, config->dynamicSmemBytes,
                       .stream = config->stream};
  for (unsigned i = 0; i < config->numAttrs; i++)
    TRY(launch_apply_attribute(&shape, attributes[i].id, &attributes[i].val));
  TRY(launch_by_handle(kernel, shape, arguments));
  for (unsigned i = 0, recorded = 0; i < config->numAttrs; i++)
    if (attributes[i].id == cudaLaunchAttributeProgrammaticEvent ||
        attributes[i].id == cudaLaunchAttributeLaunchCompletionEvent)
      TRY(event_record_trigger(attributes[i].val.programmaticEvent.event, config->stream,
                               recorded++));
  return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments) {
  LAUNCH_BEGIN();
  return launch_by_config(kernel, config, (Arguments){arguments, NULL});
}
