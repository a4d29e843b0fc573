/* One script that holds a program's sources and the recorder, for someone else's GPU.
 *
 * Includes are found by reading the text, whatever #if says, so that the bundle is right for nvcc
 * even where cuemu would take another branch, or cannot compile the program at all. */
#include "base/cache/includes.h"
#include "base/output.h"
#include "base/text.h"
#include "tools/record/gpu.h"
#include "tools/recording/container.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  GPtrArray *files;   /* absolute */
  GPtrArray *folders; /* of includes */
  char *root;         /* holds those files and the current folder; ends with a slash */
} Sources;

static const char *const recorder_files[] = {
    "recorder/record.sh",           "recorder/probe.cu",           "recorder/gpu.h",
    "recorder/launches.c",          "recorder/kernels.c",          "recorder/buffers.c",
    "base/formats/record_stream.h", "base/formats/record_stream.c"};

/* System headers are not bundled, because the other machine has its own. */
static bool is_system_folder(const char *folder) {
  g_autofree char *runtime = g_build_filename(folder, "cuda_runtime.h", NULL);
  return g_str_has_prefix(folder, "/usr/include") || g_str_has_prefix(folder, "/usr/local/cuda") ||
         g_file_test(runtime, G_FILE_TEST_EXISTS);
}

static void add_file(Sources *sources, const char *name) {
  g_autofree char *path = g_canonicalize_filename(name, NULL);
  if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
      !g_ptr_array_find_with_equal_func(sources->files, path, g_str_equal, NULL))
    g_ptr_array_add(sources->files, g_steal_pointer(&path));
}

static void add_includes(Sources *sources, const char *path) {
  g_autofree char *text = text_read(path, NULL);
  if (!text) fail("cannot read '%s': %s", path, g_strerror(errno));
  g_autoptr(GArray) includes = includes_in(text);
  for (guint i = 0; i < includes->len; i++) {
    Include include = g_array_index(includes, Include, i);
    bool is_absolute = include.name && g_path_is_absolute(include.name);
    if (is_absolute && !include.is_query)
      fail("'%s' includes '%s', a path that the other machine lacks", path, include.name);
    g_autofree char *found = is_absolute ? NULL : include_resolve(include, path, sources->folders);
    if (found) add_file(sources, found);
  }
}

/* The words for nvcc, with each folder of includes as "-I" and a word of its own. */
static GPtrArray *split_folders(const GPtrArray *program) {
  GPtrArray *words = g_ptr_array_new();
  for (char **word = (char **)program->pdata; word < (char **)program->pdata + program->len;
       word++) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^(?:-I|--include-path|-isystem)=?", *word, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 2) {
      g_ptr_array_add(words, *word);
      continue;
    }
    bool is_separate = !*parts[1] && word + 1 < (char **)program->pdata + program->len;
    for (char **folder = g_strsplit(is_separate ? *++word : parts[1], ",", -1); *folder; folder++) {
      g_ptr_array_add(words, "-I");
      g_ptr_array_add(words, *folder);
    }
  }
  return words;
}

static void widen_root(Sources *sources, const char *path) {
  while (!g_str_has_prefix(path, sources->root)) {
    sources->root[strlen(sources->root) - 1] = '\0';
    strrchr(sources->root, '/')[1] = '\0';
  }
}

/* An argument that names a file is taken for the program's data. */
static Sources find_sources(const GPtrArray *words, const GPtrArray *arguments,
                            const char *current) {
  Sources sources = {g_ptr_array_new(), g_ptr_array_new(), g_build_path("/", current, "/", NULL)};
  for (guint i = 0; i < words->len; i++) {
    const char *word = words->pdata[i], *previous = i ? words->pdata[i - 1] : "";
    char *path = g_canonicalize_filename(word, NULL);
    if (g_regex_match_simple("^[^-].*\\.(o|a|so)$", word, G_REGEX_RAW, 0))
      fail("'%s' is compiled already; a bundle takes sources", word);
    if (strcmp(previous, "-I") == 0 && !is_system_folder(path))
      g_ptr_array_add(sources.folders, path);
    else if (strcmp(previous, "-o") != 0)
      add_file(&sources, path);
  }
  for (guint i = 0; i < sources.files->len; i++) add_includes(&sources, sources.files->pdata[i]);
  for (guint i = 0; i < arguments->len; i++) add_file(&sources, arguments->pdata[i]);
  for (guint i = 0; i < sources.files->len; i++) widen_root(&sources, sources.files->pdata[i]);
  return sources;
}

/* Paths of bundled files are rewritten to where the bundle unpacks them. */
static char *quoted_words(const GPtrArray *words, const Sources *sources) {
  GString *line = g_string_new("");
  for (guint i = 0; i < words->len; i++) {
    char *word = words->pdata[i];
    g_autofree char *path = g_canonicalize_filename(word, NULL),
                    *inside = g_build_path("/", path, "/", NULL);
    bool moves = *word == '/' && g_str_has_prefix(inside, sources->root) &&
                 (g_ptr_array_find_with_equal_func(sources->files, path, g_str_equal, NULL) ||
                  g_ptr_array_find_with_equal_func(sources->folders, path, g_str_equal, NULL));
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, moves ? inside + strlen(sources->root) - 1 : word);
    if (moves && strlen(inside) > strlen(sources->root)) inside[strlen(inside) - 1] = '\0';
    g_autofree char *quoted = shell_line(one);
    g_string_append_printf(line, " %s%s", moves ? "\"$work\"/sources" : "", quoted);
  }
  return g_string_free(line, false);
}

