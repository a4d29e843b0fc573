#include "compiler/lower/lower.h"
#include "compiler/lower/arithmetic/arithmetic.h"
#include "compiler/lower/carving/carving.h"
#include "compiler/lower/context/context.h"
#include "compiler/lower/debug/debug_info.h"
#include "compiler/lower/library_code.h"
#include "compiler/ir/padding.h"
#include "compiler/lower/notes/notes.h"
#include "compiler/lower/orders/orders.h"
#include "compiler/lower/parameters/parameters.h"
#include "compiler/work/work.h"

void lower(Program *program) {
  static const struct {
    const char *name;
    void (*run)(Program *program);
  } passes[] = {
      {"kernels", find_kernels},
      {"grid-constants", find_grid_constants},
      {"variadics", lower_variadics},
      {"retarget", retarget},
      {"users-padding", find_users_padding},
      {"library-calls", keep_library_calls},
      {"accumulators", pin_accumulators},
      {"inline", inline_and_promote},
      {"grid-constant-scalars", place_grid_constants},
      {"padding", find_all_padding},
      {"accumulator-uses", note_accumulator_uses},
      {"assembly", lower_assembly},
      {"calls", lower_calls},
      {"library-code", tag_library_code},
      {"library-rules", apply_library_rules},
      {"cas-loads", lower_cas_loads},
      {"widened-atomics", note_widened_atomics},
      {"fused-products", fuse_products},
      {"work", estimate_work},
      {"arithmetic", lower_arithmetic},
      {"aggregates", split_aggregate_accesses},
      {"function-pointers", describe_function_pointers},
      {"variables", lower_variables},
      {"carved-arrays", find_carved_arrays},
      {"shared-indices", sign_shared_indices},
      {"shared-layout", lay_out_shared_memory},
      {"sites", number_sites},
      {"whole-warp-results", find_whole_warp_results},
      {"waits", find_waits},
      {"doubts", find_doubts},
      {"loaded-pointers", find_loaded_pointers},
      {"contexts", describe_contexts},
      {"debug-variables", describe_variables},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
    passes[i].run(program);
    module_checkpoint(program->module, passes[i].name);
  }
}
