/* CUDA_VISIBLE_DEVICES. Its entries name the cards of a real machine, which need not have as many
 * as we emulate, so any number or UUID stands for one of ours. The list ends at the first entry
 * that can name no card, as it does for NVIDIA's driver. */
#include "emu/execute/tasks/run.h"
#include "runtime/core/device.h"
#include <ctype.h>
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
