/* Which launches ncu shows. Every launch has run and been checked; these only choose among them. */
#include "tools/common/tool.h"
#include "tools/profile/ncu/ncu.h"
#include "tools/stand_in/flags.h"
#include <string.h>

struct Filter {
  const NcuOptions *options;
  GRegex *name;                                  /* NULL matches everything, here and below */
  GRegex *stream, *identified_name, *invocation; /* the fields of --kernel-id */
  uint64_t skip_before_match, skip, count;
  GHashTable *invocations; /* by kernel, how many launches there have been */
};

char *ncu_kernel_name(const json_t *launch, const char *base) {
  const char *kernel = report_string(launch, "kernel");
  if (strcmp(base, "mangled") == 0) return g_strdup(report_string(launch, "symbol"));
  return strcmp(base, "function") == 0 ? kernel_function_name(kernel) : kernel_nsight_name(kernel);
}

static GRegex *whole_regex(const char *pattern, const char *option) {
  g_autofree char *whole = g_strdup_printf("^(%s)$", pattern);
  return *pattern ? profile_regex(whole, option) : NULL;
}

static GRegex *name_regex(const char *name, const char *option) {
  if (g_str_has_prefix(name, "regex:")) return profile_regex(strchr(name, ':') + 1, option);
  g_autofree char *escaped = g_regex_escape_string(name, -1);
  return whole_regex(escaped, option);
}

/* The name may itself hold colons, so the fields are taken from both ends. */
static void parse_kernel_id(Filter *filter, const char *id) {
  g_auto(GStrv) fields = g_strsplit(id, ":", 3);
  char *last = g_strv_length(fields) == 3 ? strrchr(fields[2], ':') : NULL;
  if (!last) fail("--kernel-id takes CONTEXT:STREAM:NAME:INVOCATION, not '%s'", id);
  *last = '\0';
  filter->stream = whole_regex(fields[1], "--kernel-id");
  filter->identified_name = name_regex(fields[2], "--kernel-id");
  filter->invocation = whole_regex(last + 1, "--kernel-id");
}

static void check_ranges(const GPtrArray *expressions) {
  for (guint i = 0; expressions && i < expressions->len; i++) {
    const char *expression = expressions->pdata[i];
    if (strpbrk(expression, "[]*+\\") || g_str_has_prefix(expression, "regex:"))
      fail("cuemu does not support quantifiers, escapes or patterns in NVTX filters, as in '%s'",
           expression);
  }
}

static uint64_t count_of(const char *option, const char *value, uint64_t otherwise) {
  return value ? parse_number(option, value, 0, INT64_MAX) : otherwise;
}

Filter *ncu_filter_new(const NcuOptions *options) {
  Filter *filter = g_new0(Filter, 1);
  filter->options = options;
  if (options->kernel_regex) filter->name = profile_regex(options->kernel_regex, "--kernel-regex");
  if (options->kernel_name) filter->name = name_regex(options->kernel_name, "--kernel-name");
  if (options->kernel_id) parse_kernel_id(filter, options->kernel_id);
  filter->skip_before_match = count_of("--launch-skip-before-match", options->skip_before_match, 0);
  filter->skip = count_of("--launch-skip", options->launch_skip, 0);
  filter->count = count_of("--launch-count", options->launch_count, UINT64_MAX);
  filter->invocations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  check_ranges(options->nvtx_includes);
  check_ranges(options->nvtx_excludes);
  return filter;
}

/* "A/B/" asks for pushed ranges, of which A is the outer. "A,B" asks for started ones, in any
 * order. Either may begin with "DOMAIN@". */
static bool is_in_ranges(const json_t *launch, const char *expression) {
  const char *names = strchr(expression, '@') ? strchr(expression, '@') + 1 : expression;
  g_autofree char *domain = g_strndup(expression, names - expression - (names > expression));
  bool is_pushed = strchr(names, '/');
  const json_t *open = json_object_get(launch, is_pushed ? "pushed" : "started");
  g_auto(GStrv) wanted = g_strsplit(names, is_pushed ? "/" : ",", -1);
  size_t at = 0;
  for (char **name = wanted; *name; name++) {
    bool has_found = !**name;
    for (at = is_pushed ? at : 0; !has_found && at < json_array_size(open); at++)
      has_found = strcmp(report_string(json_array_get(open, at), "name"), *name) == 0 &&
                  strcmp(report_string(json_array_get(open, at), "domain"), domain) == 0;
    if (!has_found) return false;
  }
  return true;
}

static bool is_in_any(const json_t *launch, const GPtrArray *expressions) {
  for (guint i = 0; expressions && i < expressions->len; i++)
    if (is_in_ranges(launch, expressions->pdata[i])) return true;
  return false;
}

static bool is_watched(const NcuOptions *options, const json_t *launch) {
  g_autofree char *device = g_strdup_printf("%lld", report_number(launch, "device"));
  g_auto(GStrv) devices = g_strsplit(options->devices ? options->devices : device, ",", -1);
  return (flag_is_yes(options->ignores_start_and_stop) ||
          profile_is_on(launch, !flag_is_among(options->profile_from_start, NO))) &&
         g_strv_contains((const char *const *)devices, device) &&
         (!options->nvtx_includes || is_in_any(launch, options->nvtx_includes)) &&
         !is_in_any(launch, options->nvtx_excludes);
}

static bool matches(const GRegex *regex, const char *text) {
  return !regex || g_regex_match(regex, text, 0, NULL);
}

static bool is_named(Filter *filter, const json_t *launch) {
  g_autofree char *name = ncu_kernel_name(launch, filter->options->kernel_name_base);
  guint count = GPOINTER_TO_UINT(g_hash_table_lookup(filter->invocations, name)) + 1;
  g_hash_table_insert(filter->invocations, g_strdup(name), GUINT_TO_POINTER(count));
  g_autofree char *invocation = g_strdup_printf("%u", count);
  g_autofree char *stream = g_strdup_printf("%lld", shown_stream(launch));
  return matches(filter->name, name) && matches(filter->identified_name, name) &&
         matches(filter->stream, stream) && matches(filter->invocation, invocation);
}

json_t *ncu_filter_apply(Filter *filter, const json_t *launches) {
  json_t *chosen = json_array();
  uint64_t seen = 0, matched = 0;
  EACH_JSON(launch, launches) {
    if (!is_watched(filter->options, launch) || seen++ < filter->skip_before_match) continue;
    if (!is_named(filter, launch) || matched++ < filter->skip) continue;
    if (json_array_size(chosen) == filter->count) break;
    if (!json_object_get(launch, "id"))
      json_object_set_new(launch, "id", json_integer((json_int_t)json_array_size(chosen)));
    json_array_append(chosen, launch);
  }
  return chosen;
}
