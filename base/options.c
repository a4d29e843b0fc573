#include "base/options.h"
#include "base/kinds.h"
#include "base/util.h"
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef enum { SWITCH, CHOICE, NUMBER, TEXT, KINDS } OptionType;

typedef struct {
  const char *name;
  OptionType type;
  size_t offset;
  const char *value, *help; /* a CHOICE's value lists its words; the first stands for `least` */
  uint64_t least, most;
} Option;

#define FIELD(field) offsetof(Options, field)
#define SWITCH_OPTION(field, name, help) {name, SWITCH, FIELD(field), NULL, help, 0, 0},
#define CHOICE_OPTION(field, name, words, first, help)                                             \
  {name, CHOICE, FIELD(field), words, help, first, 0},
#define NUMBER_OPTION(field, name, least, most, help)                                              \
  {name, NUMBER, FIELD(field), "N", help, least, most},
#define TEXT_OPTION(field, name, value, help) {name, TEXT, FIELD(field), value, help, 0, 0},
#define KINDS_OPTION(field, name, help) {name, KINDS, FIELD(field), "KIND,...", help, 0, 0},
static const Option table[] = {
#include "base/options/all.def"
};

const char *schedule_name(unsigned schedule) {
  static const char *const names[] = {"warp", "random", "lockstep", "deviceemu"};
  return names[schedule];
}

static char *set_choice(const Option *option, const char *value, unsigned *field) {
  const char *word = option->value;
  for (unsigned number = option->least;; number++) {
    size_t length = strcspn(word, "|");
    if (strlen(value) == length && memcmp(word, value, length) == 0) {
      *field = number;
      return NULL;
    }
    if (!word[length])
      return emu_format("--%s takes %s, not '%s'", option->name, option->value, value);
    word += length + 1;
  }
}

static char *set_number(const Option *option, const char *value, uint64_t *field) {
  char *end;
  errno = 0;
  *field = strtoull(value, &end, 10);
  if (isdigit((unsigned char)*value) && !*end && !errno && *field >= option->least &&
      *field <= option->most)
    return NULL;
  return emu_format("--%s takes a whole number from %llu to %llu, not '%s'", option->name,
                    (unsigned long long)option->least, (unsigned long long)option->most, value);
}

static char *add_kinds(const Option *option, const char *value, uint32_t *field) {
  for (;;) {
    size_t length = strcspn(value, ",");
    FindingKind kind = kind_from_tag(value, length);
    if (kind == KIND_COUNT)
      return emu_format(
          "--%s: there is no kind of finding called '%.*s' ('cuemu explain' lists them)",
          option->name, (int)length, value);
    *field |= 1U << kind;
    if (!value[length]) return NULL;
    value += length + 1;
  }
}

static char *set(Options *options, const Option *option, const char *value) {
  void *field = (char *)options + option->offset;
  if (option->type == SWITCH) {
    *(bool *)field = true;
    return value ? emu_format("--%s takes no value", option->name) : NULL;
  }
  if (!value || !*value) return emu_format("--%s needs a value: %s", option->name, option->value);
  switch (option->type) {
  case CHOICE: return set_choice(option, value, field);
  case NUMBER: return set_number(option, value, field);
  case KINDS: return add_kinds(option, value, field);
  default:
    free(*(char **)field);
    *(char **)field = emu_format("%s", value);
    return NULL;
  }
}

int options_take(Options *options, char *const *words, char **error) {
  if (strncmp(words[0], "--", 2) != 0) return 0;
  const char *name = words[0] + 2;
  size_t length = strcspn(name, "=");
  for (const Option *option = table; option < table + COUNT_OF(table); option++) {
    if (strlen(option->name) != length || memcmp(option->name, name, length) != 0) continue;
    bool separate = !name[length] && option->type != SWITCH;
    *error = set(options, option, separate ? words[1] : name[length] ? name + length + 1 : NULL);
    return *error ? -1 : 1 + separate;
  }
  return 0;
}

/* Splits in place. wordexp would do, but it also expands variables and file names. */
static bool split_words(char *text, char **words) {
  for (char *out = text;;) {
    while (isspace((unsigned char)*text)) text++;
    *words = *text ? out : NULL;
    if (!*words++) return true;
    char quote = 0;
    for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
      if (*text == quote)
        quote = 0;
      else if (!quote && (*text == '\'' || *text == '"'))
        quote = *text;
      else if (*text == '\\' && quote != '\'' && text[1])
        *out++ = *++text;
      else
        *out++ = *text;
    }
    if (quote) return false;
    if (*text) text++;
    *out++ = '\0';
  }
}

char *options_parse(Options *options, const char *text) {
  char *copy = emu_format("%s", text), *error = NULL;
  char **words = emu_alloc((strlen(text) + 2) * sizeof *words);
  if (!split_words(copy, words)) error = emu_format("a quote is not closed");
  for (char **word = words; !error && *word;) {
    int taken = options_take(options, word, &error);
    if (taken == 0) error = emu_format("unknown option '%s'", *word);
    if (taken > 0) word += taken;
  }
  free(words);
  free(copy);
  return error;
}

void options_print_help(FILE *out) {
  for (const Option *option = table; option < table + COUNT_OF(table); option++)
    fprintf(out, "  --%s%s%s\n      %s\n", option->name, option->value ? "=" : "",
            option->value ? option->value : "", option->help);
}
