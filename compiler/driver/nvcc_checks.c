#include "compiler/driver/nvcc_checks.h"
#include "compiler/compat/checks/checks.h"
#include "compiler/compat/checks/functions.h"
#include "compiler/compat/checks/preprocessed.h"
#include "compiler/system.h"

enum { OLDEST_IN_NVCC = 75 };

/* nvcc compiles for every architecture that is named, and cuemu for only one. The program may have
 * a fallback for the oldest under `#if __CUDA_ARCH__`, so it is compiled for that one before any
 * warning. */
static void check_oldest_architecture(const Invocation *invocation, const Job *job, Module device) {
  Architecture oldest = {MAX(invocation->oldest_architecture, OLDEST_IN_NVCC),
                         invocation->has_specific_features, !invocation->oldest_architecture};
  if (!exceeds_architecture(device, oldest)) return;
  g_autofree char *path =
      oldest.number == invocation->architecture ? NULL : translate_device_side(job, oldest.number);
  /* The module is never freed, since ir/sites.c caches source files by the addresses of its
   * metadata. */
  check_architecture(path ? module_read(path) : device, oldest);
}

static void check_preprocessed_text(const Job *job, const GPtrArray *texts, bool is_fragment) {
  if ((is_fragment || !may_lack_includes(texts)) && !may_break_restrictions(texts)) return;
  g_autofree char *text = preprocess_without_prelude(job), *own = support_path("include");
  if (!text) return;
  g_autoptr(GArray) lines = preprocessed_lines(text, own);
  if (!is_fragment) check_includes(lines);
  check_restrictions(lines, texts);
}

void run_nvcc_checks(const Invocation *invocation, const Job *job, Module host, Module device) {
  if (refusals_wanted()) {
    g_autoptr(GPtrArray) texts = source_texts(job);
    check_preprocessed_text(job, texts, invocation->launch_source);
    check_against_nvcc(&(CheckedFile){host, device, texts, invocation->extended_lambdas,
                                      invocation->relaxed_constexpr, invocation->relocatable});
    check_oldest_architecture(invocation, job, device);
  }
  remove_qualifier_attributes(device);
  exit_if_refused();
}
