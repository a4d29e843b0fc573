#include "tools/compare/comparison.h"
#include "base/formats/report_format.h"
#include "tools/recording/fields.h"

#define ANONYMOUS "(anonymous namespace)"

const char *launch_name(const Recording *recording) {
  if (flag_field(recording->launch, "graph")) return "cudaGraphLaunch";
  return text_field(first_kernel(recording), "kernel");
}

char *launch_bare_name(const Recording *recording) {
  GString *name = g_string_new("");
  int depth = 0;
  for (const char *at = launch_name(recording); *at; at++) {
    if (g_str_has_prefix(at, ANONYMOUS)) at += strlen(ANONYMOUS) - 1;
    if (depth <= 0 && *at == '(') break;
    depth += *at == '<';
    if (depth <= 0 && *at == ':') g_string_truncate(name, 0);
    if (depth <= 0 && *at != ':') g_string_append_c(name, *at);
    depth -= *at == '>';
  }
  return g_string_free(name, false);
}

bool is_library_launch(const Recording *recording) {
  const char *name = launch_name(recording);
  return recording->launch &&
         (g_str_has_prefix(name, "cub::") || g_str_has_prefix(name, "thrust::"));
}

bool keeps_scratch(const Recording *recording) {
  g_autofree char *name = launch_bare_name(recording);
  return is_library_launch(recording) && g_str_has_prefix(name, "Device");
}

static bool has_errors(const Recording *recording) {
  size_t i;
  const json_t *finding;
  json_array_foreach(json_object_get(recording->launch, "findings"), i, finding) {
    if (flag_field(finding, "error")) return true;
  }
  return false;
}

bool may_be_reordered(const Recording *recording) {
  return !has_errors(recording) && (field_is(recording->launch, "order", "places") ||
                                    field_is(recording->launch, "order", "values"));
}

bool may_follow_clock(const Recording *recording) {
  return !has_errors(recording) && flag_field(recording->launch, "read_clock");
}

static json_t *new_entry(const Comparison *comparison, const char *kind) {
  const Recording *ours = comparison->sides.ours;
  const Recording *named = ours->launch ? ours : comparison->sides.theirs;
  json_t *entry = json_pack("{sn sn ss}", "launch", "kernel", "kind", kind);
  if (!named->launch) return entry;
  set_field(entry, "launch", json_integer((json_int_t)ours->launch_count - (named == ours)));
  set_field(entry, "kernel", json_text(launch_name(named)));
  return entry;
}

json_t *add_difference(Comparison *comparison, const char *kind, char *message) {
  json_t *difference = new_entry(comparison, kind);
  set_field(difference, "index", NULL);
  set_field(difference, "message", json_text(message));
  copy_field(difference, comparison->sides.ours->launch, "findings");
  set_field(difference, "unchecked",
            json_boolean(flag_field(comparison->sides.ours->launch, "unchecked")));
  json_array_append_new(comparison->differences, difference);
  g_free(message);
  return difference;
}

json_t *add_excuse(Comparison *comparison, const char *kind, const char *buffer,
                   const char *reason) {
  json_t *entry = new_entry(comparison, kind);
  g_autofree char *key = g_strjoin("\n", text_field(entry, "kernel"), buffer, reason, NULL);
  json_t *known = json_object_get(comparison->excused, key);
  if (!known) {
    set_field(entry, "buffer", *buffer ? json_text(buffer) : NULL);
    set_field(entry, "reason", json_text(reason));
    set_field(entry, "judged",
              json_boolean(strcmp(kind, NOT_COMPARABLE) != 0 && strcmp(kind, UNDECIDED) != 0));
    json_object_set_nocheck(comparison->excused, key, known = entry);
  }
  set_field(known, "launches", json_integer((json_int_t)number_field(known, "launches") + 1));
  json_decref(entry);
  return known;
}

static void note_configuration(Comparison *comparison) {
  static const char *const keys[] = {"grid", "block", "shared"};
  const Sides *sides = &comparison->sides;
  if (flag_field(sides->ours->launch, "graph") || is_library_launch(sides->ours)) return;
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
    const json_t *ours = json_object_get(first_kernel(sides->ours), keys[i]),
                 *theirs = json_object_get(first_kernel(sides->theirs), keys[i]);
    if (!ours || !theirs || json_equal(ours, theirs)) continue;
    g_autofree char *here = json_dumps(ours, JSON_ENCODE_ANY | JSON_COMPACT),
                    *there = json_dumps(theirs, JSON_ENCODE_ANY | JSON_COMPACT),
                    *reason = g_strdup_printf("'%s' is %s for %s and %s for %s", keys[i], there,
                                              comparison->their_name, here, comparison->our_name);
    add_excuse(comparison, "configuration", "", reason);
  }
}

static bool either_is(const Sides *sides, const char *state) {
  return field_is(sides->ours->launch, "state", state) ||
         field_is(sides->theirs->launch, "state", state);
}

