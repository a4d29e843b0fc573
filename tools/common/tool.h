/* tool.h: what the commands of `cuemu` share. */
#ifndef CUEMU_TOOL_H
#define CUEMU_TOOL_H
#include "base/options.h"
#include "base/util.h"
#include <glib.h>

/* Exits with status 2. */
#define fail emu_fail

typedef struct {
  const char *name, *summary;
  int (*run)(char **words);
} Command;

void add_command(const Command *command);
/* Sorted by name. */
const GSList *all_commands(void);
/* NULL if there is none of that name. */
const Command *find_command(const char *name);

/* Begins the function of a command. `words` are those after its name, and end with NULL. It returns
 * the exit status. */
#define COMMAND(name, summary)                                                                     \
  static int command_##name(char **words);                                                         \
  __attribute__((constructor)) static void add_##name(void) {                                      \
    static const Command command = {#name, summary, command_##name};                               \
    add_command(&command);                                                                         \
  }                                                                                                \
  static int command_##name(char **words)

/* A command line that names a program to run. */
typedef struct {
  Options options;
  GPtrArray *run_options; /* as they were written */
  GPtrArray *program;     /* an executable, or sources and nvcc flags */
  GPtrArray *arguments;   /* for the program */
} Request;

/* Takes a command's own option at words[0], if it is one. Returns how many words it took. */
typedef int OwnOption(char **words, void *context);

/* `own` may be NULL. --help prints `usage`, and exits. */
Request parse_request(char **words, const char *usage, OwnOption *own, void *context);
/* Whether the program's words have this option, with or without a value. */
bool request_has(const Request *request, const char *option);
/* For commands that compare the outputs of runs: a --launch prints the buffers that it changed,
 * unless the request says which to print. */
void request_results(Request *request);
/* For an OwnOption: matches "--name=value" and "--name value". Returns how many words that is, or
 * 0. */
int take_option(char **words, const char *name, char **value);
uint64_t parse_number(const char *name, const char *text, uint64_t least, uint64_t most);

/* Fails if a file that the run options name may not be written. parse_request calls it. */
void check_outputs(const Request *request);
/* Fails if `output` is a file that the request names as a source, a program or an argument. */
void check_not_an_input(const Request *request, const char *output);

/* Those of CUEMU_OPTIONS, then these words. */
Options options_in_effect(const GPtrArray *words);
/* The value for CUEMU_OPTIONS: what is there already, then these words. */
char *options_variable(const GPtrArray *words);
/* Quoted for a shell only where that is needed. */
char *shell_line(const GPtrArray *words);

/* A file of this installation, such as "bin/cuemu-nvcc". */
char *installed_path(const char *name);
/* The executable that `program` names, or that it builds to through the cache. */
char *program_executable(const GPtrArray *program);
/* The same, but sources are built with only the engines that the request's options need. For
 * a Python script this is the interpreter, and the script becomes the request's first argument. */
char *executable_for_run(const Request *request, bool varies_schedule);

#endif
