/* Launches and API calls in host code. */
#include "tools/fix/repairs/repairs.h"
#include "tools/fix/source/compiler.h"

static void add_launches(GPtrArray *launches, const Source *source, const char *kernel) {
  g_autofree char *pattern = g_strdup_printf("\\b%s\\s*(<[^;{}]*>\\s*)?<\\s*<\\s*<", kernel);
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(regex, source->text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    int begin;
    g_match_info_fetch_pos(match, 0, &begin, NULL);
    const Node *name = syntax_at(source, (size_t)begin),
               *launch = name ? node_enclosing(name, "CUDAKernelCallExpr") : NULL;
    if (launch) g_ptr_array_add(launches, (Node *)launch);
  }
}

GPtrArray *launches_of(const Revision *revision, const json_t *site) {
  g_autoptr(GPtrArray) frames = site_frames(site), sources = compiler_sources(revision);
  char *kernel = first_match("(\\w+)(?:<|$)", report_string(frames->pdata[0], "function"));
  GPtrArray *launches = g_ptr_array_new();
  for (guint i = 0; kernel && i < sources->len; i++)
    add_launches(launches, sources->pdata[i], kernel);
  return launches;
}

const Node *launch_setting(const Node *launch, int index) {
  const Node *setting = node_operand(node_child(launch, 1), index);
  return setting && setting->end && !launch->is_macro && !node_is(setting, "CXXDefaultArgExpr")
             ? setting
             : NULL;
}

GPtrArray *call_arguments(const Node *call) {
  g_autofree char *text = node_text(call),
                  *pattern = g_strdup_printf("(?s)\\b%s\\s*(\\(.*)", node_name(call));
  char *rest = first_match(pattern, text);
  if (!rest) return NULL;
  GPtrArray *arguments = g_ptr_array_new();
  skip_brackets(rest, 0, arguments);
  return arguments;
}

char *checked_call(const Node *near, const char *call) {
  const Node *body = function_body(near);
  EACH_NODE(statement, body) {
    if (statement != statement_of(statement)) continue;
    char *checker =
        first_match("\\A(\\w+ ?\\( ?)cuda[A-Z]\\w*\\s*(\\((?:[^()]++|(?2))*\\))\\s*\\)\\z",
                    node_text(statement));
    if (checker && statement->is_macro)
      return g_strconcat(checker, call, g_str_has_suffix(checker, " ") ? " );" : ");", NULL);
  }
  return g_strconcat(call, ";", NULL);
}
