/* An option whose value was forgotten takes the next word, as in "--json kernels.cu main.cu", and
 * would overwrite that file. Not every input is named on the command line, so an existing file's
 * name and contents are checked too. */
#include "base/output.h"
#include "base/util.h"
#include <fnmatch.h>
#include <jansson.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An earlier output is known by how it starts, which `start` gives as a regular expression. A name
 * such as index.html or train.log shows nothing, since users' own files have such names too. */
static const struct {
  const char *noun, *start;
} kinds[] = {
    [OUTPUT_REPORT] = {"a report of cuemu's", NULL},
    [OUTPUT_PAGE] = {"a replay page of cuemu's",
                     "^<!doctype html>\n(<[^\n]*>\n)*<title>cuemu replay</title>\n<style>"},
    /* With --quiet there is no banner, and the log starts with a finding or a summary. */
    [OUTPUT_LOG] = {"a log of cuemu's",
                    "^[^\n]*( COMPUTE-SANITIZER\n|: (error|warning): [^\n]* \\[[a-z][a-z-]*]\n|"
                    " (ERROR|LEAK|RACECHECK) SUMMARY: [0-9]| cuemu does not support --)|^cuemu: "},
    [OUTPUT_PROFILE] =
        {"a profiler's log",
         "^==(PROF|WARNING|ERROR|[0-9]+)== |^\"ID\",\"Process ID\",|^\\[[0-9]+] [^\n]*@"},
    [OUTPUT_BUNDLE] = {"a bundle of cuemu's", "^#![^\n]*\n# Someone without an NVIDIA GPU "},
    [OUTPUT_RULE] = {"a make rule", "^[^\n]*:( |\n|$)"},
    [OUTPUT_TEXT] = {"a text file", "^"},
};

static bool is_named(const char *path, const char *pattern) {
  return fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool is_same(const struct stat *one, const struct stat *other) {
  return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

bool is_same_file(const char *one, const char *other) {
  struct stat first, second;
  return stat(one, &first) == 0 && stat(other, &second) == 0 && is_same(&first, &second);
}

static bool is_open_as(const char *path, int descriptor) {
  struct stat named, open;
  return stat(path, &named) == 0 && fstat(descriptor, &open) == 0 && is_same(&named, &open);
}

int output_descriptor(const char *path) {
  if (is_open_as(path, STDOUT_FILENO)) return STDOUT_FILENO;
  return is_open_as(path, STDERR_FILENO) ? STDERR_FILENO : 0;
}

char *absolute_path(const char *path) {
  char *directory = *path == '/' ? NULL : realpath(".", NULL);
  char *whole = directory ? emu_format("%s/%s", directory, path) : emu_format("%s", path);
  free(directory);
  return whole;
}

static bool is_regular(const char *path, struct stat *status) {
  return stat(path, status) == 0 && S_ISREG(status->st_mode);
}

void output_check_input(const char *path, const char *input) {
  if (is_regular(path, &(struct stat){0}) && is_same_file(path, input))
    emu_fail("the output '%s' would overwrite the input '%s'", path, input);
}

static void refuse_source_name(const char *path, const char *name) {
  if (is_named(name, "*.@(cu|cuh|[ch]|[ch]pp|[ch]xx|[ch]++|cc|hh|inl|inc|[it]pp|tcc|py)"))
    emu_fail("the output would overwrite the source '%s'; give it a name of its own", path);
}

void output_check_source(const char *path) {
  char *target = realpath(path, NULL);
  if (target) refuse_source_name(path, target);
  free(target);
}

static bool is_report(const json_t *json) {
  const char *tool = "";
  json_unpack((json_t *)json, "{s[{s{s{ss}}}]}", "runs", "tool", "driver", "name", &tool);
  return strcmp(tool, "cuemu") == 0 ||
         (json_object_get(json, "format") && json_object_get(json, "findings"));
}

static bool is_earlier_report(const char *path) {
  json_t *json = json_load_file(path, JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK, NULL);
  bool is_earlier = is_report(json);
  json_decref(json);
  return is_earlier;
}

/* False for a binary file, whatever it starts with. */
static bool is_text_starting(const char *path, const char *pattern) {
  char start[1 << 14] = {0};
  FILE *file = fopen(path, "rbe");
  if (!file) return false;
  size_t length = fread(start, 1, sizeof start - 1, file);
  fclose(file);
  regex_t compiled;
  if (strlen(start) < length || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
    return false;
  bool matches = regexec(&compiled, start, 0, NULL, 0) == 0;
  regfree(&compiled);
  return matches;
}

bool output_has_contents(const char *path) {
  struct stat status;
  if (output_descriptor(path)) return false;
  refuse_source_name(path, path);
  output_check_source(path);
  if (!is_regular(path, &status) || !status.st_size) return false;
  if (is_open_as(path, STDIN_FILENO))
    emu_fail("the output '%s' would overwrite the program's standard input", path);
  return true;
}

void output_refuse(const char *path, const char *noun) {
  emu_fail("the output would overwrite '%s', which is not %s; choose another name, or remove that "
           "file",
           path, noun);
}

void output_check(const char *path, OutputKind kind) {
  if (!output_has_contents(path)) return;
  if (!(kind == OUTPUT_REPORT ? is_earlier_report(path)
                              : is_text_starting(path, kinds[kind].start)))
    output_refuse(path, kinds[kind].noun);
}
