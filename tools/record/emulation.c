#include "tools/record/emulation.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128 /* plus its number, as shells have it */, PIPE_BYTES = 1 << 20 };

typedef struct {
  GPid child;
  int records, output;
  const char *executable;
  const GPtrArray *arguments;
  Draft *copy;
  bool is_shown;
  GThread *echo;
  GString *tail; /* the records that only we can write, once the program has ended */
  size_t tail_read;
} Emulation;

static ssize_t read_some(int descriptor, void *bytes, size_t size) {
  ssize_t count;
  while ((count = read(descriptor, bytes, size)) < 0 && errno == EINTR) continue;
  return count;
}

/* Copies the program's output to ours, and returns all of it. */
static void *echo_output(void *context) {
  const Emulation *emulation = context;
  GString *all = g_string_new("");
  char bytes[BUFSIZ];
  for (ssize_t count; (count = read_some(emulation->output, bytes, sizeof bytes)) > 0;) {
    g_string_append_len(all, bytes, count);
    if (!emulation->is_shown) continue;
    fwrite(bytes, 1, count, stdout);
    fflush(stdout);
  }
  return all;
}

static void add_record(GString *records, const char *kind, const char *payload, size_t size) {
  g_string_append_printf(records, "{\"record\":\"%s\",\"bytes\":%zu}\n", kind, size);
  g_string_append_len(records, payload, (gssize)size);
}

static GString *closing_records(Emulation *emulation) {
  int status = 0;
  while (waitpid(emulation->child, &status, 0) < 0 && errno == EINTR) continue;
  g_autoptr(GString) output = g_thread_join(emulation->echo);
  g_autoptr(GString) words = g_string_new("");
  for (guint i = 0; i < emulation->arguments->len; i++)
    g_string_append_c(g_string_append(words, emulation->arguments->pdata[i]), '\0');
  GString *records = g_string_new("");
  add_record(records, "executable", emulation->executable, strlen(emulation->executable));
  add_record(records, "arguments", words->str, words->len);
  add_record(records, "output", output->str, output->len);
  g_string_append_printf(records, "{\"record\":\"end\",\"exit\":%d}\n",
                         WIFEXITED(status) ? WEXITSTATUS(status)
                                           : SIGNAL_STATUS + WTERMSIG(status));
  return records;
}

static ssize_t read_records(void *cookie, char *bytes, size_t size) {
  Emulation *emulation = cookie;
  ssize_t count = emulation->tail ? 0 : read_some(emulation->records, bytes, size);
  if (count <= 0) {
    if (!emulation->tail) emulation->tail = closing_records(emulation);
    count = (ssize_t)smaller(size, emulation->tail->len - emulation->tail_read);
    memcpy(bytes, emulation->tail->str + emulation->tail_read, count);
    emulation->tail_read += count;
  }
  if (emulation->copy) draft_write(emulation->copy, bytes, count);
  return count;
}

/* Opens a pipe and returns our end of it. The program's end is added to `theirs`, and its number is
 * put in `variable`. */
static int open_pipe(const char *variable, bool we_read, GArray *theirs, char ***environment) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail("cannot make a pipe: %s", g_strerror(errno));
  fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
  g_array_append_val(theirs, ends[we_read]);
  g_autofree char *number = g_strdup_printf("%d", ends[we_read]);
  *environment = g_environ_setenv(*environment, variable, number, true);
  return ends[!we_read];
}

static void survive(int signal) { (void)signal; }

static int input_again(off_t start) {
  int input = start < 0 ? -1 : open("/dev/stdin", O_RDONLY | O_CLOEXEC);
  if (input < 0) return open("/dev/null", O_RDONLY | O_CLOEXEC);
  lseek(input, start, SEEK_SET);
  return input;
}

/* Closes the `passed` descriptors. */
static void spawn(Emulation *emulation, const Run *run, char **environment, const GArray *passed) {
  g_autoptr(GPtrArray) command = g_ptr_array_copy(run->request->arguments, NULL, NULL);
  g_ptr_array_insert(command, 0, (char *)run->executable);
  g_ptr_array_add(command, NULL);
  const int *descriptors = (const int *)passed->data;
  int input = run->is_repeat ? input_again(run->input_start) : -1;
  GSpawnFlags flags = run->is_repeat ? G_SPAWN_STDERR_TO_DEV_NULL : G_SPAWN_CHILD_INHERITS_STDIN;
  GError *error = NULL;
  /* NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): these are flags */
  if (!g_spawn_async_with_pipes_and_fds(
          NULL, (const char *const *)command->pdata, (const char *const *)environment,
          flags | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, input, -1, -1, descriptors, descriptors,
          passed->len, &emulation->child, NULL, &emulation->output, NULL, &error))
    fail("%s", error->message);
  /* NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange) */
  for (guint i = 0; i < passed->len; i++) close(descriptors[i]);
  if (input >= 0) close(input);
}

Recording *emulation_start(Run run) {
  Emulation *emulation = g_new(Emulation, 1);
  *emulation = (Emulation){.executable = run.executable,
                           .arguments = run.request->arguments,
                           .copy = run.copy,
                           .is_shown = !run.is_repeat};
  g_autofree char *usual = options_variable(run.request->run_options),
                  *options = g_strjoin(" ", usual, run.more_options, NULL);
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "CUEMU_OPTIONS", options, true);
  g_autoptr(GArray) passed = g_array_new(false, false, sizeof(int));
  emulation->records = open_pipe(RECORD_TO, true, passed, &environment);
  if (run.patches) *run.patches = fdopen(open_pipe(PATCHES_FROM, false, passed, &environment), "w");
  spawn(emulation, &run, environment, passed);
  sigaction(SIGPIPE, &(struct sigaction){.sa_handler = survive}, NULL);
  emulation->echo = g_thread_new("output", echo_output, emulation);
  FILE *stream = fopencookie(emulation, "r", (cookie_io_functions_t){.read = read_records});
  setvbuf(stream, g_malloc(RECORD_CHUNK), _IOFBF, RECORD_CHUNK);
  return recording_of_stream(stream, !run.copy);
}

void emulation_check(const Recording *recording, const char *executable) {
  if (recording->problem) fail("the recording of '%s' %s", executable, recording->problem);
  if (recording->status == EXIT_CUEMU_FAILURE && !recording->has_status &&
      (recording->report || !recording->device))
    fail("the emulator could not run the program to its end");
  if (!recording->device)
    fail("'%s' recorded nothing; build it with this version of cuemu-nvcc", executable);
}