static bool has_ended(const Recording *recording) {
  return field_is(recording->launch, "state", "done") ||
         field_is(recording->launch, "state", "failed");
}

/* Returns whether their values should be loaded into our memory. */
static bool compare_launch(Comparison *comparison) {
  const Sides *sides = &comparison->sides;
  bool we_failed = field_is(sides->ours->launch, "state", "failed"),
       they_failed = field_is(sides->theirs->launch, "state", "failed");
  note_configuration(comparison);
  if (either_is(sides, "capturing")) {
    add_excuse(comparison, UNDECIDED, "", "it ran while a graph was being captured");
  } else if (either_is(sides, "waiting")) {
    add_excuse(comparison, UNDECIDED, "",
               "the device did not become idle; it waited for the host, or ran for longer than "
               "CUEMU_PATIENCE");
  } else if (!has_ended(sides->ours) || !has_ended(sides->theirs)) {
    add_excuse(comparison, UNDECIDED, "",
               "its memory was not recorded, for a reason that only a newer cuemu knows");
  } else if (we_failed != they_failed) {
    add_difference(comparison, "failure",
                   g_strdup_printf("it ended in a device error for %s only",
                                   we_failed ? comparison->our_name : comparison->their_name));
  } else {
    comparison->compared++;
    return !we_failed && (compare_memory(comparison) || comparison->resync);
  }
  return false;
}

static bool is_same_kernel(const Sides *sides) {
  if (!sides->ours->launch || !sides->theirs->launch) return false;
  g_autofree char *ours = launch_bare_name(sides->ours), *theirs = launch_bare_name(sides->theirs);
  return !*ours || !*theirs || strcmp(ours, theirs) == 0;
}

/* Collects what device code printed, so that those lines can be told from the host's. The
 * collection may be incomplete. Recordings from a GPU or from cuemu 0.1 lack this text, a launch
 * that is still running may print more, and threads that print parts of lines can form any line. */
static void keep_printed(Comparison *comparison) {
  const Recording *ours = comparison->sides.ours;
  bool is_partial = !recording_is_emulated(ours) || field_is(ours->launch, "state", "waiting") ||
                    flag_field(ours->launch, "printed_pieces") ||
                    (flag_field(ours->launch, "printed") && !ours->printed->len);
  if (!is_partial && !ours->printed->len) return;
  GString **text = &comparison->printed[(may_be_reordered(ours) ? PRINTED_WITH_ATOMICS : 0) |
                                        (may_follow_clock(ours) ? PRINTED_WITH_CLOCK : 0)];
  if (!*text) *text = g_string_new("");
  g_string_append_len(*text, ours->printed->str, (gssize)ours->printed->len);
  comparison->printed_is_partial |= is_partial;
}

static void next_of_ours(Comparison *comparison, bool with_their_memory) {
  Recording *ours = comparison->sides.ours;
  if (ours->launch && comparison->patches) send_patches(comparison, with_their_memory);
  if (!recording_next(ours)) return;
  g_hash_table_add(comparison->our_kernels, launch_bare_name(ours));
  find_views(ours);
  keep_printed(comparison);
}

/* CUB launches different kernels on different devices, so this skips a library's launches until
 * both sides match again. Returns false if they never do. */
static bool realign(Comparison *comparison) {
  const Sides *sides = &comparison->sides;
  bool skips_theirs = is_library_launch(sides->theirs);
  if (!skips_theirs && !is_library_launch(sides->ours)) {
    add_difference(
        comparison, "launch",
        g_strdup_printf("%s launched %s, and %s launched %s", comparison->their_name,
                        sides->theirs->launch ? launch_name(sides->theirs) : "nothing more",
                        comparison->our_name,
                        sides->ours->launch ? launch_name(sides->ours) : "nothing more"));
    return false;
  }
  add_excuse(comparison, NOT_COMPARABLE, "", "the library chose other kernels on the two sides");
  if (skips_theirs)
    close_their_launch(comparison);
  else
    next_of_ours(comparison, false);
  return true;
}

void compare_launches(Comparison *comparison) {
  const Sides *sides = &comparison->sides;
  comparison->differences = json_array();
  comparison->excused = json_object();
  comparison->our_kernels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  next_of_ours(comparison, false);
  while (comparison->resync || !json_array_size(comparison->differences)) {
    find_their_launch(comparison);
    if (!sides->ours->launch && !sides->theirs->launch) break;
    if (is_same_kernel(sides)) {
      next_of_ours(comparison, compare_launch(comparison));
      close_their_launch(comparison);
    } else if (!realign(comparison)) {
      break;
    }
  }
  while (sides->ours->launch) next_of_ours(comparison, false);
  while (recording_next(sides->theirs)) continue;
  json_decref(comparison->matching.summaries);
}
