/* A wait by the host, between two operations that the program issues one after the other. */
#include "tools/fix/repairs/repairs.h"

/* The host's statements that may have issued the access, and the calls that led to them. */
static GPtrArray *issuers_of(const Revision *revision, const json_t *site) {
  if (json_is_array(json_object_get(site, "thread"))) return launches_of(revision, site);
  GPtrArray *issuers = g_ptr_array_new();
  const Node *node = syntax_of_site(revision, site);
  if (node) g_ptr_array_add(issuers, (Node *)node);
  return issuers;
}

/* The stream of a launch, or of a call whose name ends in Async. */
static char *stream_of(const Node *issuer) {
  if (node_is(issuer, "CUDAKernelCallExpr")) {
    const Node *stream = launch_setting(issuer, 3);
    return stream && !has_side_effects(stream) ? node_text(stream) : NULL;
  }
  EACH_NODE(call, statement_of(issuer)) {
    if (!node_is(call, "CallExpr") || !g_str_has_suffix(node_name(call), "Async")) continue;
    GPtrArray *arguments = call_arguments(call);
    if (arguments && arguments->len + 1 == call->children->len &&
        !has_side_effects(node_child(call, -1)))
      return arguments->pdata[arguments->len - 1];
  }
  return NULL;
}

static bool offer_wait(Attempt *attempt, const Node *statement, bool is_after, const char *stream) {
  char *call =
      stream ? g_strdup_printf("cudaStreamSynchronize(%s)", stream) : "cudaDeviceSynchronize()";
  char *wait = optional_statement(checked_call(statement, call));
  return attempt->offer(attempt, (is_after ? insert_after : insert_before)(statement, wait), CURES);
}

static bool offer_between(Attempt *attempt, const Node *one, const Node *other) {
  const Node *early = one->begin <= other->begin ? one : other, *late = early == one ? other : one;
  const Node *block = common_ancestor(early, late);
  if (!node_is(block, "CompoundStmt")) return false;
  const Node *next = child_holding(block, late);
  char *stream =
      node_enclosing(early, LOOPS) == node_enclosing(next, LOOPS) ? stream_of(early) : NULL;
  if ((stream && offer_wait(attempt, next, false, stream)) ||
      offer_wait(attempt, next, false, NULL))
    return true;
  /* In a loop, the next round may come too soon. */
  return node_enclosing(next, LOOPS) && offer_wait(attempt, next, true, NULL);
}

/* The two are in different functions, so the device's operation is waited for where it begins. */
static bool offer_after_each(Attempt *attempt, const GPtrArray *issuers) {
  for (guint i = 0; i < issuers->len; i++) {
    const Node *issuer = issuers->pdata[i];
    char *stream = stream_of(issuer);
    if ((stream || node_is(issuer, "CUDAKernelCallExpr")) &&
        offer_wait(attempt, statement_of(issuer), true, stream))
      return true;
  }
  return false;
}

bool repair_with_wait(Attempt *attempt) {
  const json_t *one = finding_site(attempt, 0), *other = finding_site(attempt, 1);
  if (!finding_has(attempt, "kind", "stream-race") || !other ||
      finding_has(attempt, "cause", "several-writers"))
    return false;
  g_autoptr(GPtrArray) ones = issuers_of(attempt->revision, one),
                       others = issuers_of(attempt->revision, other);
  /* Two kernels that write one place more likely have a wrong offset than a wrong order. */
  if (site_is(one, "write") && site_is(other, "write") &&
      json_is_array(json_object_get(one, "thread")) &&
      json_is_array(json_object_get(other, "thread")) &&
      strcmp(report_string(one, "function"), report_string(other, "function")) == 0)
    return false;
  bool is_in_one_function = false;
  for (guint i = 0; i < ones->len; i++)
    for (guint j = 0; j < others->len; j++) {
      is_in_one_function |= function_body(ones->pdata[i]) == function_body(others->pdata[j]);
      if (offer_between(attempt, ones->pdata[i], others->pdata[j])) return true;
    }
  return !is_in_one_function &&
         (offer_after_each(attempt, others) || offer_after_each(attempt, ones));
}
