/* clang's errors in generated code, told in terms of the launch line. */
#include "base/text.h"
#include "compiler/ir/ir.h"
#include "compiler/launch/advice.h"
#include <stdio.h>
#include <stdlib.h>

#define PLACE_IN_LINE "^" LAUNCH_FILE "=.*?:(\\d+:\\d+): "

typedef struct {
  const Statement *statement;
  const char *at, *message;
  const char *notes; /* clang's, up to its next error */
} Mistake;

char *without_generated_code(const char *messages) {
  g_autoptr(GRegex) errors = g_regex_new(PLACE_IN_LINE "error: .*\\n(?:(?!.*: error: ).*\\n)*",
                                         G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GRegex) others = g_regex_new(PLACE_IN_LINE "(.*\\n)(?: +\\d* \\|.*\\n)*",
                                         G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *rest = g_regex_replace_literal(errors, messages, -1, 0, "", 0, NULL);
  return g_regex_replace(others, rest, -1, 0, LAUNCH_FILE ":\\1: \\2", 0, NULL);
}

/* `place` is "LINE:COLUMN". */
static void locate(Mistake *mistake, const char *place, const GPtrArray *statements) {
  unsigned long number = strtoul(place, NULL, 10),
                column = strtoul(strchr(place, ':') + 1, NULL, 10);
  mistake->statement = statements->pdata[0];
  mistake->at = mistake->statement->whole.start;
  EACH_ITEM(const Statement *, statement, statements) {
    const char *text = statement->line->text, *at = text + MIN(column - 1, strlen(text));
    if (statement->line->number != number || at < statement->whole.start) continue;
    mistake->statement = statement;
    mistake->at = at;
  }
}

/* The position of the argument that has the wrong type, or -1. */
static int unfitting_argument(const Mistake *mistake) {
  const GArray *arguments = mistake->statement->arguments;
  const char *ordinal = text_capture(mistake->notes, "not viable: .* for (\\d+)\\w\\w argument");
  if (strstr(mistake->message, "no matching function"))
    return ordinal ? (int)strtol(ordinal, NULL, 10) - 1 : -1;
  for (guint i = 0; text_matches(mistake->notes, "note: passing argument to") && i < arguments->len;
       i++) {
    Span argument = g_array_index(arguments, Span, i);
    if (mistake->at >= argument.start && mistake->at < argument.end) return (int)i;
  }
  return -1;
}

/* Returns false if the mistake is not that the launch does not fit its kernel. */
static bool explain_call(Mistake *mistake, const GPtrArray *kernels) {
  const Statement *launch = mistake->statement;
  const KernelText *kernel = kernels->pdata[0];
  unsigned given = launch->arguments->len, wanted = kernel->parameters->len;
  unsigned at = unfitting_argument(mistake);
  const char *reason =
      text_capture(mistake->notes, "note: candidate [\\w ]+?(?:viable|ignored): (.*)");
  bool is_at_name = mistake->at < launch->name.end;
  if (is_at_name && kernels->len > 1 && strstr(mistake->message, "no matching function")) {
    mistake->message = g_strdup_printf("no kernel '%s' takes these arguments", kernel->name);
  } else if (kernels->len == 1 && at < MIN(given, wanted)) {
    const Declarator *parameter = kernel->parameters->pdata[at];
    Span argument = g_array_index(launch->arguments, Span, at);
    mistake->at = argument.start;
    mistake->message = g_strdup_printf("'%s' does not fit the parameter '%s'", span_text(argument),
                                       parameter->text);
  } else if (given != wanted &&
             text_matches(mistake->notes,
                          "error: too (few|many) arguments to|not viable: requires") &&
             kernels->len == 1) {
    mistake->at = launch->name.start;
    mistake->message = g_strdup_printf("'%s' takes %u argument%s, and the launch gives %u",
                                       kernel->name, wanted, wanted == 1 ? "" : "s", given);
  } else if (is_at_name && reason) {
    mistake->message = g_strdup_printf("the launch does not fit '%s': %s", kernel->name, reason);
  } else {
    return is_at_name;
  }
  return true;
}

static bool is_in_fill(const Mistake *mistake) {
  g_autofree char *before =
      g_strndup(mistake->statement->whole.start, mistake->at - mistake->statement->whole.start);
  return text_matches(before, "(\\]|^[\\w:]+) *= *$");
}

static void report(Mistake mistake, const Outline *outline, const char *path) {
  const Statement *statement = mistake.statement;
  bool is_launch = statement->form == STATEMENT_LAUNCH;
  const char *name = span_text(statement->name);
  g_autoptr(GPtrArray) kernels = outline_kernels_named(outline, name);
  bool is_unknown = is_launch && !kernels->len && mistake.at < statement->name.end;
  bool is_fill = is_in_fill(&mistake) || strstr(mistake.message, "'__constant'");
  bool is_misfit = is_launch && !is_fill && kernels->len && explain_call(&mistake, kernels);
  if (is_unknown)
    mistake.message = g_strdup_printf("there is no kernel '%s' in '%s'", name, path);
  else if (is_fill)
    mistake.message = "this is no fill for these elements; " FILLS;
  /* clang names our alias for a buffer's type, and then the type. */
  g_autoptr(GRegex) alias =
      g_regex_new("'[^']*__cuemu_[^']*' \\(aka ('[^']*')\\)", G_REGEX_RAW, 0, NULL);
  g_autofree char *message = g_regex_replace(alias, mistake.message, -1, 0, "\\1", 0, NULL);
  launch_message(statement->line, mistake.at, "error", "%s", message);
  if (is_unknown) suggest_launches(outline, "");
  if (is_misfit) EACH_ITEM(const KernelText *, kernel, kernels) suggest_launch(kernel, outline, "");
}

bool explain_launch_mistake(const char *messages, const GPtrArray *statements,
                            const Outline *outline, const char *path) {
  const char *error =
      text_capture(messages, "^(\\S.*: (?:fatal )?error: .*(?:\\n(?!.*: error: ).*)*)");
  if (!error) return false;
  Mistake mistake = {.message = text_capture(error, ": (?:fatal )?error: (.*)"), .notes = error};
  if (g_str_has_prefix(error, LAUNCH_FILE "=:")) {
    fputs("cuemu-nvcc: error: the file ends in the middle of a declaration; a '}' or a ';' is "
          "missing\n",
          stderr);
    return true;
  }
  /* An error in our header has a note that says which part of the line needed that code. */
  bool is_ours =
      g_str_has_prefix(error, LAUNCH_FILE "=") || text_matches(error, "\\A.*" LAUNCH_HEADER ":");
  const char *place = is_ours ? text_capture(error, PLACE_IN_LINE) : NULL;
  if (!place) return false;
  locate(&mistake, place, statements);
  const char *assertion = text_capture(mistake.message, "^static assertion failed.*?: (cuemu .*)");
  if (assertion) mistake.message = assertion;
  report(mistake, outline, path);
  return true;
}
