#include "compiler/driver/flags.h"
#include "compiler/driver/system.h"
#include <stdio.h>
#include <stdlib.h>

typedef enum {
  BARE,
  VALUE, /* after '=' or in the next word; for a one-letter flag, also right after it */
  LIST   /* the same, with commas between values */
} Form;

typedef struct Flag Flag;
struct Flag {
  const char *name, *long_name;
  Form form;
  void (*take)(Invocation *invocation, const Flag *flag,
               char *value); /* NULL: it changes nothing here */
};

static char *joined(const Flag *flag, const char *value) {
  return g_strconcat(flag->name, value, NULL);
}

static void for_both_sides(Invocation *to, const Flag *flag, char *value) {
  add_words(to->both_sides, flag->name, value, NULL);
}
static void for_linker(Invocation *to, const Flag *flag, char *value) {
  add_words(to->linker, joined(flag, value), NULL);
}

#define TAKER(name)                                                                                \
  static void name(Invocation *to, G_GNUC_UNUSED const Flag *flag, G_GNUC_UNUSED char *value)

TAKER(output) { to->output = value; }
TAKER(language) { to->language = value; }
TAKER(standard) { to->standard = value; }
TAKER(read_files) { to->read_files = value; }
TAKER(compile_only) { to->compile_only = true; }
TAKER(run) { to->run = true; }
TAKER(run_argument) { add_words(to->run_arguments, value, NULL); }
TAKER(shared) { to->shared = true; }
TAKER(host_debug) { to->host.debug = true; }
TAKER(device_debug) { to->device.debug = to->device.line_info = true; }
TAKER(line_info) { to->device.line_info = true; }
TAKER(verbose) { show_commands = to->device.verbose = true; }
TAKER(linker_option) { add_words(to->linker, "-Xlinker", value, NULL); }
TAKER(contraction) {
  add_words(to->device_side,
            strcmp(value, "false") == 0 ? "-ffp-contract=off" : "-ffp-contract=fast-honor-pragmas",
            NULL);
}

TAKER(include_folder) {
  for_both_sides(to, flag, value);
  add_words(to->include_folders, value, NULL);
}

TAKER(library) {
  if (strcmp(value, "cuda") != 0 && !g_str_has_prefix(value, "cudart") &&
      strcmp(value, "cudadevrt") != 0)
    for_linker(to, flag, value);
}

TAKER(optimisation) {
  if (!g_ascii_isdigit(*value) || value[1]) fail("-O takes a level from 0 to 3, not '%s'", value);
  to->host.optimisation = (char)smaller(*value, '3');
}

TAKER(host_option) {
  g_auto(GStrv) words = g_strsplit(value, " ", -1);
  for (char **word = words; *word; word++) {
    if (g_str_has_prefix(*word, "-O") && g_ascii_isdigit((*word)[2]))
      optimisation(to, flag, *word + 2);
    else if (**word)
      add_words(to->host_side, g_strdup(*word), NULL);
  }
}

TAKER(architecture) {
  const char *digits = strpbrk(value, "0123456789");
  if (digits)
    to->architecture = strtoul(digits, NULL, 10);
  else if (strcmp(value, "native") != 0 && !g_str_has_prefix(value, "all"))
    fail("'%s' is not a GPU architecture such as sm_90", value);
}

static void print_help(void);

TAKER(help) {
  (void)to;
  print_help();
  exit(0);
}

TAKER(version) {
  (void)to;
  printf("cuemu-nvcc %s, a CPU stand-in for nvcc\nCuda compilation tools, release 13.0, V13.0.0\n",
         CUEMU_VERSION);
  exit(0);
}

