#include "tools/grade/keys.h"
#include "tools/common/tool.h"
#include <math.h>
#include <string.h>

char *text_at(const Reader *reader, const char *group, const char *key) {
  char *text = g_key_file_get_value(reader->keys, group, key, NULL);
  if (!text) text = g_key_file_get_value(reader->keys, MAIN_GROUP, key, NULL);
  if (text && !*g_strstrip(text)) g_clear_pointer(&text, g_free);
  return text;
}

uint64_t number_at(const Reader *reader, const char *group, const char *key, uint64_t least,
                   uint64_t otherwise) {
  g_autofree char *text = text_at(reader, group, key),
                  *where = g_strdup_printf("%s: '%s' in [%s]", reader->path, key, group);
  return text ? parse_number(where, text, least, INT32_MAX) : otherwise;
}

char **words_at(const Reader *reader, const char *group, const char *key, const char *otherwise) {
  g_autofree char *text = text_at(reader, group, key);
  char **words;
  GError *error = NULL;
  if (!text && !otherwise) return g_new0(char *, 1);
  if (!g_shell_parse_argv(text ? text : otherwise, NULL, &words, &error))
    fail("%s: '%s' in [%s]: %s", reader->path, key, group, error->message);
  return words;
}

char *existing_file(const Reader *reader, const char *name) {
  char *path = g_canonicalize_filename(name, reader->folder);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    fail("%s: there is no '%s' beside it", reader->path, name);
  fingerprint_add(reader->sum, path);
  return path;
}

char *file_at(const Reader *reader, const char *group, const char *key) {
  g_autofree char *name = text_at(reader, group, key);
  char *path = name ? existing_file(reader, name) : NULL;
  if (path && g_file_test(path, G_FILE_TEST_IS_DIR))
    fail("%s: '%s' in [%s] takes a file, and '%s' is a folder", reader->path, key, group, name);
  return path;
}

double amount_at(const Reader *reader, const char *group, const char *key, double otherwise) {
  g_autofree char *text = text_at(reader, group, key);
  if (!text) return otherwise;
  char *end;
  double amount = g_ascii_strtod(text, &end);
  if (*end || !isfinite(amount) || amount < 0)
    fail("%s: '%s' in [%s] takes a number such as 2 or 0.5, not '%s'", reader->path, key, group,
         text);
  return amount;
}

bool choice_at(const Reader *reader, const char *group, const char *key, const char *usual,
               const char *chosen) {
  g_autofree char *text = text_at(reader, group, key);
  if (text && strcmp(text, chosen) != 0 && strcmp(text, usual) != 0)
    fail("%s: '%s' takes '%s' or '%s', not '%s'", reader->path, key, usual, chosen, text);
  return text && strcmp(text, chosen) == 0;
}
