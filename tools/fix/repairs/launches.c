/* The size of dynamic shared memory, and the opt-in that more than 48 KB of it needs. */
#include "tools/fix/repairs/repairs.h"

static const Node *launch_at(const Revision *revision, const json_t *site) {
  const Node *statement = site ? statement_of(syntax_of_site(revision, site)) : NULL;
  const Node *launch = statement ? node_find(statement, "CUDAKernelCallExpr") : NULL;
  return launch && launch_setting(launch, 1) ? launch : NULL;
}

static char *as_factor(const Node *expression) {
  const Node *bare = node_bare(expression);
  char *text = node_text(expression);
  bool binds_loosely = node_is(bare, "BinaryOperator ConditionalOperator") &&
                       strcmp(node_operator(bare), "*") != 0 && strcmp(text, node_text(bare)) == 0;
  return binds_loosely ? g_strdup_printf("(%s)", text) : text;
}

/* The type of the elements that the faulty access is to, if the host's code can name it. */
static char *element_size(const Attempt *attempt, long long bytes) {
  const Node *access = syntax_of_site(attempt->revision, finding_site(attempt, 0));
  Update update = access ? update_around(access) : (Update){0};
  if (update.whole == access) access = update.target;
  while (access && !node_is(access, "ArraySubscriptExpr")) access = access->parent;
  char *type = access ? node_type(access) : NULL;
  bool is_template = type && node_is(function_body(access)->parent->parent, "FunctionTemplateDecl");
  if (type && (!is_template || count_matches("\\b(char|short|int|long|float|double)$", type)))
    return g_strdup_printf("sizeof(%s)", type);
  return g_strdup_printf("%lld", bytes);
}

/* The number of a block's threads. A dim3 gives the product of its first `axes` members. */
static char *block_size(const Node *launch, int axes) {
  const Node *block = launch_setting(launch, 1), *given = node_bare(block);
  if (node_is(given, "CXXConstructExpr")) given = node_bare(node_child(given, 0));
  const char *type = node_type(given);
  if (!type || has_side_effects(block)) return NULL;
  if (strcmp(type, "dim3") != 0)
    return axes == 1 && given->end == block->end ? as_factor(given) : NULL;
  if (!node_is(given, "DeclRefExpr")) return NULL;
  GString *product = g_string_new("");
  for (int axis = 0; axis < axes; axis++)
    g_string_append_printf(product, "%s%s.%c", axis ? " * " : "", node_text(given), "xyz"[axis]);
  return product->str;
}

/* The launch gives no size at all. One that holds for other input too is preferred. */
static bool offer_missing_size(Attempt *attempt, const Node *launch, const char *element,
                               long long count) {
  const Node *block = launch_setting(launch, 1), *zero = launch_setting(launch, 2);
  for (int axes = 1; axes <= 4; axes++) {
    char *size = axes < 4 ? block_size(launch, axes) : g_strdup_printf("%lld", count);
    if (size &&
        attempt->offer(attempt,
                       source_replace(launch->source, block->end, (zero ? zero : block)->end,
                                      g_strdup_printf(", %s * %s", size, element)),
                       CURES_KERNEL))
      return true;
  }
  return false;
}

static const Node *size_of_type_in(const Node *expression) {
  const Node *size = node_find(expression, "UnaryExprOrTypeTraitExpr");
  return size && !size->is_macro ? size : NULL;
}

/* A size that is merely short is left alone, since the index may be what is wrong. */
bool repair_dynamic_size(Attempt *attempt) {
  if (!finding_has(attempt, "cause", "dynamic-size")) return false;
  const json_t *evidence = json_object_get(attempt->finding, "evidence");
  long long given = report_number(evidence, "given_bytes"),
            needed = report_number(evidence, "needed_bytes"),
            bytes = report_number(evidence, "element_size");
  const Node *launch = launch_at(attempt->revision, finding_site_of(attempt, "launch"));
  if (!launch || !bytes) return false;
  char *element = element_size(attempt, bytes);
  const Node *size = launch_setting(launch, 2);
  if (!size || strcmp(node_text(size), "0") == 0)
    return offer_missing_size(attempt, launch, element, (needed + bytes - 1) / bytes);
  const Node *variable = declaration_in(function_body(launch), node_bare(size));
  const Node *value = variable && node_has(variable, "init") ? node_child(variable, 0) : size,
             *unit = size_of_type_in(value);
  if (unit)
    return strcmp(node_text(unit), element) != 0 &&
           attempt->offer(attempt, source_replace(unit->source, unit->begin, unit->end, element),
                          CURES_KERNEL);
  /* The size counts elements. */
  if (needed > given * bytes || 2 * needed <= given * bytes) return false;
  char *product = g_strdup_printf("%s * %s", as_factor(size), element);
  return attempt->offer(attempt, source_replace(size->source, size->begin, size->end, product),
                        CURES_KERNEL);
}

bool repair_opt_in(Attempt *attempt) {
  const json_t *site = finding_site(attempt, 0);
  if (!finding_has(attempt, "kind", "api-error") || !finding_has(attempt, "cause", "dynamic-size"))
    return false;
  const Node *launch = launch_at(attempt->revision, site),
             *size = launch ? launch_setting(launch, 2) : NULL;
  if (!size || has_side_effects(size)) return false;
  char *call =
      g_strdup_printf("cudaFuncSetAttribute(%s, cudaFuncAttributeMaxDynamicSharedMemorySize, %s)",
                      node_text(node_child(launch, 0)), node_text(size));
  return attempt->offer(attempt, insert_before(statement_of(launch), checked_call(launch, call)),
                        CURES);
}
