#include "compiler/system.h"
#include "base/os.h"
#include "compiler/fail.h"
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

bool show_commands;
static char *temporary_folder;
static pid_t temporary_owner;

char *support_path(const char *name) {
  static char *folder;
  if (!folder) {
    g_autofree char *self = os_own_executable();
    if (!self) fail("cannot find out where this program is installed");
    g_autofree char *bin = g_path_get_dirname(self), *root = g_path_get_dirname(bin);
    folder = g_build_filename(root, "lib", "cuemu", NULL);
  }
  return g_build_filename(folder, name, NULL);
}

const char *clang_path(void) {
  static char *bundled;
  if (!bundled) bundled = support_path("bundled/bin/clang");
  return g_file_test(bundled, G_FILE_TEST_EXISTS) ? bundled : CUEMU_CLANG;
}

static void remove_temporaries(void) {
  g_autoptr(GDir) folder =
      getpid() == temporary_owner ? g_dir_open(temporary_folder, 0, NULL) : NULL;
  if (!folder) return;
  for (const char *name; (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_build_filename(temporary_folder, name, NULL);
    g_unlink(path);
  }
  g_rmdir(temporary_folder);
}

char *temporary_path(const char *name) {
  static unsigned count;
  if (!temporary_folder) {
    GError *error = NULL;
    temporary_folder = g_dir_make_tmp("cuemu-XXXXXX", &error);
    if (!temporary_folder) fail("cannot make a temporary folder: %s", error->message);
    temporary_owner = getpid();
    atexit(remove_temporaries);
  }
  return g_strdup_printf("%s/%d-%u-%s", temporary_folder, (int)getpid(), ++count, name);
}

void add_words(GPtrArray *command, ...) {
  va_list words;
  va_start(words, command);
  for (char *word; (word = va_arg(words, char *));) g_ptr_array_add(command, word);
  va_end(words);
}

void add_all(GPtrArray *command, const GPtrArray *words) {
  g_ptr_array_extend(command, (GPtrArray *)words, NULL, NULL);
}

static void show(const GPtrArray *command) {
  fputs("#$", stderr);
  for (guint i = 0; i < command->len; i++) {
    const char *word = command->pdata[i];
    g_autofree char *quoted = g_shell_quote(word);
    fprintf(stderr, " %s",
            *word && !word[strcspn(word, " \t\n'\"\\$`*?[]()<>|&;#~{}!")] ? word : quoted);
  }
  fputc('\n', stderr);
}

static int open_for_child(const char *path) {
  return path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) : -1;
}

GPid start_command(GPtrArray *command, const char *errors) {
  return start_command_into(command, NULL, errors);
}

GPid start_command_into(GPtrArray *command, const char *output, const char *errors) {
  if (show_commands) show(command);
  int out = open_for_child(output), file = open_for_child(errors);
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                      G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
  GError *error = NULL;
  GPid child;
  g_ptr_array_add(command, NULL);
  if (!g_spawn_async_with_fds(NULL, (char **)command->pdata, NULL, flags, NULL, NULL, &child, -1,
                              out, file, &error))
    fail("%s", error->message);
  g_ptr_array_set_size(command, (int)command->len - 1);
  if (out >= 0) close(out);
  if (file >= 0) close(file);
  return child;
}

GPid fork_quietly(void) {
  fflush(NULL);
  GPid child = fork();
  if (child == 0 && !freopen("/dev/null", "w", stderr)) _exit(EXIT_CUEMU_FAILURE);
  return child;
}

int await_command(GPid child) {
  int status;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR) fail("lost a child process: %s", g_strerror(errno));
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* A step that was killed has had no chance to say why the build fails. */
int finish_command(GPid child) {
  int status = await_command(child);
  if (status > 128 && status < 128 + NSIG && status != 128 + SIGPIPE)
    fprintf(stderr, "cuemu-nvcc: error: a step of the build was ended by a signal: %s\n",
            g_strsignal(status - 128));
  return status;
}

void run_or_exit(GPtrArray *command) {
  if (finish_command(start_command(command, NULL))) exit(EXIT_CUEMU_FAILURE);
}

char **split_words(const char *text, const char *origin) {
  char **words = NULL;
  GError *error = NULL;
  if (g_shell_parse_argv(text, NULL, &words, &error)) return words;
  if (error->code != G_SHELL_ERROR_EMPTY_STRING) fail("in %s: %s", origin, error->message);
  return g_new0(char *, 1);
}

void write_file(const char *path, const char *bytes, size_t length) {
  FILE *file = path ? fopen(path, "we") : stdout;
  if (!file || fwrite(bytes, 1, length, file) != length || (path ? fclose : fflush)(file) != 0)
    fail("cannot write '%s': %s", path ? path : "standard output", g_strerror(errno));
}

GBytes *read_file(const char *path) {
  GError *error = NULL;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &error);
  if (!file) fail("%s", error->message);
  return g_mapped_file_get_bytes(file);
}

void copy_file(const char *from, const char *to) {
  g_autoptr(GBytes) bytes = read_file(from);
  write_file(to, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

char *with_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  int length = dot && !strchr(dot, '/') ? (int)(dot - path) : (int)strlen(path);
  return g_strdup_printf("%.*s.%s", length, path, extension);
}
