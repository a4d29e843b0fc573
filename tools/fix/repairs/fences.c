/* Fences for a handover that the program already makes through an atomic or a flag. */
#include "tools/fix/repairs/repairs.h"

static bool is_signal(const Node *node) {
  if (node_is(node, CALLS)) return g_str_has_prefix(node_name(node), "atomic");
  const char *type = report_string(json_object_get(node->facts, "type"), "qualType");
  return node_is(node, "ArraySubscriptExpr UnaryOperator DeclRefExpr MemberExpr") &&
         count_matches("^volatile [^*\\[]*$", type);
}

static const Node *signal_in(const Node *scope) {
  EACH_NODE(node, scope) if (is_signal(node)) return node;
  return NULL;
}

/* The statement of the access, with the loops around it that do not signal. */
static const Node *whole_access(const Node *access) {
  const Node *statement = statement_of(access);
  for (const Node *loop; (loop = node_enclosing(statement, LOOPS)) && !signal_in(loop);)
    statement = statement_of(loop);
  return statement;
}

/* The last of the plain stores in a row, so that one fence serves them all. */
static const Node *last_store(const Node *statement) {
  while (node_is(statement->parent, "CompoundStmt")) {
    const Node *next = node_child(statement->parent, node_index(statement) + 1);
    if (!is_assignment(node_bare(next)) || signal_in(next)) break;
    statement = next;
  }
  return statement;
}

/* The last signal before the read. A volatile variable is no signal for itself: fences around a
 * race on the flag would order nothing. */
static const Node *signal_before(const Node *read, const char *variable) {
  const Node *signal = NULL, *body = function_body(read);
  EACH_NODE(node, body) {
    if (is_signal(node) && node->end <= read->begin &&
        strcmp(node_name(base_variable(node)), variable) != 0)
      signal = node;
  }
  return signal;
}

/* The signal's statement, or the loop that waits for the signal. NULL if the read is in that. */
static const Node *wait_for(const Node *signal, const Node *read) {
  const Node *wait = statement_of(signal);
  const Node *loop = wait ? node_enclosing(wait, LOOPS) : NULL;
  if (loop && !node_contains(loop, read)) wait = statement_of(loop);
  return wait && !node_contains(wait, read) ? wait : NULL;
}

/* A handover needs a fence on both sides, also where a run cannot show it, as with a volatile flag.
 * So a fence is optional only in a function that may have its own. */
static char *fence_for(const Node *statement) {
  g_autofree char *text = node_text(function_body(statement));
  return strstr(text, "__threadfence") ? optional_statement("__threadfence();")
                                       : "__threadfence();";
}

/* The edit that is later in the text is made first, so that the other place stays where it was. */
static const Source *insert_both(const Node *store, const Node *next, bool is_after) {
  char *release = fence_for(store), *acquire = fence_for(next);
  bool is_store_later = store->begin > next->begin;
  const Source *(*insert)(const Node *, const char *) = is_after ? insert_after : insert_before;
  const Source *source = is_store_later ? insert_after(store, release) : insert(next, acquire);
  const Node *other = is_store_later ? next : store;
  other = syntax_at(revision_source(source->revision, other->source->path), other->begin);
  if (!other) return NULL;
  return is_store_later ? insert(statement_of(other), acquire)
                        : insert_after(statement_of(other), release);
}

static bool offer_proxy_fence(Attempt *attempt, const Node *store) {
  char *fence = optional_statement("asm volatile(\"fence.proxy.async;\" ::: \"memory\");");
  return attempt->offer(attempt, insert_after(store, fence), CURES);
}

bool repair_with_fence(Attempt *attempt) {
  const json_t *written = finding_site_of(attempt, "write");
  if (!is_race_of_threads(attempt) || !written) return false;
  bool is_for_proxy = finding_has(attempt, "cause", "missing-proxy-fence");
  if (!is_for_proxy && is_within_block(attempt) && !finding_has(attempt, "cause", "missing-fence"))
    return false;
  const Node *write = syntax_of_site(attempt->revision, written),
             *read = syntax_of_site(attempt->revision,
                                    finding_site(attempt, written == finding_site(attempt, 0)));
  if (!write || !read) return false;
  const Node *store = last_store(whole_access(write));
  if (is_for_proxy) return offer_proxy_fence(attempt, store);
  const Node *signal = signal_before(read, node_name(base_variable(read))),
             *wait = wait_for(signal, read);
  /* The signal may be in another function, which the cause then shows. */
  if (!signal && (!finding_has(attempt, "cause", "missing-fence") || signal_in(statement_of(read))))
    return false;
  return (wait && attempt->offer(attempt, insert_both(store, wait, true), CURES)) ||
         attempt->offer(attempt, insert_both(store, whole_access(read), false), CURES);
}
