#include "compiler/compat/constant_operands.h"
#include <string.h>

/* `at` is the operator, unless it is the use of a macro that holds the operator. */
static bool shift_by_overload(GString *text, const char *at) {
  if (!g_str_has_prefix(at, "<<") && !g_str_has_prefix(at, ">>")) return false;
  const char *distance = at + 2;
  if (*distance == '=' || g_str_has_prefix(distance, BEFORE_DISTANCE)) return false;
  const char *added = *distance == '+' ? BEFORE_DISTANCE " " : BEFORE_DISTANCE;
  return g_string_insert(text, distance - text->str, added);
}

#define SHIFT "shift count (?:>= width of type|is negative).*\\n"
#define SOURCE_LINES "(?:(?: |note: ).*\\n)*"
#define MACRO "(?:" SOURCE_LINES DIAGNOSTIC_PLACE "note: expanded from .*\\n)"
/* Any of them may hold the operator, and clang names at most six. */
#define IN_MACROS MACRO MACRO "?" MACRO "?" MACRO "?" MACRO "?" MACRO "?"

const Fixit constant_operand_fixits[] = {
    {SHIFT, shift_by_overload},
    {SHIFT IN_MACROS, shift_by_overload},
    {0},
};