static char *base64_lines(const char *bytes, size_t length) {
  enum { BYTES_PER_LINE = 57 };
  GString *lines = g_string_new("");
  for (size_t at = 0; at < length; at += BYTES_PER_LINE) {
    g_autofree char *line =
        g_base64_encode((const guchar *)bytes + at, smaller(BYTES_PER_LINE, length - at));
    g_string_append_printf(lines, "%s\n", line);
  }
  return g_string_free(lines, false);
}

static void embed(GString *script, const char *path, const char *folder, const char *name) {
  g_autofree char *text = NULL;
  gsize length;
  GError *error = NULL;
  if (!g_file_get_contents(path, &text, &length, &error)) fail("%s", error->message);
  /* The shell dash drops a non-ASCII byte that follows what looks like the start of a
   * here-document's delimiter. */
  bool is_text = g_utf8_validate_len(text, length, NULL) &&
                 !g_regex_match_simple("(?m)^E[A-Z_]*[\\x80-\\xff]", text, G_REGEX_RAW, 0);
  g_autofree char *body = is_text ? g_strdup(text) : base64_lines(text, length),
                  *target = g_build_filename(folder, name, NULL), *quoted = g_shell_quote(target);
  g_autoptr(GString) delimiter = g_string_new("END_OF_FILE");
  while (strstr(body, delimiter->str)) g_string_append_c(delimiter, '_');
  bool ends_line = g_str_has_suffix(body, "\n");
  const char *command = !is_text ? "decode" : ends_line ? "save" : "save_unended";
  g_string_append_printf(script, "\n%s %s <<'%s'\n%s%s%s\n", command, quoted, delimiter->str, body,
                         ends_line ? "" : "\n", delimiter->str);
}

static const char preamble[] =
    "#!/bin/sh\n"
    "# Someone without an NVIDIA GPU would like to know what their CUDA program does on yours.\n"
    "#\n"
    "#   sh THIS_FILE [RECORDING]\n"
    "#\n"
    "# builds the program below with nvcc in a temporary folder, runs it once, and saves one file\n"
    "# for you to send back. That holds the name of your GPU, the memory of the program's CUDA\n"
    "# buffers, and its output. This script installs nothing, and sends nothing anywhere.\n"
    "# It needs nvcc, a C compiler and gzip. Written by cuemu " CUEMU_VERSION ".\n"
    "set -eu\n"
    "work=$(mktemp -d)\n"
    "trap 'rm -rf \"$work\"' EXIT\n"
    "trap 'exit 2' HUP INT TERM\n"
    "save() { mkdir -p \"$(dirname \"$work/$1\")\" && cat >\"$work/$1\"; }\n"
    "save_unended() { printf %s \"$(cat)\" | save \"$1\"; }\n"
    "decode() { base64 -d | save \"$1\"; }\n"
    "\n# ---- The program ----\n";

void write_bundle(const Request *request, const char *path, const char *recording) {
  g_autofree char *current = g_get_current_dir();
  g_autoptr(GPtrArray) words = split_folders(request->program);
  Sources sources = find_sources(words, request->arguments, current);
  g_autoptr(GString) script = g_string_new(preamble);
  for (guint i = 0; i < sources.files->len; i++) {
    const char *file = sources.files->pdata[i];
    output_check_input(path, file);
    embed(script, file, "sources", file + strlen(sources.root));
  }
  g_string_append(script, "\n# ---- The recorder ----\n");
  g_autofree char *kit = installed_path("lib/cuemu");
  for (size_t i = 0; i < COUNT_OF(recorder_files); i++) {
    g_autofree char *file = g_build_filename(kit, recorder_files[i], NULL);
    embed(script, file, "", recorder_files[i]);
  }
  g_autofree char *folder = g_strconcat("/sources", current + strlen(sources.root) - 1, NULL),
                  *quoted_folder = g_shell_quote(folder), *name = g_shell_quote(recording),
                  *flags = quoted_words(words, &sources),
                  *arguments = quoted_words(request->arguments, &sources);
  g_string_append_printf(script,
                         "\n# ---- Building and running ----\n"
                         "recording=%s\n"
                         "folder=$work%s\n"
                         "mkdir -p \"$folder\"\n"
                         "sh \"$work/recorder/record.sh\" \"${1:-$recording}\" \"$folder\"%s --%s\n"
                         "printf 'Please send back %%s\\n' \"${1:-$recording}\" >&2\n",
                         name, quoted_folder, flags, arguments);
  Draft *draft = draft_new(path, false);
  draft_write(draft, script->str, script->len);
  draft_finish(draft, 0777);
  /* The user is about to pass these files on, and should see which they are. */
  fprintf(stderr, "cuemu: wrote '%s', which holds:\n", path);
  for (guint i = 0; i < sources.files->len; i++)
    fprintf(stderr, "  %s\n", (char *)sources.files->pdata[i] + strlen(sources.root));
  fprintf(stderr, "cuemu: on a machine with a GPU, 'sh %s' makes '%s'\n", path, recording);
}
