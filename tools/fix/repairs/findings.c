/* What the repairs ask of a finding. */
#include "tools/fix/repairs/repairs.h"

const json_t *finding_site_of(const Attempt *attempt, const char *access) {
  EACH_JSON(site, json_object_get(attempt->finding, "sites")) {
    if (site_is(site, access)) return site;
  }
  return NULL;
}

bool is_race_of_threads(const Attempt *attempt) {
  return (finding_has(attempt, "kind", "shared-race") ||
          finding_has(attempt, "kind", "global-race")) &&
         finding_site(attempt, 1);
}

bool is_within_block(const Attempt *attempt) {
  return json_equal(json_object_get(finding_site(attempt, 0), "block"),
                    json_object_get(finding_site(attempt, 1), "block"));
}

GPtrArray *site_frames(const json_t *site) {
  GPtrArray *frames = g_ptr_array_new();
  g_ptr_array_add(frames, (json_t *)site);
  EACH_JSON(caller, json_object_get(site, "callers")) g_ptr_array_insert(frames, 0, caller);
  return frames;
}
