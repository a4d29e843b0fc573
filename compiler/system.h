/* system.h: cuemu's own files, temporary files, and other programs. */
#ifndef CUEMU_SYSTEM_H
#define CUEMU_SYSTEM_H
#include <glib.h>
#include <stdbool.h>

/* A file in lib/cuemu/, found from where this program is. */
char *support_path(const char *name);
/* The clang that came in cuemu's wheel, or else the one that cuemu was built with. */
const char *clang_path(void);
/* A new name that ends in `name`, in a folder that is removed at exit. */
char *temporary_path(const char *name);
/* These three exit if they fail. A NULL `path` is standard output. */
void write_file(const char *path, const char *bytes, size_t length);
GBytes *read_file(const char *path);
void copy_file(const char *from, const char *to);
char *with_extension(const char *path, const char *extension);

/* A command is a GPtrArray of words. */
void add_words(GPtrArray *command, ...) G_GNUC_NULL_TERMINATED;
void add_all(GPtrArray *command, const GPtrArray *words);
/* As a shell would, without expanding anything. An error names `origin`. */
char **split_words(const char *text, const char *origin);

extern bool show_commands;
/* With `errors`, its standard error goes to that file. */
GPid start_command(GPtrArray *command, const char *errors);
/* The same, and its standard output goes to the file `output`. */
GPid start_command_into(GPtrArray *command, const char *output, const char *errors);
/* As fork, but the child prints nothing. It should end with _exit. */
GPid fork_quietly(void);
/* The exit status, or 128 and the signal. */
int await_command(GPid child);
/* The same for a step of the build, and says so if a signal ended it. */
int finish_command(GPid child);
/* Exits if the command fails, which will have printed its own message. */
void run_or_exit(GPtrArray *command);

#endif
