/* Starting an accumulator at zero. Zero is certain only for a variable that is added to again and
 * again, and that is never given any other value. */
#include "tools/fix/repairs/repairs.h"

typedef enum { USE_READS, USE_ADDS, USE_CLEARS, USE_OTHER } UseKind;

typedef struct {
  UseKind kind;
  const Node *place; /* the element that is used */
  bool is_atomic;
} Use;

static bool is_zero(const Node *value) {
  return count_matches("\\A(0+\\.?0*[fFuUlL]*|\\{\\s*0?\\s*\\})\\z", node_text(value));
}

static Use use_of(const Node *reference) {
  const Node *place = reference;
  for (const Node *node = reference; base_variable(node->parent) == reference &&
                                     !is_assignment(node->parent) && !node_is(node->parent, CALLS);
       node = node->parent)
    if (node_is(node->parent, "ArraySubscriptExpr") ||
        (node_is(node->parent, "UnaryOperator") && *node_operator(node->parent) == '*'))
      place = node->parent;
  const Node *call = node_enclosing(reference, CALLS);
  if (call && base_variable(node_operand(call, 0)) == reference &&
      g_str_has_prefix(node_name(call), "atomic")) {
    bool adds = count_matches("^atomic(Add|Sub|Inc|Or|Xor)", node_name(call));
    return (Use){adds ? USE_ADDS : USE_OTHER, node_operand(call, 0), true};
  }
  Update update = update_around(reference);
  if (!update.whole || base_variable(update.target) != reference) {
    const char *type = node_type(place);
    bool escapes = !type || strpbrk(type, "*[") || *node_operator(place->parent) == '&';
    return (Use){escapes ? USE_OTHER : USE_READS, place, false};
  }
  const char *symbol;
  if (update_as_operation(update, &symbol, &(char *){NULL}))
    return (Use){count_matches("^[-+|^]$", symbol) ? USE_ADDS : USE_OTHER, place, false};
  return (Use){is_zero(update.value) ? USE_CLEARS : USE_OTHER, place, false};
}

static bool is_reference_to(const Node *node, const Node *variable) {
  return node_is(node, "DeclRefExpr") && strcmp(node_variable(node), node_variable(variable)) == 0;
}

/* A sum that is read within a loop may be meant to start again in each round. */
static bool is_read_between(const Node *addition, const Node *variable) {
  for (const Node *loop = addition; (loop = node_enclosing(loop, LOOPS));) {
    if (declaration_in(loop, variable)) break;
    EACH_NODE(node, loop) {
      if (is_reference_to(node, variable) && use_of(node).kind == USE_READS &&
          !node_contains(statement_of(addition), node))
        return true;
    }
  }
  return false;
}

/* A single `y[i] += x[i]` more likely lacks its input than a zero. */
static bool is_accumulator(const Node *body, const Node *variable) {
  bool is_added_to = false;
  EACH_NODE(node, body) {
    if (!is_reference_to(node, variable)) continue;
    Use use = use_of(node);
    if (use.kind == USE_OTHER || (use.kind == USE_ADDS && is_read_between(node, variable)))
      return false;
    const Node *loop = node_enclosing(node, LOOPS);
    bool stays = loop && (use.place == node || !may_differ_by_round(use.place, loop));
    is_added_to |= use.kind == USE_ADDS && (use.is_atomic || stays);
  }
  return is_added_to;
}

/* The accumulators that the faulty statement names, by their declarations. */
static GPtrArray *accumulators_at(const Node *access) {
  GPtrArray *found = g_ptr_array_new();
  const Node *body = function_body(access);
  EACH_NODE(node, statement_of(access)) {
    const Node *variable = node_is(node, "DeclRefExpr") ? declaration_in(body->parent, node) : NULL;
    if (variable && !node_has(variable, "init") && !variable->is_macro &&
        !g_ptr_array_find(found, variable, NULL) && is_accumulator(body, variable))
      g_ptr_array_add(found, (Node *)variable);
  }
  return found;
}

static const Source *clear_local(const Node *variable) {
  const char *type = node_type(variable);
  return source_replace(variable->source, variable->end, variable->end,
                        type && strchr(type, '[') ? " = {}" : " = 0");
}

/* The first of the statements after the declaration that is not one too. */
static const Node *after_declarations(const Node *variable) {
  const Node *statement = statement_of(variable), *next;
  while (node_is(next = node_child(statement->parent, node_index(statement) + 1), "DeclStmt") &&
         node_find(next, "CUDASharedAttr"))
    statement = next;
  return statement;
}

static const Source *clear_shared(const Node *variable, bool is_flat) {
  const char *name = node_name(variable), *declarator = node_text(variable);
  const char *rank = is_flat
                         ? "threadIdx.x"
                         : "threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)";
  const char *threads = is_flat ? "blockDim.x" : "blockDim.x * blockDim.y * blockDim.z";
  char *length = first_match(g_strdup_printf("\\b%s\\s*\\[([^][]+)\\]\\z", name), declarator),
       *code;
  if (length) {
    char *index = unused_name(variable->source, "cell");
    code = g_strdup_printf(
        "for (int %1$s = %2$s; %1$s < %3$s; %1$s += %4$s) %5$s[%1$s] = 0;", index, rank,
        strpbrk(length, "&|^?=") ? g_strdup_printf("(%s)", length) : length, threads, name);
  } else if (!g_str_has_suffix(declarator, "]")) {
    code = g_strdup_printf("if (%s == 0) %s = 0;", rank, name);
  } else {
    return NULL;
  }
  const Node *last = after_declarations(variable);
  return insert_after(last, g_strconcat(code, "\n", barrier_near(last, BLOCK_BARRIER), NULL));
}

