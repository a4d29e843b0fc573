#include "tools/fix/search.h"
#include "tools/fix/repairs/repairs.h"
#include <unistd.h>

/* Only a guard against repairs that undo each other. */
enum { MAX_STEPS = 100 };

/* Earlier rows go first, since their mistakes may show as those of later rows. */
static bool (*const repairs[])(Attempt *attempt) = {
    repair_opt_in,       repair_dynamic_size, repair_divergent_barrier,
    repair_with_atomic,  repair_with_fence,   repair_with_barrier,
    repair_cluster_exit, repair_with_wait,    repair_by_clearing};

static json_t *findings_of(const Trial *trial) {
  return json_object_get(trial->report, "findings");
}

/* The text of the site's statement, as far as it is on the line, and how often that stands above.
 */
static char *site_key(const json_t *site, const Revision *revision) {
  const Source *source = revision_source(revision, report_string(site, "path"));
  if (!source) return g_strdup("");
  const char *start = source->text + offset_of(source->text, report_number(site, "line"),
                                               report_number(site, "column"));
  while (start > source->text && !strchr(";{}\r\n", start[-1])) start--;
  start += strspn(start, " \t");
  g_autofree char *text = g_strndup(start, strcspn(start, ";\r\n"));
  unsigned earlier = 0;
  for (const char *same = source->text; *text && (same = strstr(same, text)) < start; same++)
    earlier++;
  return g_strdup_printf("%s %u %s", source->path, earlier, text);
}

/* A race is the same whichever of its accesses came first. */
static char *finding_key(const json_t *finding, const Revision *revision) {
  const json_t *sites = json_object_get(finding, "sites");
  const char *kind = report_string(finding, "kind");
  g_autofree char *one = site_key(json_array_get(sites, 0), revision),
                  *other =
                      site_key(json_array_get(sites, g_str_has_suffix(kind, "-race")), revision);
  bool is_swapped = strcmp(one, other) > 0;
  return g_strjoin("\n", kind, report_string(finding, "severity"), is_swapped ? other : one,
                   is_swapped ? one : other, NULL);
}

bool trial_has_finding(const Trial *trial, const json_t *finding, const Revision *revision) {
  g_autofree char *key = finding_key(finding, revision);
  EACH_JSON(other, findings_of(trial)) {
    g_autofree char *other_key = finding_key(other, trial->revision);
    if (strcmp(key, other_key) == 0) return true;
  }
  return false;
}

/* These are the mistakes that a barrier in the wrong place makes. */
static size_t count_misplaced(const Trial *trial) {
  static const char *const misplaced[] = {"barrier-divergence", "deadlock", "warp-mask", NULL};
  size_t count = 0;
  EACH_JSON(finding, findings_of(trial))
  count += g_strv_contains(misplaced, report_string(finding, "kind"));
  return count;
}

/* With a wrong index, a barrier or an atomic could end the race and leave the answer wrong. */
static bool has_wrong_index(const Trial *trial) {
  static const char *const causes[] = {"carved-overlap", "inner-bound", "grid-index",
                                       "index-overflow", NULL};
  EACH_JSON(finding, findings_of(trial)) {
    if (is_root(finding) && g_strv_contains(causes, report_string(finding, "cause"))) return true;
  }
  return false;
}

typedef struct {
  Trial current;
  GHashTable *tried;  /* the trial of each text so far */
  GHashTable *failed; /* the pairs of a repair and a finding that came to nothing */
  unsigned steps;
} Search;

/* The search for one finding's repair. */
typedef struct {
  Attempt attempt;
  Search *search;
  const Trial *cure, *help;
} Step;

static char *key_of(const Revision *revision) {
  g_autoptr(GPtrArray) sources = revision_sources(revision);
  GString *key = g_string_new("");
  for (guint i = 0; i < sources->len; i++) {
    const Source *source = sources->pdata[i];
    if (strcmp(source->text, original_text(source->path)) != 0)
      g_string_append_printf(key, "%s\n%s", source->path, source->text);
  }
  return g_string_free(key, false);
}

static const Trial *trial_of(Search *search, const Revision *revision) {
  char *key = key_of(revision);
  if (!g_hash_table_contains(search->tried, key)) {
    if (isatty(STDERR_FILENO))
      fprintf(stderr, "cuemu: trying edit %u\r", g_hash_table_size(search->tried));
    Trial trial = trial_run(revision);
    g_hash_table_insert(search->tried, key, g_memdup2(&trial, sizeof trial));
  }
  return g_hash_table_lookup(search->tried, key);
}

static bool has_the_like(const Trial *trial, const Attempt *attempt) {
  EACH_JSON(other, findings_of(trial)) {
    if (finding_has(attempt, "kind", report_string(other, "kind")) &&
        finding_has(attempt, "kernel", report_string(other, "kernel")))
      return true;
  }
  return false;
}

static bool try_edit(Attempt *attempt, const Source *edited, Promise promise) {
  Step *step = (Step *)attempt;
  const Trial *trial = edited ? trial_of(step->search, edited->revision) : NULL;
  if (!trial || !trial->is_whole ||
      count_misplaced(trial) > count_misplaced(&step->search->current))
    return false;
  bool remains = promise == CURES_KERNEL
                     ? has_the_like(trial, attempt)
                     : trial_has_finding(trial, attempt->finding, attempt->revision);
  if (!remains) step->cure = trial;
  if (promise == MAY_HELP && !step->help) step->help = trial;
  return step->cure != NULL;
}

/* Makes one repair. Warnings wait until no error is left, and their repairs must keep it so. */
static bool take_step(Search *search) {
  bool is_clean = trial_is_clean(&search->current);
  for (size_t i = 0; i < G_N_ELEMENTS(repairs); i++)
    EACH_JSON(finding, findings_of(&search->current)) {
      if (!is_root(finding) || is_error(finding) == is_clean) continue;
      g_autofree char *key = finding_key(finding, search->current.revision);
      char *pair = g_strdup_printf("%zu %s", i, key);
      if (!g_hash_table_add(search->failed, pair)) continue;
      Step step = {{search->current.revision, finding, try_edit}, .search = search};
      const Trial *next = repairs[i](&step.attempt) || is_clean ? step.cure : step.help;
      if (!next || (is_clean && !trial_is_clean(next))) continue;
      g_hash_table_remove(search->failed, pair);
      search->current = *next;
      return true;
    }
  return false;
}

static void drop_needless(Search *search) {
  Trial *current = &search->current;
  for (unsigned index = 0; index < revision_count_optional(current->revision);) {
    const Trial *without = trial_of(search, revision_without_optional(current->revision, index));
    if (trial_is_clean(without) &&
        json_array_size(findings_of(without)) <= json_array_size(findings_of(current)))
      *current = *without;
    else
      index++;
  }
}

/* A repair that failed is not tried again until no other is left, and something has changed. */
static bool take_steps(Search *search) {
  unsigned before = search->steps;
  g_hash_table_remove_all(search->failed);
  while (search->steps < MAX_STEPS && !has_wrong_index(&search->current) && take_step(search))
    search->steps++;
  return search->steps > before;
}

Trial search_repairs(Trial original) {
  g_autoptr(GHashTable) tried = g_hash_table_new(g_str_hash, g_str_equal),
                        failed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Search search = {original, tried, failed, 0};
  g_hash_table_insert(tried, "", &original);
  while (take_steps(&search) && !trial_is_clean(&search.current)) {
  }
  if (trial_is_clean(&search.current)) drop_needless(&search);
  if (isatty(STDERR_FILENO)) fputs("\033[K", stderr);
  return search.current;
}
