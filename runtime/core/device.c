#include "runtime/core/device.h"
#include "emu/execute/tasks/run.h"
#include "emu/memory/arena.h"
#include "emu/memory/heap.h"
#include "emu/observe/timing/h100.h"
#include "runtime/core/capture.h"
#include "runtime/core/context.h"

enum { LIMIT_COUNT = cudaLimitPersistingL2CacheSize + 1, FEW_MULTIPROCESSORS = 4 };

typedef struct {
  _Atomic size_t limits[LIMIT_COUNT];
  atomic_uint flags;
  atomic_uint peers; /* a bit for each device whose memory it may touch */
  _Atomic cudaFuncCache cache;
} Device;

static Device devices[MAX_DEVICES];
static atomic_bool is_lost;

#define NO_END (SIZE_MAX / 2)
/* These are an H100's values. The exception is cudaLimitDevRuntimeSyncDepth, which only older cards
 * accept. */
static const struct {
  size_t initial, least, most, step;
} limits[LIMIT_COUNT] = {
    [cudaLimitStackSize] = {1024, 0, 512 << 10, 16},
    [cudaLimitPrintfFifoSize] = {8650752, 0, NO_END, 256},
    [cudaLimitMallocHeapSize] = {0 /* see heap_limit */, 4 << 20, NO_END, 64 << 10},
    [cudaLimitDevRuntimeSyncDepth] = {2, 0, 24, 1},
    [cudaLimitDevRuntimePendingLaunchCount] = {2048, 0, NO_END, 1},
    [cudaLimitMaxL2FetchGranularity] = {64, 0, 128, 1},
    [cudaLimitPersistingL2CacheSize] = {9830400, 0, PERSISTING_L2_BYTES, 1},
};

static void set_defaults(Device *device) {
  for (int limit = 0; limit < LIMIT_COUNT; limit++) device->limits[limit] = limits[limit].initial;
  device->flags = device->peers = 0;
  device->cache = cudaFuncCachePreferNone;
}

__attribute__((constructor(102))) static void start_devices(void) {
  for (int device = 0; device < MAX_DEVICES; device++) set_defaults(&devices[device]);
}

int device_current(void) { return (int)(context_current_number() % MAX_DEVICES); }
unsigned device_flags(int device) { return devices[device].flags; }

int device_multiprocessors(void) {
  if (emu_options.multiprocessors) return (int)emu_options.multiprocessors;
  /* A program that sizes its grid by this number should fill the GPU whose time is modelled. */
  return emu_counts_work() ? H100_SMS : FEW_MULTIPROCESSORS;
}

size_t memory_capacity(void) {
  return emu_options.device_memory ? smaller(emu_options.device_memory << 20, arena_capacity())
                                   : arena_capacity();
}

cudaError_t device_check_number(int device) {
  if (device >= device_count()) devices_may_be_too_few(true);
  REQUIRE(device >= 0 && device < device_count(), cudaErrorInvalidDevice,
          "there is no device %d; the option --devices=N gives more", device);
  return cudaSuccess;
}

/* ---- Choosing a device ---- */

cudaError_t cudaGetDeviceCount(int *count) {
  API_SCOPE(false);
  REQUIRE_POINTER(count);
  TRY(device_check_any());
  *count = device_count();
  devices_may_be_too_few(false);
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) {
  API_ENTER();
  REQUIRE_POINTER(device);
  *device = device_current();
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  API_ENTER();
  TRY(device_check_number(device));
  context_select_device(device);
  return cudaSuccess;
}

cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wishes) {
  API_ENTER();
  REQUIRE_POINTER(device);
  REQUIRE_POINTER(wishes);
  *device = 0; /* all are alike */
  return cudaSuccess;
}

cudaError_t cudaSetValidDevices(int *numbers, int count) {
  API_ENTER();
  REQUIRE(count >= 0 && (numbers || !count), cudaErrorInvalidValue, "the list is missing");
  for (int i = 0; i < count; i++) TRY(device_check_number(numbers[i]));
  return count ? cudaSetDevice(numbers[0]) : cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *version) {
  API_SCOPE(false);
  REQUIRE_POINTER(version);
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) {
  API_SCOPE(false);
  return cudaRuntimeGetVersion(version);
}

/* ---- Settings ---- */

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  API_ENTER();
  TRY(device_check_number(device));
  REQUIRE_FLAGS(flags, cudaInitDeviceFlagsAreValid);
  if (!flags) return cudaSuccess;
  REQUIRE_FLAGS(device_flags, cudaDeviceMask);
  REQUIRE(__builtin_popcount(device_flags & cudaDeviceScheduleMask) <= 1, cudaErrorInvalidValue,
          "the flags name several ways of scheduling");
  devices[device].flags = device_flags & ~cudaDeviceMapHost;
  return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  API_ENTER();
  return cudaInitDevice(device_current(), flags, cudaInitDeviceFlagsAreValid);
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
  API_ENTER();
  REQUIRE_POINTER(flags);
  *flags = device_flags(device_current()) | cudaDeviceMapHost;
  return cudaSuccess;
}

