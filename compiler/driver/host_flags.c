/* Flags that were written for gcc, as nvcc's host compiler and linker. */
#include "compiler/driver/flags.h"
#include "compiler/driver/system.h"

static bool matches(const char *pattern, const char *word) {
  return g_regex_match_simple(pattern, word, G_REGEX_ANCHORED | G_REGEX_RAW, 0);
}

static char optimisation_level(const char *level) {
  if (g_ascii_isdigit(*level)) return (char)smaller(*level, '3');
  return !*level || *level == 'g' ? '1' : '2';
}

void take_host_flag(Invocation *to, char *word) {
  /* Code is always position-independent, and clang's warnings are not those that gcc would give. */
  if (matches("-f(no-)?(pic|PIC|pie|PIE)$|-Werror|-pedantic-errors$|-flto|-v$", word)) return;
  if (matches("-fsanitize|--coverage$|-fprofile-|-ftest-coverage$|-pg$", word))
    warn("%s is not supported, and is left out", word);
  else if (matches("-O", word))
    to->host.optimisation = optimisation_level(word + 2);
  else if (matches("-g(gdb|dwarf.*)?[1-3]?$", word))
    to->host.debug = true;
  else if (matches("-fopenmp(=|$)", word))
    to->host.openmp = true;
  else if (matches("-shared$", word))
    to->shared = true;
  else if (matches("-std=(c|gnu)\\+\\+", word))
    take_words(to, (char *[]){"-std", g_strconcat("c", strchr(word, '+'), NULL), NULL});
  else if (matches("-[DU].", word))
    add_words(to->macros, word, NULL);
  else if (matches("-[ILl].", word))
    take_words(to, (char *[]){word, NULL});
  else if (matches("-Wl,|-rdynamic$|-static|-(no-)?pie$|-fuse-ld=|-s$", word))
    add_words(to->linker, word, NULL);
  else if (matches("-f(no-)?(un)?signed-char$|-fpermissive$|-fms-extensions$", word))
    add_words(to->both_sides, word, NULL);
  else if (!matches("-std=|-pthread$", word))
    add_words(to->host_side, word, NULL);
}

/* MPI's wrappers stand for a compiler and its flags, which -show prints. */
void take_host_compiler(Invocation *to, char *path) {
  to->host_compiler = path;
  g_autofree char *name = g_path_get_basename(path), *shown = NULL;
  if (!g_str_has_prefix(name, "mpi") || g_file_test(path, G_FILE_TEST_IS_DIR)) return;
  int status;
  if (!g_spawn_sync(NULL, (char *[]){path, "-show", NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                    &shown, NULL, &status, NULL) ||
      status)
    fail("cannot ask '%s' for its flags with -show", path);
  for (char **word = split_words(shown, path); *word; word++)
    if (matches("-[DILl].|-Wl,", *word)) take_host_flag(to, *word);
}
