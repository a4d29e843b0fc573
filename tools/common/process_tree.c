#include "tools/common/process_tree.h"
#include "base/os.h"
#include "tools/common/tool.h"
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* No signal tells us when a process leaves the session, so we look again after each pause. */
enum { PAUSE = 100 * MILLISECOND, PAUSES_BEFORE_NOTE = 20 };

typedef struct {
  sigset_t signals;
  /* Children that are not the program's. A shell leaves us the reader of --json >(COMMAND), which
   * in turn waits for us. */
  long *strangers;
  bool is_interrupted;
} Tree;

/* GLib's spawning would close the descriptors, or reset the signals, that a program inherits. */
static pid_t start(char **command, const sigset_t *mask, const struct sigaction *on_child) {
  fflush(NULL);
  pid_t child = fork();
  if (child < 0) fail("cannot start '%s': %s", *command, g_strerror(errno));
  if (child) return child;
  os_die_with_parent();
  sigaction(SIGCHLD, on_child, NULL);
  sigprocmask(SIG_SETMASK, mask, NULL);
  execv(*command, command);
  fprintf(stderr, "cuemu: error: cannot run '%s': %s\n", *command, g_strerror(errno));
  _exit(EXIT_CUEMU_FAILURE);
}

static bool is_interrupt(int number) {
  return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

/* The terminal sends Ctrl-C and Ctrl-\ to the whole process group, so the program has those signals
 * already. */
static bool needs_forwarding(int number, const siginfo_t *info) {
  bool is_from_keys = (number == SIGINT || number == SIGQUIT) && info->si_code != SI_USER;
  return number > 0 && number != SIGCHLD && !is_from_keys;
}

/* Also collects the orphans that end meanwhile. */
static int await_program(Tree *tree, pid_t program) {
  int status = 0;
  for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) != program && ended >= 0;) {
    if (ended) continue;
    siginfo_t info;
    int number = sigwaitinfo(&tree->signals, &info);
    tree->is_interrupted |= is_interrupt(number);
    if (needs_forwarding(number, &info)) kill(program, number);
  }
  return status;
}

static bool is_stranger(const Tree *tree, long process) {
  const long *stranger = tree->strangers;
  while (*stranger && *stranger != process) stranger++;
  return *stranger;
}

/* A child stays in the list until it is collected, and its own children have joined it by then. So
 * an orphan is missed only if we collect after listing. */
static GArray *list_orphans(const Tree *tree) {
  while (waitpid(-1, NULL, WNOHANG) > 0) continue;
  GArray *orphans = g_array_new(false, false, sizeof(pid_t));
  long *children = os_children(getpid());
  for (const long *child = children; *child; child++)
    if (!is_stranger(tree, *child)) g_array_append_vals(orphans, &(pid_t){(pid_t)*child}, 1);
  free(children);
  return orphans;
}

static bool are_all_daemons(const GArray *orphans) {
  for (guint i = 0; i < orphans->len; i++)
    if (getsid(g_array_index(orphans, pid_t, i)) == getsid(0)) return false;
  return true;
}

/* Returns how many are still running. */
static unsigned await_orphans(Tree *tree) {
  for (unsigned pauses = 0;;) {
    g_autoptr(GArray) orphans = list_orphans(tree);
    if (tree->is_interrupted || are_all_daemons(orphans)) return orphans->len;
    siginfo_t info;
    int number = sigtimedwait(&tree->signals, &info, &(struct timespec){.tv_nsec = PAUSE});
    tree->is_interrupted = is_interrupt(number);
    for (guint i = 0; i < orphans->len && needs_forwarding(number, &info); i++)
      kill(g_array_index(orphans, pid_t, i), number);
    if (number < 0 && ++pauses == PAUSES_BEFORE_NOTE)
      fprintf(stderr,
              "cuemu: note: waiting for process %d, which the program left in the background; "
              "start it with setsid if it is meant to stay\n",
              g_array_index(orphans, pid_t, 0));
  }
}

TreeEnding run_process_tree(char **command) {
  static const int awaited[] = {SIGCHLD, SIGINT,  SIGTERM, SIGHUP,
                                SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};
  Tree tree = {.strangers = os_children(getpid())};
  sigset_t before;
  sigemptyset(&tree.signals);
  for (size_t i = 0; i < COUNT_OF(awaited); i++) sigaddset(&tree.signals, awaited[i]);
  sigprocmask(SIG_BLOCK, &tree.signals, &before);
  struct sigaction on_child;
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
  os_adopt_orphans();
  int status = await_program(&tree, start(command, &before, &on_child));
  tree.is_interrupted |= WIFSIGNALED(status);
  TreeEnding ending = {status, await_orphans(&tree)};
  free(tree.strangers);
  return ending;
}