/* The call of cudaMalloc that gives `pointer` its value. NULL if anything else that could fill the
 * memory comes before the launch, or the launch is repeated. */
static const Node *only_allocation(const Node *launch, const Node *pointer) {
  const Node *allocation = NULL, *body = function_body(launch);
  EACH_NODE(node, body) {
    if (!is_reference_to(node, pointer) || node->begin >= launch->begin) continue;
    const Node *call = node_enclosing(node, CALLS);
    if (allocation || !call || !count_matches("^cudaMalloc(Managed)?$", node_name(call)))
      return NULL;
    allocation = call;
  }
  return allocation &&
                 node_enclosing(statement_of(allocation), LOOPS) == node_enclosing(launch, LOOPS)
             ? allocation
             : NULL;
}

/* Whether this mention of a host variable gives it values other than zero. */
static bool fills(const Node *mention) {
  if (node_is(mention, "VarDecl")) {
    const Node *value = node_bare(node_child(mention, 0));
    if (node_is(value, "CXXConstructExpr")) value = node_bare(node_child(value, 1));
    return node_is(value, "InitListExpr IntegerLiteral FloatingLiteral") && !is_zero(value);
  }
  const Node *call = node_enclosing(mention, "CallExpr");
  if (call) return !count_matches("^(cuda|memset$|printf$)", node_name(call));
  Update update = update_around(mention);
  if (!update.value || base_variable(update.target) != mention) return false;
  const char *type = node_type(update.target);
  return !is_zero(update.value) && !(type && strchr(type, '*'));
}

/* Whether the host array that takes the result was filled first, as if to be copied in. */
static bool has_host_input(const Node *launch, const Node *pointer) {
  const Node *body = function_body(launch);
  EACH_NODE(copy, body) {
    if (!node_is(copy, "CallExpr") || !g_str_has_prefix(node_name(copy), "cudaMemcpy") ||
        !is_reference_to(base_variable(node_operand(copy, 1)), pointer))
      continue;
    const Node *host = node_find(node_operand(copy, 0), "DeclRefExpr");
    EACH_NODE(node, body) {
      if (host && node->begin < launch->begin &&
          strcmp(node_variable(node), node_variable(host)) == 0 && fills(node))
        return true;
    }
  }
  return false;
}

static const Source *clear_global(const Node *launch, const Node *parameter) {
  int index = 0;
  for (int i = 0; i < node_index(parameter); i++)
    index += node_is(node_child(parameter->parent, i), "ParmVarDecl");
  const Node *pointer = node_bare(node_child(launch, 2 + index));
  if (!node_is(pointer, "DeclRefExpr") || has_host_input(launch, pointer)) return NULL;
  const Node *allocation = only_allocation(launch, pointer);
  GPtrArray *arguments = allocation ? call_arguments(allocation) : NULL;
  if (!arguments || arguments->len < 2) return NULL;
  char *call =
      g_strdup_printf("cudaMemset(%s, 0, %s)", node_name(pointer), (char *)arguments->pdata[1]);
  return insert_after(statement_of(allocation), checked_call(launch, call));
}

static bool offer_clearing(Attempt *attempt, const Node *variable) {
  if (node_find(variable, "CUDASharedAttr"))
    return finding_has(attempt, "kind", "shared-uninit") &&
           attempt->offer(
               attempt,
               clear_shared(variable, !count_matches("(threadIdx|blockDim)\\.[yz]",
                                                     node_text(function_body(variable)))),
               CURES);
  if (node_is(variable, "VarDecl"))
    return finding_has(attempt, "kind", "local-uninit") &&
           attempt->offer(attempt, clear_local(variable), CURES);
  if (!finding_has(attempt, "kind", "global-uninit") ||
      !node_find(variable->parent, "CUDAGlobalAttr"))
    return false;
  g_autoptr(GPtrArray) launches = launches_of(attempt->revision, finding_site(attempt, 0));
  for (guint i = 0; i < launches->len; i++)
    if (attempt->offer(attempt, clear_global(launches->pdata[i], variable), CURES)) return true;
  return false;
}

bool repair_by_clearing(Attempt *attempt) {
  if (!g_str_has_suffix(report_string(attempt->finding, "kind"), "-uninit")) return false;
  const Node *access = syntax_of_site(attempt->revision, finding_site(attempt, 0));
  g_autoptr(GPtrArray) variables = access ? accumulators_at(access) : g_ptr_array_new();
  for (guint i = 0; i < variables->len; i++)
    if (offer_clearing(attempt, variables->pdata[i])) return true;
  return false;
}
