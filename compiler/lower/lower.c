#include "compiler/lower/lower.h"
#include "compiler/library_code.h"

void lower(Program *program) {
  static const struct {
    const char *name;
    void (*run)(Program *program);
  } passes[] = {
      {"kernels", find_kernels},
      {"retarget", retarget},
      {"library-calls", keep_library_calls},
      {"inline", inline_and_promote},
      {"assembly", lower_assembly},
      {"calls", lower_calls},
      {"library-code", adapt_library_code},
      {"guesses", lower_guesses},
      {"arithmetic", lower_arithmetic},
      {"aggregates", split_aggregate_accesses},
      {"function-pointers", describe_function_pointers},
      {"variables", lower_variables},
      {"shared-indices", sign_shared_indices},
      {"shared-layout", lay_out_shared_memory},
      {"sites", number_sites},
      {"combining", describe_combining},
      {"debug-variables", describe_variables},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
    passes[i].run(program);
    module_checkpoint(program->module, passes[i].name);
  }
}
