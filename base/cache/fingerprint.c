#include "base/cache/fingerprint.h"
#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

struct Fingerprint {
  XXH3_state_t *state;
};

Fingerprint *fingerprint_new(void) {
  Fingerprint *fingerprint = g_new(Fingerprint, 1);
  fingerprint->state = XXH3_createState();
  XXH3_128bits_reset(fingerprint->state);
  return fingerprint;
}

void fingerprint_add_text(Fingerprint *fingerprint, const char *text) {
  size_t size = text ? strlen(text) + 1 : 0;
  XXH3_128bits_update(fingerprint->state, &size, sizeof size);
  XXH3_128bits_update(fingerprint->state, text, size);
}

/* Every write changes a file's ctime, which programs cannot set back, so the contents need not be
 * read. */
static void add_status(Fingerprint *fingerprint, const char *path, const GStatBuf *status) {
  uint64_t facts[] = {status->st_mode, status->st_ino, status->st_size, status->st_ctim.tv_sec,
                      status->st_ctim.tv_nsec};
  fingerprint_add_text(fingerprint, path);
  XXH3_128bits_update(fingerprint->state, facts, sizeof facts);
}

gint64 fingerprint_add_file(Fingerprint *fingerprint, const char *path) {
  GStatBuf status = {0};
  g_stat(path, &status);
  if (S_ISDIR(status.st_mode)) status = (GStatBuf){.st_mode = S_IFDIR};
  add_status(fingerprint, path, &status);
  return status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000;
}

void fingerprint_add_listing(Fingerprint *fingerprint, const char *folder) {
  GStatBuf status = {0};
  g_stat(folder, &status);
  add_status(fingerprint, folder, &status);
}

void fingerprint_add_tree(Fingerprint *fingerprint, const char *path) {
  if (fingerprint_add_file(fingerprint, path)) return;
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    fingerprint_add_tree(fingerprint, inner);
  }
}

char *fingerprint_finish(Fingerprint *fingerprint, const char *folder) {
  XXH128_hash_t hash = XXH3_128bits_digest(fingerprint->state);
  XXH3_freeState(fingerprint->state);
  g_free(fingerprint);
  return g_strdup_printf("%s/%016" PRIx64 "%016" PRIx64, folder, hash.high64, hash.low64);
}
