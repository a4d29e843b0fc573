/* Keeps a trial run from changing the user's files. It takes the place of the C library's functions
 * that write to a path. The first write to /a/b copies it to $CUEMU_TRIAL/files/a/b, and from then
 * on that copy is used. This guards against accidents, and is no sandbox: a program that makes its
 * own system calls passes it. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define ALSO_NAMED(other, name)                                                                    \
  __asm__(".globl " #other "\n.type " #other ", %function\n.set " #other ", " #name)

typedef enum { READS, REPLACES, MODIFIES } Intent;
typedef char Path[PATH_MAX];

/* Resolves links as far as the path exists. */
static bool make_absolute(int folder, const char *path, Path absolute) {
  Path given;
  int length = *path == '/' || folder == AT_FDCWD
                   ? snprintf(given, sizeof given, "%s", path)
                   : snprintf(given, sizeof given, "/dev/fd/%d/%s", folder, path);
  if (length >= PATH_MAX) return false;
  if (realpath(given, absolute)) return true;
  char *slash = strrchr(given, '/');
  if (slash) *slash = '\0';
  const char *name = slash ? slash + 1 : given;
  if (!make_absolute(AT_FDCWD,
                     !slash   ? "."
                     : *given ? given
                              : "/",
                     absolute) ||
      strlen(absolute) + strlen(name) + 2 > PATH_MAX)
    return false;
  stpcpy(stpcpy(absolute + strlen(absolute), "/"), name);
  return true;
}

static void make_parents(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    NEXT(mkdir)(path, 0700);
    *slash = '/';
  }
}

static void copy_file(const char *from, const char *to) {
  int in = NEXT(open)(from, O_RDONLY | O_CLOEXEC);
  if (in < 0) return;
  int out = NEXT(open)(to, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  char bytes[BUFSIZ];
  for (ssize_t count; (count = read(in, bytes, sizeof bytes)) > 0;)
    if (write(out, bytes, (size_t)count) != count) break;
  close(in);
  close(out);
}

static bool is_below(const char *path, const char *folder) {
  return strncmp(path, folder, strlen(folder)) == 0;
}

/* Returns the path to use in place of `path`, which may be in `copy`. */
static const char *redirect(int folder, const char *path, Intent intent, Path copy) {
  const char *trial = getenv("CUEMU_TRIAL");
  if (!trial || !path || !*path || is_below(path, trial)) return path;
  struct stat status;
  bool exists = fstatat(folder, path, &status, 0) == 0;
  if (exists && !S_ISREG(status.st_mode) && (intent != REPLACES || !S_ISDIR(status.st_mode)))
    return path;
  Path absolute;
  if (!make_absolute(folder, path, absolute) ||
      snprintf(copy, PATH_MAX, "%s/files%s", trial, absolute) >= PATH_MAX)
    return intent == READS ? path : "";
  if (is_below(absolute, trial)) return path;
  if (access(copy, F_OK) == 0) return copy;
  if (intent == READS) return path;
  make_parents(copy);
  if (intent == MODIFIES) copy_file(absolute, copy);
  return copy;
}

int openat(int folder, const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  Intent intent = flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC) ? MODIFIES : READS;
  return NEXT(openat)(folder, redirect(folder, path, intent, (Path){0}), flags, mode);
}

int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, path, flags, mode);
}

int creat(const char *path, mode_t mode) { return open(path, O_WRONLY | O_CREAT | O_TRUNC, mode); }

static Intent intent_of(const char *mode) { return strpbrk(mode, "wa+") ? MODIFIES : READS; }

FILE *fopen(const char *path, const char *mode) {
  return NEXT(fopen)(redirect(AT_FDCWD, path, intent_of(mode), (Path){0}), mode);
}

FILE *freopen(const char *path, const char *mode, FILE *stream) {
  return NEXT(freopen)(redirect(AT_FDCWD, path, intent_of(mode), (Path){0}), mode, stream);
}

int truncate(const char *path, off_t length) {
  return NEXT(truncate)(redirect(AT_FDCWD, path, MODIFIES, (Path){0}), length);
}

int mkdir(const char *path, mode_t mode) {
  if (access(path, F_OK) == 0) return errno = EEXIST, -1;
  return NEXT(mkdir)(redirect(AT_FDCWD, path, REPLACES, (Path){0}), mode);
}

/* The user's own file stays, and can still be read. */
int unlinkat(int folder, const char *path, int flags) {
  Path copy;
  const char *used = redirect(folder, path, REPLACES, copy);
  struct stat status;
  const char *trial = getenv("CUEMU_TRIAL");
  if (!trial) return NEXT(unlinkat)(folder, path, flags);
  if (is_below(used, trial) && NEXT(unlinkat)(folder, used, flags) == 0) return 0;
  return fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW);
}

int unlink(const char *path) { return unlinkat(AT_FDCWD, path, 0); }
int rmdir(const char *path) { return unlinkat(AT_FDCWD, path, AT_REMOVEDIR); }
int remove(const char *path) { return unlink(path) == 0 ? 0 : rmdir(path); }

int renameat2(int folder, const char *path, int new_folder, const char *new_path, unsigned flags) {
  struct stat status;
  bool is_file = fstatat(folder, path, &status, 0) != 0 || S_ISREG(status.st_mode);
  return NEXT(renameat2)(folder, redirect(folder, path, is_file ? MODIFIES : REPLACES, (Path){0}),
                         new_folder, redirect(new_folder, new_path, REPLACES, (Path){0}), flags);
}

int renameat(int folder, const char *path, int new_folder, const char *new_path) {
  return renameat2(folder, path, new_folder, new_path, 0);
}

int rename(const char *path, const char *new_path) {
  return renameat(AT_FDCWD, path, AT_FDCWD, new_path);
}

/* With 64-bit offsets, these are the same functions. */
ALSO_NAMED(open64, open);
ALSO_NAMED(openat64, openat);
ALSO_NAMED(creat64, creat);
ALSO_NAMED(fopen64, fopen);
ALSO_NAMED(freopen64, freopen);
ALSO_NAMED(truncate64, truncate);
/* Programs that were built with _FORTIFY_SOURCE may call these. */
ALSO_NAMED(__open_2, open);
ALSO_NAMED(__open64_2, open);
ALSO_NAMED(__openat_2, openat);
ALSO_NAMED(__openat64_2, openat);
