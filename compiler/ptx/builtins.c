#include "compiler/ptx/builtins.h"
#include <glib.h>

/* Names differ between versions of LLVM, so some instructions have two rows. */
static const struct {
  const char *pattern, *ptx;
} builtins[] = {
    {"read\\.ptx\\.sreg\\.(n?tid|n?ctaid)\\.[xyz]", NULL}, /* lower_calls reads these */
    {"read\\.ptx\\.sreg\\.(lanemask|cluster|globaltimer)\\.(.+)", "mov.u64 $0, %\\1_\\2;"},
    {"read\\.ptx\\.sreg\\.(.+)", "mov.u64 $0, %\\1;"},
    {"barrier0\\.(popc)", "bar.red.\\1.u32 $0, 0, $1;"},
    {"barrier0\\.(and|or)", "bar.red.\\1.pred $0, 0, $1;"},
    {"barrier\\.cta\\.red\\.(popc|and|or)(\\.aligned)?\\.all", "bar.red.\\1.u32 $0, $1, $2;"},
    {"bar\\.sync|barrier\\.n|barrier\\.sync|barrier\\.cta\\.sync\\.all", "bar.sync $1;"},
    {"barrier|barrier\\.sync\\.cnt|barrier\\.cta\\.sync(\\.aligned)?\\.count", "bar.sync $1, $2;"},
    {"(bar\\.warp\\.sync)", "\\1 $1;"},
    {"(barrier\\.cluster\\..+|membar\\..+|fence\\..+|exit)", "\\1;"},
    {"nanosleep", "nanosleep.u32 $1;"},
    {"activemask", "activemask.b32 $0;"},
    {"shfl\\.sync\\.(\\w+)\\.[if]32", "shfl.sync.\\1.b32 $0, $2, $3, $4, $1;"},
    {"vote\\.(\\w+)\\.sync", "vote.sync.\\1.b32 $0, $2, $1;"},
    {"match\\.any\\.sync\\.i(32|64)", "match.any.sync.b\\1 $0, $2, $1;"},
    {"redux\\.sync\\.u(min|max)", "redux.sync.\\1.u32 $0, $1, $2;"},
    {"redux\\.sync\\.(add|min|max|and|or|xor)", "redux.sync.\\1.s32 $0, $1, $2;"},
    {"prmt", "prmt.b32 $0, $1, $2, $3;"},
    {"isspacep\\.shared\\.cluster", "isspacep.shared::cluster $0, $1;"},
    {"(isspacep\\.\\w+)", "\\1 $0, $1;"},
    {"((ex2|lg2|sin|cos|rcp|sqrt|rsqrt)\\.(approx|r[nzmp])(\\.ftz)?)\\.f(32)?", "\\1.f32 $0, $1;"},
    {"((add|mul|div)\\.(approx|r[nzmp])(\\.ftz)?)\\.f", "\\1.f32 $0, $1, $2;"},
    {"((add|mul|div)\\.r[nzmp])\\.d", "\\1.f64 $0, $1, $2;"},
    {"(fma\\.r[nzmp](\\.ftz)?)\\.f", "\\1.f32 $0, $1, $2, $3;"},
    {"(fma\\.r[nzmp])\\.d", "\\1.f64 $0, $1, $2, $3;"},
};

char *ptx_of_builtin(const char *intrinsic) {
  for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++) {
    g_autofree char *whole = g_strdup_printf("^(?:%s)$", builtins[i].pattern);
    g_autoptr(GRegex) pattern = g_regex_new(whole, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(pattern, intrinsic, 0, &match))
      return builtins[i].ptx ? g_match_info_expand_references(match, builtins[i].ptx, NULL) : NULL;
  }
  return NULL;
}
