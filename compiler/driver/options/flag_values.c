#include "compiler/driver/options/flag_values.h"
#include <glib.h>
#include <stdbool.h>
#include <string.h>

static const char *end_of_item(const char *at) {
  for (bool quoted = false; *at && (quoted || *at != ','); at++) {
    quoted ^= *at == '"';
    at += at[0] == '\\' && at[1];
  }
  return at;
}

char **split_list(const char *value) {
  g_autoptr(GStrvBuilder) items = g_strv_builder_new();
  for (const char *end; *value; value = end + (*end == ',')) {
    end = end_of_item(value);
    g_autofree char *item = g_strndup(value, end - value);
    if (*item) g_strv_builder_add(items, item);
  }
  return g_strv_builder_end(items);
}

/* Drops the backslash before any of `characters`; NULL means before any character. */
static char *drop_backslashes(char *text, const char *characters) {
  char *out = text;
  for (const char *at = text; *at; at++) {
    at += at[0] == '\\' && at[1] && (!characters || strchr(characters, at[1]));
    *out++ = *at;
  }
  *out = '\0';
  return text;
}

char *unescape(char *item) { return drop_backslashes(item, NULL); }

static int count_of(const char *text, const char *characters) {
  int count = 0;
  for (; *text; text++) count += strchr(characters, *text) != NULL;
  return count;
}

/* nvcc splits "PAIR=1,2" and "F(a,b)=a" too, and then fails. Here a comma
 * stays where splitting at it could not give two definitions. */
static bool continues(const char *definition, const char *item, const char *whole) {
  return !g_regex_match_simple("^[A-Za-z_]\\w*([=(]|$)", item, G_REGEX_RAW, 0) ||
         count_of(definition, "({") > count_of(definition, ")}") ||
         (count_of(definition, "<") > count_of(definition, ">") && g_str_has_suffix(whole, ">"));
}

char **split_definitions(const char *value) {
  char **items = split_list(value), **out = items;
  for (char **item = items; *item; item++) {
    /* nvcc unescapes the item, and then passes it through a shell within double quotes. */
    char *text = drop_backslashes(unescape(*item), "\\$`");
    if (out > items && continues(out[-1], text, value))
      out[-1] = g_strconcat(out[-1], ",", text, NULL);
    else
      *out++ = text;
  }
  *out = NULL;
  return items;
}
