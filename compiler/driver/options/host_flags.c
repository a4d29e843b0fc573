/* Flags that were written for gcc, as nvcc's host compiler and linker. */
#include "compiler/dependency_list.h"
#include "compiler/driver/options/flags.h"
#include "compiler/system.h"

static bool matches(const char *pattern, const char *word) {
  return g_regex_match_simple(pattern, word, G_REGEX_ANCHORED | G_REGEX_RAW, 0);
}

static char optimisation_level(const char *level) {
  if (g_ascii_isdigit(*level)) return (char)smaller(*level, '3');
  return !*level || *level == 'g' ? '1' : '2';
}

/* These have a value, either right after the name or in the next word. */
static const char *const flags_with_values[] = {
    "-D",      "-U",         "-I",       "-L",      "-l",  "-include", "-imacros", "-isystem",
    "-iquote", "-idirafter", "-Xlinker", "--param", "-MF", "-MT",      "-MQ"};

static void take_with_value(Invocation *to, const char *name, char *value) {
  if (matches("-[DU]", name))
    add_words(to->macros, g_strconcat(name, value, NULL), NULL);
  else if (matches("-[Ll]", name))
    take_words(to, (char *[]){(char *)name, value, NULL});
  else if (matches("-MF", name))
    to->rule.file = value;
  else if (matches("-M[TQ]", name))
    to->rule.target = value;
  else if (matches("-I", name))
    add_words(to->include_folders, value, NULL);
  else if (matches("-isystem", name))
    add_words(to->system_folders, value, NULL);
  else if (matches("-include", name))
    add_words(to->pre_includes, value, NULL);
  else if (matches("-Xlinker", name))
    add_words(to->linker, name, value, NULL);
  else if (!matches("--param", name)) /* That one tunes gcc's optimiser. */
    add_words(to->both_sides, name, value, NULL);
}

static void take_all(Invocation *to, char **words) {
  while (*words) words += take_host_flag(to, words);
}

static void take_preprocessor_rule(Invocation *to, char **words) {
  take_words(to, (char *[]){words[0], "-MF", words[1], NULL});
  take_all(to, words + 2);
}

static void take_single_word(Invocation *to, char *word) {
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
  else if (matches("-M(M?D|P)$", word))
    take_words(to, (char *[]){word, NULL});
  else if (matches("-Wp,-MM?D,", word)) /* There the flag takes the rule's file as its value. */
    take_preprocessor_rule(to, g_strsplit(word, ",", -1) + 1);
  else if (matches("-Wp,", word))
    take_all(to, g_strsplit(word + strlen("-Wp,"), ",", -1));
  else if (matches("-Wl,|-rdynamic$|-static|-(no-)?pie$|-fuse-ld=|-s$", word))
    add_words(to->linker, word, NULL);
  else if (matches("-f(no-)?(un)?signed-char$|-fpermissive$|-fms-extensions$", word))
    add_words(to->both_sides, word, NULL);
  else if (!matches("-std=|-pthread$|-Xpreprocessor$", word))
    add_words(to->host_side, word, NULL);
}

int take_host_flag(Invocation *to, char **words) {
  for (size_t i = 0; i < G_N_ELEMENTS(flags_with_values); i++) {
    const char *name = flags_with_values[i];
    if (!g_str_has_prefix(words[0], name)) continue;
    char *joined = words[0] + strlen(name);
    if (!*joined && !words[1]) fail("%s needs a value", name);
    take_with_value(to, name, *joined ? joined : words[1]);
    return *joined ? 1 : 2;
  }
  /* Build files put quotes around several flags, as in "-Wall -O2", for a shell that is not there.
   */
  char **several = strstr(words[0], " -") ? split_words(words[0], "-Xcompiler") : NULL;
  if (several && g_strv_length(several) > 1)
    take_all(to, several);
  else
    take_single_word(to, words[0]);
  return 1;
}

void take_host_options(Invocation *to) {
  take_all(to, split_words(to->host_options->str, "-Xcompiler"));
}

/* MPI's wrappers stand for a compiler and its flags, which -show prints. */
void take_host_compiler(Invocation *to, char *path) {
  to->host_compiler = path;
  g_autofree char *name = g_path_get_basename(path), *shown = NULL;
  if (!g_str_has_prefix(name, "mpi") || g_file_test(path, G_FILE_TEST_IS_DIR)) return;
  depend_on_program(path);
  int status;
  if (!g_spawn_sync(NULL, (char *[]){path, "-show", NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                    &shown, NULL, &status, NULL) ||
      status)
    fail("cannot ask '%s' for its flags with -show", path);
  for (char **word = split_words(shown, path); *word; word++)
    if (matches("-[DILl].|-Wl,", *word)) take_host_flag(to, word);
}
