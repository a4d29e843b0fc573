#include "tools/fix/search.h"
#include "tools/fix/repairs/repairs.h"

/* Only a guard against repairs that undo each other. */
enum { MAX_STEPS = 100 };

/* Earlier rows go first, since their mistakes may show as those of later rows. */
static const struct {
  bool (*repair)(Attempt *attempt);
  const char *description;
} kinds[] = {
    {repair_opt_in, "opts in to more dynamic shared memory"},
    {repair_dynamic_size, "corrects the size of dynamic shared memory"},
    {repair_divergent_barrier, "moves a barrier to where all threads reach it"},
    {repair_with_atomic, "makes an update atomic"},
    {repair_with_fence, "adds a fence"},
    {repair_with_barrier, "adds a barrier"},
    {repair_with_wait, "makes the host wait"},
    {repair_by_clearing, "clears an accumulator"},
};

static json_t *findings_of(const Trial *trial) {
  return json_object_get(trial->report, "findings");
}

static bool is_root(const json_t *finding) {
  return !json_is_integer(json_object_get(finding, "follows"));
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
  Attempt attempt;
  const Trial *current;
  GHashTable *tried; /* the texts that were offered since the last step */
  Trial cure, help;
} Step;

static bool try_edit(Attempt *attempt, const Source *edited, Promise promise) {
  Step *step = (Step *)attempt;
  if (!edited) return false;
  Trial *trial = g_hash_table_lookup(step->tried, edited->text);
  if (!trial) {
    trial = g_new(Trial, 1);
    *trial = trial_run(edited->revision);
    g_hash_table_insert(step->tried, (char *)edited->text, trial);
  }
  if (!trial->is_whole || count_misplaced(trial) > count_misplaced(step->current)) return false;
  if (!trial_has_finding(trial, attempt->finding, attempt->revision)) {
    step->cure = *trial;
    return true;
  }
  if (promise == MAY_HELP && !step->help.revision) step->help = *trial;
  return false;
}

/* Makes one repair. A warning gets one only if that cures it. */
static bool take_step(Repaired *repaired, const char *severity) {
  g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  const Trial *current = &repaired->trial;
  for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
    EACH_JSON(finding, findings_of(current)) {
      if (!is_root(finding) || strcmp(report_string(finding, "severity"), severity) != 0) continue;
      Step step = {{current->revision, finding, try_edit}, current, .tried = tried};
      bool is_cured = kinds[kind].repair(&step.attempt);
      if (*severity == 'w' ? !is_cured || !trial_is_clean(&step.cure)
                           : !is_cured && !step.help.revision)
        continue;
      repaired->trial = is_cured ? step.cure : step.help;
      if (!g_ptr_array_find(repaired->repairs, kinds[kind].description, NULL))
        g_ptr_array_add(repaired->repairs, (char *)kinds[kind].description);
      return true;
    }
  return false;
}

static void drop_needless(Trial *trial) {
  for (unsigned index = 0; index < revision_count_optional(trial->revision);) {
    Trial without = trial_run(revision_without_optional(trial->revision, index));
    if (trial_is_clean(&without) &&
        json_array_size(findings_of(&without)) <= json_array_size(findings_of(trial)))
      *trial = without;
    else
      index++;
  }
}

Repaired search_repairs(Trial original) {
  Repaired repaired = {original, g_ptr_array_new()};
  for (int steps = 0; steps < MAX_STEPS && !has_wrong_index(&repaired.trial); steps++)
    if (!take_step(&repaired, trial_is_clean(&repaired.trial) ? "warning" : "error")) break;
  if (trial_is_clean(&repaired.trial)) drop_needless(&repaired.trial);
  return repaired;
}
