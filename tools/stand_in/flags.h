/* flags.h: the command lines of NVIDIA's tools, as the stand-ins take them.
 *
 * Options come before the program. A long name may be cut short if that leaves no doubt, and a
 * value follows after "=" or as the next word. */
#ifndef CUEMU_STAND_IN_FLAGS_H
#define CUEMU_STAND_IN_FLAGS_H
#include <glib.h>
#include <stdbool.h>

#define YES "yes|on|true|1"
#define NO "no|off|false|0"

typedef enum {
  SWITCH, /* is stored as "yes"; some versions want a yes or a no after it */
  VALUE,
  LIST, /* may be repeated, and is stored in a GPtrArray */
} Form;

/* An option's value is stored at an offset in the tool's own structure. These stand in for the
 * offset of one that is not stored. */
enum {
  IGNORED = -1,  /* it would change nothing that cuemu prints */
  UNHEEDED = -2, /* its user expects something of it, and has to be told */
  HELP = -3,
  VERSION = -4
};

typedef struct {
  const char *name;
  Form form;
  int use;
  const char *choices; /* separated by "|", or NULL for any value */
  const char *letters; /* the short form, or NULL */
} Flag;

typedef struct {
  const char *tool, *usage;
  const Flag *flags;
  size_t count;
} Syntax;

/* Stores the options in `values`, and adds the names of the UNHEEDED ones to `unheeded`. Returns
 * the words from the first that is no option. Exits after --help and --version. */
char **flags_parse(const Syntax *syntax, char **words, void *values, GPtrArray *unheeded);
/* These are false for NULL. */
bool flag_is_among(const char *value, const char *choices);
static inline bool flag_is_yes(const char *value) { return flag_is_among(value, YES); }
/* The items of a LIST whose values are themselves separated by commas. `list` may be NULL. */
GPtrArray *flag_items(const GPtrArray *list);
/* Replaces %p, %h, %q{VARIABLE} and %%. `counter`, unless it is 0, is a further letter, which
 * stands for the lowest number that makes the name that of a new file. */
char *flag_file_name(const char *pattern, char counter);

#endif