static const Flag flags[] = {
    {"-o", "--output-file", VALUE, output},
    {"-x", "--x", VALUE, language},
    {"-std", "--std", VALUE, standard},
    {"-c", "--compile", BARE, compile_only},
    {"-run", "--run", BARE, run},
    {"-run-args", "--run-args", LIST, run_argument},
    {"-shared", "--shared", BARE, shared},
    {"-g", "--debug", BARE, host_debug},
    {"-G", "--device-debug", BARE, device_debug},
    {"-lineinfo", "--generate-line-info", BARE, line_info},
    {"-O", "--optimize", VALUE, optimisation},
    {"-I", "--include-path", LIST, include_folder},
    {"-isystem", "--system-include", LIST, for_both_sides},
    {"-include", "--pre-include", LIST, for_both_sides},
    {"-D", "--define-macro", VALUE, for_both_sides},
    {"-U", "--undefine-macro", LIST, for_both_sides},
    {"-w", "--disable-warnings", BARE, for_both_sides},
    {"-L", "--library-path", LIST, for_linker},
    {"-l", "--library", LIST, library},
    {"-Xcompiler", "--compiler-options", LIST, host_option},
    {"-Xlinker", "--linker-options", LIST, linker_option},
    {"-arch", "--gpu-architecture", VALUE, architecture},
    {"-gencode", "--generate-code", VALUE, architecture},
    {"-fmad", "--fmad", VALUE, contraction},
    {"-v", "--verbose", BARE, verbose},
    {"-h", "--help", BARE, help},
    {"-V", "--version", BARE, version},
    {"-cuemu-read-files", "--cuemu-read-files", VALUE, read_files},
    {"-deviceemu", "--device-emulation", BARE, NULL},
    {"-code", "--gpu-code", VALUE, NULL},
    {"-m64", "--m64", BARE, NULL},
    {"-extended-lambda", "--extended-lambda", BARE, NULL},
    {"-expt-extended-lambda", "--expt-extended-lambda", BARE, NULL},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", BARE, NULL},
    {"-Xptxas", "--ptxas-options", VALUE, NULL},
};

static void print_help(void) {
  puts("usage: cuemu-nvcc [flags] FILE...\n\nBuilds CUDA programs for the CPU. It takes these "
       "flags of nvcc:");
  for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
    printf("  %s, %s%s\n", flags[i].name, flags[i].long_name,
           flags[i].form == BARE ? "" : " VALUE");
}

static bool has_name(const char *word, const char *name) {
  return g_str_has_prefix(word, name) && (word[strlen(name)] == '\0' || word[strlen(name)] == '=');
}

/* Sets `*value` if the word holds one. */
static const Flag *find_flag(char *word, char **value) {
  for (const Flag *flag = flags; flag < flags + G_N_ELEMENTS(flags); flag++) {
    if (!has_name(word, flag->name) && !has_name(word, flag->long_name)) continue;
    *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
    return flag;
  }
  for (const Flag *flag = flags; flag < flags + G_N_ELEMENTS(flags); flag++) {
    if (flag->form == BARE || !strchr("IDULlO", word[1]) || strlen(flag->name) != 2 ||
        flag->name[1] != word[1])
      continue;
    *value = word + 2;
    return flag;
  }
  fail("unknown option '%s'; --help lists the options", word);
}

/* Returns how many words it took. */
static int take_flag(Invocation *invocation, char **words) {
  char *value = NULL;
  const Flag *flag = find_flag(words[0], &value);
  if (flag->form == BARE && value) fail("%s takes no value", flag->name);
  bool separate = flag->form != BARE && !value;
  if (separate && !(value = words[1])) fail("%s needs a value", words[0]);
  if (flag->take && flag->form != LIST) flag->take(invocation, flag, value);
  if (flag->take && flag->form == LIST)
    for (char *item; (item = strsep(&value, ","));) flag->take(invocation, flag, item);
  return 1 + separate;
}

Invocation parse_flags(char **words) {
  Invocation invocation = {g_ptr_array_new(),       g_ptr_array_new(),   g_ptr_array_new(),
                           g_ptr_array_new(),       g_ptr_array_new(),   g_ptr_array_new(),
                           g_ptr_array_new(),       .standard = "c++17", .architecture = 90,
                           .host.optimisation = '0'};
  while (*words) {
    if (**words == '-')
      words += take_flag(&invocation, words);
    else
      g_ptr_array_add(invocation.inputs, *words++);
  }
  return invocation;
}
