#include "libraries/nvrtc/compilation.h"
#include "base/output.h"
#include "base/text.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define RESULT ".cuemu-result"
#define PRINTED ".cuemu-printed"
#define MESSAGES ".cuemu-messages"

static char *compiler;

/* This library is in lib/cuemu/. Its path may be relative, and the program may change folders. */
__attribute__((constructor)) static void find_compiler(void) {
  Dl_info self;
  char *path = dladdr((const void *)&compiler, &self) ? realpath(self.dli_fname, NULL) : NULL;
  int length = path ? (int)(strrchr(path, '/') - path) : 0;
  compiler = emu_format("%.*s/../../bin/cuemu-nvcc", length, path ? path : "");
  free(path);
}

static void give_up(Compilation *compilation, const char *action, const char *path, int error) {
  compilation->log =
      emu_format("cuemu: error: cannot %s '%s': %s\n", action, path, strerror(error));
}

Compilation compilation_open(void) {
  const char *base = getenv("TMPDIR");
  char *pattern = emu_format("%s/cuemu-XXXXXX", base && *base ? base : "/tmp");
  Compilation compilation = {0};
  if (mkdtemp(pattern))
    compilation.folder = absolute_path(pattern);
  else
    give_up(&compilation, "make", pattern, errno);
  free(pattern);
  compilation_add_word(&compilation, "%s", compiler);
  return compilation;
}

static bool write_text(char *path, size_t folder_length, const char *text) {
  for (char *slash = path + folder_length; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
  FILE *file = fopen(path, "we");
  if (!file) return false;
  bool is_written = fputs(text, file) >= 0;
  return fclose(file) == 0 && is_written;
}

void compilation_write(Compilation *compilation, const char *name, const char *text) {
  if (compilation->log) return;
  char *path = emu_format("%s/%s", compilation->folder, name);
  size_t length = strlen(compilation->folder);
  if (*name == '/' || strstr(path + length, "/../"))
    compilation->log = emu_format(
        "cuemu: error: a header's name cannot start with '/' or have '..', as '%s' does\n", name);
  else if (!write_text(path, length, text))
    give_up(compilation, "write", path, errno);
  free(path);
}

void compilation_add_word(Compilation *compilation, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ARRAY_APPEND(&compilation->words, emu_format_list(format, arguments));
  va_end(arguments);
}

static char *read_text(const Compilation *compilation, const char *name) {
  char *path = emu_format("%s/%s", compilation->folder, name), *text = text_read(path, NULL);
  free(path);
  return text;
}

static int start(Compilation *compilation, pid_t *child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, compilation->folder);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, PRINTED, O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, MESSAGES, O_WRONLY | O_CREAT, 0600);
  ARRAY_APPEND(&compilation->words, NULL);
  int error = posix_spawn(child, compiler, &actions, NULL, compilation->words.items, environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

char *compilation_run(Compilation *compilation) {
  if (compilation->log) return NULL;
  compilation_add_word(compilation, "--output-file=" RESULT);
  pid_t child;
  int status = 0, error = start(compilation, &child);
  if (error) return give_up(compilation, "run", compiler, error), NULL;
  /* If the program reaps its children itself, the status is lost, and the result has to tell. */
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  compilation->printed = read_text(compilation, PRINTED);
  compilation->log = WIFSIGNALED(status) ? emu_format("cuemu: error: cuemu-nvcc was ended: %s\n",
                                                      strsignal(WTERMSIG(status)))
                                         : read_text(compilation, MESSAGES);
  return status ? NULL : read_text(compilation, RESULT);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

char *compilation_close(Compilation *compilation) {
  enum { OPEN_FOLDERS = 8 };
  if (compilation->folder)
    nftw(compilation->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  ARRAY_EACH(word, &compilation->words) free(*word);
  ARRAY_CLEAR(&compilation->words);
  free(compilation->folder);
  free(compilation->printed);
  return compilation->log ? compilation->log : emu_alloc(1);
}

bool text_give_size(const char *text, size_t *to) {
  if (to) *to = (text ? strlen(text) : 0) + 1;
  return to;
}

bool text_give(const char *text, void *to) {
  if (to) memcpy(to, text ? text : "", (text ? strlen(text) : 0) + 1);
  return to;
}
