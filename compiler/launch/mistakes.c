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

static const char *plural(unsigned count) { return count == 1 ? "" : "s"; }

/* clang's reason why the one candidate does not fit, which says more than its error. */
static void explain_call(Mistake *mistake, const GPtrArray *kernels) {
  const Statement *launch = mistake->statement;
  const KernelText *kernel = kernels->pdata[0];
  unsigned given = launch->arguments->len, wanted = kernel->parameters->len;
  const char *reason =
      text_capture(mistake->notes, "note: candidate [\\w ]+?(?:viable|ignored): (.*)");
  const char *position = reason ? text_capture(reason, " for (\\d+)\\w\\w argument") : NULL;
  unsigned long at = position ? strtoul(position, NULL, 10) - 1 : G_MAXUINT;
  if (kernels->len > 1) {
    mistake->message = g_strdup_printf("no kernel '%s' takes these arguments", kernel->name);
  } else if (at < MIN(given, wanted)) {
    const Declarator *parameter = kernel->parameters->pdata[at];
    Span argument = g_array_index(launch->arguments, Span, at);
    mistake->at = argument.start;
    mistake->message = g_strdup_printf("'%s' does not fit the parameter '%s'", span_text(argument),
                                       parameter->text);
  } else if (reason && given != wanted && strstr(reason, "requires")) {
    mistake->message = g_strdup_printf("'%s' takes %u argument%s, and the launch gives %u",
                                       kernel->name, wanted, plural(wanted), given);
  } else if (reason) {
    mistake->message = g_strdup_printf("the launch does not fit '%s': %s", kernel->name, reason);
  }
}

static void report(Mistake mistake, const Outline *outline) {
  const Statement *statement = mistake.statement;
  bool is_at_name = statement->form == STATEMENT_LAUNCH && mistake.at < statement->name.end;
  g_autoptr(GPtrArray) kernels = outline_kernels_named(outline, span_text(statement->name));
  bool is_unknown = is_at_name && mistake.at == statement->name.start && !kernels->len;
  if (is_unknown)
    mistake.message = g_strdup_printf("there is no kernel '%s'", span_text(statement->name));
  else if (is_at_name && kernels->len && strstr(mistake.message, "no matching function"))
    explain_call(&mistake, kernels);
  else if (text_matches(mistake.message, "__cuemu_launch|__cuemu_type|__cuemu_element|'constant'"))
    mistake.message =
        "this is no fill for these elements; the fills are zero, a value, {a, b, ...}, "
        "ramp(FIRST, STEP), random(LOW, HIGH, SEED) and uninit";
  launch_message(statement->line, mistake.at, "error", "%s", mistake.message);
  if (is_unknown) suggest_launches(outline, "");
  if (is_at_name)
    EACH_ITEM(const KernelText *, kernel, kernels) suggest_launch(kernel, outline, "");
}

bool explain_launch_mistake(const char *messages, const GPtrArray *statements,
                            const Outline *outline) {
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
  report(mistake, outline);
  return true;
}
