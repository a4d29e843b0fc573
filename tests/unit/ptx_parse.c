/* The PTX parser, on well-formed text and on damaged text. */
#include "compiler/ptx/parse.h"
#include <criterion/criterion.h>

static const char sample[] = "{ .reg .pred p, %q<2>; // two more\n"
                             "L${:uid}: @!p shfl.sync.up.b32 r|p, $1, (1 << 4) | 3, -0x10, 017;"
                             "st.shared::cta.v2.f32 [${0:x} - 8], {0f3F800000, 1.5}; /* end */ }";

static const PtxStatement *statement(const PtxText *text, unsigned at) {
  return &g_array_index(text->statements, PtxStatement, at);
}

Test(ptx_parse, reads_every_form) {
  PtxText *text = ptx_parse(sample);
  cr_assert_null(text->error);
  cr_assert_eq(text->statements->len, 8);
  cr_assert_str_eq(statement(text, 3)->name, "%q1");
  cr_assert_str_eq(statement(text, 3)->type, "pred");
  cr_assert_eq(statement(text, 4)->kind, PTX_LABEL);

  const PtxStatement *shuffle = statement(text, 5), *store = statement(text, 6);
  cr_assert(shuffle->guard->negated);
  cr_assert_eq(shuffle->operands[0]->kind, PTX_PAIR);
  cr_assert_eq(shuffle->operands[1]->kind, PTX_ARGUMENT);
  cr_assert_eq(shuffle->operands[2]->number, 19);
  cr_assert_eq((int64_t)shuffle->operands[3]->number, -16);
  cr_assert_eq(shuffle->operands[4]->number, 15);
  cr_assert_str_eq(store->name, "st.shared::cta.v2.f32");
  cr_assert_eq((int64_t)store->operands[0]->parts[1]->number, -8);
  cr_assert_eq(store->operands[1]->parts[0]->number, 0x3f800000);
  cr_assert_eq(store->operands[1]->parts[1]->number, 0x3ff8000000000000);
  ptx_text_free(text);
}

Test(ptx_parse, says_what_it_expected) {
  static const char *const cases[][2] = {
      {"mov.u32 $0, 1", "expected ';' at the end, in 'mov.u32'"},
      {"ld.u32 $0, [$1;", "expected ']' at ';', in 'ld.u32'"},
      {".shared .b32 x;", "expected an instruction or .reg at '.shared .b32 x;'"},
      {".reg .b32 r<99999>;", "expected fewer registers at '>;'"},
      {"/* open", "expected the end of the comment at '/* open'"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    PtxText *text = ptx_parse(cases[i][0]);
    cr_assert_str_eq(text->error, cases[i][1]);
    ptx_text_free(text);
  }
}

Test(ptx_parse, ends_on_any_damage) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  unsigned refused = 0, rounds = 20000;
  for (unsigned round = 0; round < rounds; round++) {
    g_autofree char *damaged = g_strdup(sample);
    for (unsigned change = 0; change <= round % 4; change++)
      damaged[g_rand_int_range(random, 0, sizeof sample - 1)] =
          sample[g_rand_int_range(random, 0, sizeof sample)];
    PtxText *text = ptx_parse(damaged);
    refused += text->error != NULL;
    for (guint at = 0; !text->error && at < text->statements->len; at++)
      if (statement(text, at)->kind >= PTX_REGISTER)
        cr_assert_str_not_empty(statement(text, at)->name);
    ptx_text_free(text);
  }
  cr_assert(refused > rounds / 2 && refused < rounds);
}