size_t device_limit(cudaLimit limit) {
  return limit == cudaLimitMallocHeapSize ? heap_limit() : devices[device_current()].limits[limit];
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
  API_BEGIN();
  REQUIRE_POINTER(value);
  REQUIRE((unsigned)limit < LIMIT_COUNT, cudaErrorInvalidValue, "there is no limit %d", (int)limit);
  *value = device_limit(limit);
  return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  API_BEGIN();
  REQUIRE((unsigned)limit < LIMIT_COUNT, cudaErrorInvalidValue, "there is no limit %d", (int)limit);
  TRY(capture_check_unsafe_call());
  REQUIRE(value <= limits[limit].most, cudaErrorInvalidValue, "this limit can be %zu at most",
          limits[limit].most);
  value = round_up(larger(value, limits[limit].least), limits[limit].step);
  if (limit == cudaLimitStackSize && value != device_limit(limit)) TRY(device_synchronize());
  /* All devices share one heap, so setting the same size again for another device must succeed. */
  REQUIRE(limit != cudaLimitMallocHeapSize || (device_count() > 1 && value == heap_limit()) ||
              heap_set_limit(value),
          cudaErrorInvalidValue, "a kernel has used the heap already");
  devices[device_current()].limits[limit] = value;
  return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  API_BEGIN();
  REQUIRE((unsigned)preference <= cudaFuncCachePreferEqual, cudaErrorInvalidValue,
          "%d is not a cudaFuncCache", (int)preference);
  devices[device_current()].cache = preference;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *preference) {
  API_BEGIN();
  REQUIRE_POINTER(preference);
  *preference = devices[device_current()].cache;
  return cudaSuccess;
}

/* Only Kepler could change the width of its banks. */
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig bank_size) {
  API_BEGIN();
  REQUIRE((unsigned)bank_size <= cudaSharedMemBankSizeEightByte, cudaErrorInvalidValue,
          "%d is not a cudaSharedMemConfig", (int)bank_size);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *bank_size) {
  API_BEGIN();
  REQUIRE_POINTER(bank_size);
  *bank_size = cudaSharedMemBankSizeFourByte;
  return cudaSuccess;
}

cudaError_t cudaCtxResetPersistingL2Cache(void) {
  API_BEGIN();
  return cudaSuccess;
}

/* ---- Peers ---- */

bool device_reaches(int device, int peer) {
  return device == peer || devices[device].peers >> peer & 1;
}

static cudaError_t check_pair(int device, int peer) {
  TRY(device_check_number(device));
  TRY(device_check_number(peer));
  REQUIRE(device != peer, cudaErrorInvalidDevice, "device %d is not its own peer", device);
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  API_ENTER();
  REQUIRE_POINTER(can);
  TRY(device_check_number(device));
  TRY(device_check_number(peer));
  *can = device != peer;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  API_BEGIN();
  REQUIRE_FLAGS(flags, 0);
  REQUIRE(peer != device_current(), cudaErrorPeerAccessUnsupported, "device %d is not its own peer",
          peer);
  TRY(device_check_number(peer));
  unsigned before = atomic_fetch_or(&devices[device_current()].peers, 1U << peer);
  REQUIRE(!(before >> peer & 1), cudaErrorPeerAccessAlreadyEnabled,
          "access to device %d is on already", peer);
  return cudaSuccess;
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  API_BEGIN();
  TRY(device_check_number(peer));
  unsigned before = atomic_fetch_and(&devices[device_current()].peers, ~(1U << peer));
  REQUIRE(before >> peer & 1, cudaErrorPeerAccessNotEnabled, "access to device %d is not on", peer);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, cudaDeviceP2PAttr attribute, int device,
                                      int peer) {
  API_ENTER();
  REQUIRE_POINTER(value);
  TRY(check_pair(device, peer));
  REQUIRE(attribute >= cudaDevP2PAttrPerformanceRank &&
              attribute <= cudaDevP2PAttrOnlyPartialNativeAtomicSupported,
          cudaErrorInvalidValue, "%d is not a cudaDeviceP2PAttr", (int)attribute);
  *value = attribute != cudaDevP2PAttrPerformanceRank &&
           attribute != cudaDevP2PAttrOnlyPartialNativeAtomicSupported;
  return cudaSuccess;
}

/* ---- Waiting and starting afresh ---- */

cudaError_t device_wait(int device) {
  Frontier all = {0};
  if (device_count() == 1)
    device_frontier(&all);
  else
    streams_frontier(device, &all);
  frontier_wait(&all);
  frontier_clear(&all);
  return api_device_status();
}

cudaError_t device_synchronize(void) { return device_wait(device_current()); }

cudaError_t cudaDeviceSynchronize(void) {
  API_ENTER();
  TRY(capture_check_device_wait());
  return device_synchronize();
}

bool device_is_lost(void) { return is_lost; }

void device_reset_state(int device) {
  if (device_wait(device) != cudaSuccess) is_lost = true;
  set_defaults(&devices[device]);
}
