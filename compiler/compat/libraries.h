/* libraries.h: everything that the compiler knows about particular libraries, by name.
 *
 * It is all in one table, in libraries.c. The machine knows no library: what it needs reaches it as
 * flags on sites. Add a row only where no general rule can do, and give it a test in
 * tests/test_library_rules.py. */
#ifndef CUEMU_COMPAT_LIBRARIES_H
#define CUEMU_COMPAT_LIBRARIES_H
#include <stdbool.h>

/* The first word of each name says what a rule's pattern is matched against. */
typedef enum {
  /* The path of a file below a folder that holds `text`, a file of the library. Such a file is the
     library's. Users give their own folders names like "cub" too, so a name alone proves nothing.
   */
  ROOT_OF_TOOLKIT_LIBRARY, /* which the compiler also looks for in the CUDA Toolkit */
  ROOT_OF_SYSTEM_LIBRARY,

  /* The absolute path of a library's file. */
  FILE_READS_AHEAD,       /* reads shared memory that nothing wrote, and ignores the value */
  FILE_HAS_LOCAL_ATOMICS, /* its atomics work on local variables too */
  FILE_LOOKS_BACK,        /* passes counts from block to block, without a fence */

  /* A kernel's symbol. The kernel relies on FILE_LOOKS_BACK to order its reads and writes. */
  KERNEL_COMPACTS,

  /* The symbol of a member function in host code, which returns a pointer to an element. */
  FUNCTION_POINTS_INTO_OBJECT,
  FUNCTION_POINTS_INTO_VECTOR, /* whose three words point to its start, end and capacity */

  /* The NAME of -lNAME. */
  LINK_PROVIDED,    /* cuemu's runtime stands in for it */
  LINK_LIBRARY,     /* `text` is the folder of libraries/ that stands in for it */
  LINK_UNSUPPORTED, /* `text` is the library's title */

  /* The messages of a link that failed. `text` is the flag that is missing. */
  LINKER_NEEDS_FLAG,

  /* The symbol of a function that host code calls. The call gets a site, as CUDA's own do. */
  CALL_INTO_LIBRARY,

  /* The name of a macro on the command line. It configures a library that our headers may include,
     so it is defined before them. */
  MACRO_CONFIGURES,
  /* An #include line. NVIDIA's version of that header includes the common standard headers. */
  INCLUDE_BRINGS_STANDARD,
  /* An #include line. `text` is that header, which takes so long to parse that it is precompiled
     with the prelude. A header comes before those that it includes. */
  INCLUDE_IS_COSTLY,

  /* The messages of a run of clang that failed. */
  ERROR_NEEDS_CXX17,
  ERROR_NEEDS_HEADER, /* `text` is the header of ours that declares what is missing */
  ERROR_NEEDS_NOTE,   /* `text` tells the user what to do */
} RuleKind;

typedef struct {
  RuleKind kind;
  const char *pattern; /* a regular expression; NULL ends the table */
  const char *text;
} LibraryRule;

#define NVIDIA_HEADERS_VARIABLE "CUEMU_NVIDIA_HEADERS"

extern const LibraryRule library_rules[];
#define EACH_LIBRARY_RULE(rule, wanted)                                                            \
  for (const LibraryRule *rule = library_rules; rule->pattern; rule++)                             \
    if (rule->kind == (wanted))

bool rule_matches(const LibraryRule *rule, const char *subject);
/* The first rule of that kind that matches `subject`, or NULL. */
const LibraryRule *library_rule(RuleKind kind, const char *subject);
/* A bit for each FILE_ rule that matches the path. */
unsigned rules_for_file(const char *path);

/* Whether the file is one of cuemu's headers, the system's, or part of a copy of a known library.
 *
 * A finding in a library is shown at the user's line that called it, and a library's volatile
 * accesses count as atomics. So a file that is wrongly taken for a library's can hide a race. */
bool is_library_file(const char *path);

#endif
