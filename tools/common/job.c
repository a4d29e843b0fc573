#include "tools/common/job.h"
#include "base/os.h"
#include "tools/common/tool.h"
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 20, KEPT_ERROR_BYTES = 1 << 20 };

static void prepare_child(void *data) {
  const Limits *limits = data;
  setpgid(0, 0);
  os_die_with_parent();
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  if (limits->seconds)
    setrlimit(RLIMIT_CPU, &(struct rlimit){limits->seconds, limits->seconds + 1});
  if (limits->output_bytes)
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){JOB_LARGEST_FILE, JOB_LARGEST_FILE});
}

static void drain(struct pollfd *pipe, GString *text, uint64_t kept) {
  char bytes[1 << 16];
  if (!pipe->revents) return;
  ssize_t count = read(pipe->fd, bytes, sizeof bytes);
  if (count > 0 && text->len <= kept) g_string_append_len(text, bytes, count);
  if (count > 0) return;
  close(pipe->fd);
  pipe->fd = -1;
}

static JobEnding broken_limit(const Limits *limits, GPid child, gint64 began,
                              const JobResult *result) {
  if (limits->output_bytes && result->out->len > limits->output_bytes) return JOB_TOO_TALKATIVE;
  if (limits->seconds && (uint64_t)(g_get_monotonic_time() - began) / G_USEC_PER_SEC >=
                             JOB_CLOCK_FACTOR * limits->seconds * (1 + limits->reruns))
    return JOB_TOO_SLOW;
  /* RLIMIT_AS cannot be used, because the emulator reserves a huge address range for device
   * memory. */
  return limits->memory_bytes && os_resident_bytes(child) > limits->memory_bytes ? JOB_TOO_LARGE
                                                                                 : JOB_ENDED;
}

static bool has_exited(GPid child) {
  siginfo_t info = {0};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static void supervise(const Limits *limits, GPid child, struct pollfd *pipes, JobResult *result) {
  gint64 began = g_get_monotonic_time();
  for (bool exited = false; result->ending == JOB_ENDED;) {
    bool closed = pipes[0].fd < 0 && pipes[1].fd < 0;
    int ready = poll(pipes, 2, exited ? 0 : closed ? 1 : POLL_MILLISECONDS);
    if (exited && ready <= 0) break;
    drain(&pipes[0], result->out, limits->output_bytes ? limits->output_bytes : UINT64_MAX);
    drain(&pipes[1], result->errors, KEPT_ERROR_BYTES);
    result->ending = broken_limit(limits, child, began, result);
    exited = has_exited(child);
  }
  kill(-child, SIGKILL);
  int status = 0;
  struct rusage used = {0};
  wait4(child, &status, 0, &used);
  result->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  if (result->ending != JOB_ENDED) return;
  bool spent =
      limits->seconds && (uint64_t)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) >= limits->seconds;
  if (result->status == 128 + SIGXCPU || (result->status && spent)) result->ending = JOB_TOO_SLOW;
  /* The peak decides, so that the verdict does not depend on when we looked. */
  else if (limits->memory_bytes && (uint64_t)used.ru_maxrss * 1024 > limits->memory_bytes)
    result->ending = JOB_TOO_LARGE;
}

JobResult job_run(const Job *job) {
  JobResult result = {JOB_ENDED, 0, g_string_new(""), g_string_new(""), false};
  g_autoptr(GPtrArray) words = g_ptr_array_new();
  g_ptr_array_extend(words, (GPtrArray *)job->command, NULL, NULL);
  g_ptr_array_add(words, NULL);
  int input = open(job->input ? job->input : "/dev/null", O_RDONLY | O_CLOEXEC);
  if (input < 0) fail("cannot read '%s'", job->input);
  struct pollfd pipes[2] = {{.events = POLLIN}, {.events = POLLIN}};
  g_autoptr(GError) error = NULL;
  GPid child;
  if (g_spawn_async_with_pipes_and_fds(
          job->folder, (const char **)words->pdata, (const char **)job->environment,
          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, prepare_child, (void *)&job->limits,
          input, -1, -1, NULL, NULL, 0, &child, NULL, &pipes[0].fd, &pipes[1].fd, &error)) {
    supervise(&job->limits, child, pipes, &result);
    for (int i = 0; i < 2; i++)
      if (pipes[i].fd >= 0) close(pipes[i].fd);
  } else {
    result.ending = JOB_NOT_STARTED;
    g_string_append(result.errors, error->message);
  }
  result.has_read_input = lseek(input, 0, SEEK_CUR) > 0;
  close(input);
  return result;
}

void job_result_clear(JobResult *result) {
  g_string_free(result->out, true);
  g_string_free(result->errors, true);
}

typedef struct {
  atomic_ullong next;
  uint64_t count;
  void (*work)(uint64_t index, void *context);
  void *context;
} Batch;

static void *work_through(void *data) {
  Batch *batch = data;
  for (uint64_t index; (index = batch->next++) < batch->count;) batch->work(index, batch->context);
  return NULL;
}

void in_parallel(uint64_t count, unsigned workers, void (*work)(uint64_t index, void *context),
                 void *context) {
  Batch batch = {0, count, work, context};
  g_autoptr(GPtrArray) threads = g_ptr_array_new();
  /* This thread works too, so a limit on processes only leaves fewer workers. */
  while (threads->len + 1 < smaller(count, workers ? workers : os_processor_count())) {
    GThread *thread = g_thread_try_new("job", work_through, &batch, NULL);
    if (!thread) break;
    g_ptr_array_add(threads, thread);
  }
  work_through(&batch);
  for (guint i = 0; i < threads->len; i++) g_thread_join(threads->pdata[i]);
}

Shard parse_shard(const char *text) {
  g_auto(GStrv) parts = g_strsplit(text, "/", -1);
  if (g_strv_length(parts) != 2) fail("--shard takes I/N, such as 2/8, not '%s'", text);
  uint64_t count = parse_number("the N of --shard", parts[1], 1, 1000000);
  return (Shard){parse_number("the I of --shard", parts[0], 0, count) % count, count};
}
