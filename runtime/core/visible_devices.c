/* CUDA_VISIBLE_DEVICES. Its entries name the cards of a real machine, which need not have as many
 * as we emulate, so any number or UUID stands for one of ours. The list ends at the first entry
 * that can name no card, as it does for NVIDIA's driver. */
#include "emu/execute/tasks/run.h"
#include "runtime/core/device.h"
#include <ctype.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static int visible;

static bool names_a_card(const char *entry) {
  entry += strspn(entry, " ");
  bool is_uuid = strncmp(entry, "GPU-", 4) == 0 || strncmp(entry, "MIG-", 4) == 0;
  return is_uuid ? isalnum((unsigned char)entry[4]) : isdigit((unsigned char)*entry);
}

static void count_visible(void) {
  const char *list = getenv("CUDA_VISIBLE_DEVICES");
  int emulated = emu_options.devices ? (int)emu_options.devices : 1;
  if (!list) visible = emulated;
  for (const char *entry = list; entry && visible < emulated && names_a_card(entry); visible++) {
    entry = strchr(entry, ',');
    if (entry) entry++;
  }
  devices_tell_debugger(visible);
  if (visible < emulated)
    fprintf(stderr, "cuemu: note: CUDA_VISIBLE_DEVICES='%s' leaves the program %d of %d device%s\n",
            list, visible, emulated, emulated == 1 ? "" : "s");
}

/* A program may set the variable itself, before its first call. */
int device_count(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, count_visible);
  return visible;
}

cudaError_t device_check_any(void) {
  REQUIRE(device_count(), cudaErrorNoDevice, "CUDA_VISIBLE_DEVICES hides every device");
  return cudaSuccess;
}

/* ---- Telling of --devices ---- */

static atomic_bool has_named_another;

/* A program that wants more devices counts them, may look at the one that there is, and ends. One
 * that only lists the devices looks at them too, but succeeds. */
static bool has_given_up(int status) {
  const char *call =
      own_host_thread && own_host_thread->call.name ? own_host_thread->call.name : "";
  bool only_looked = strstr(call, "GetDeviceProperties") || strstr(call, "DeviceGetAttribute");
  return strstr(call, "GetDeviceCount") || strstr(call, "DeviceGetCount") ||
         (status && (only_looked || has_named_another));
}

static void suggest_more_devices(int status, void *unused) {
  (void)unused;
  if (!has_given_up(status)) return;
  fflush(stdout);
  fputs("cuemu: note: the program found only 1 device; if it needs more, use "
        "'cuemu run --devices=2', or set CUEMU_OPTIONS=--devices=2\n",
        stderr);
}

void devices_may_be_too_few(bool names_another) {
  static atomic_flag is_registered = ATOMIC_FLAG_INIT;
  if (names_another) has_named_another = true;
  if (!emu_options.devices && visible && !atomic_flag_test_and_set(&is_registered))
    on_exit(suggest_more_devices, NULL);
}
