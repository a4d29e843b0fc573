#include "compiler/compat/libraries.h"
#include "compiler/system.h"
#include <string.h>

#define INSTALL(title, packages)                                                                   \
  title " NVIDIA's, and cuemu uses your copy. Install the CUDA Toolkit, or run " packages          \
        ". If they are in an unusual place, name it in " NVIDIA_HEADERS_VARIABLE "."

#define UNDEFINED "undefined (reference to .|symbol: )"

#define INCLUDE_OF(name) "(?m)^\\s*#\\s*include\\s*[<\"]" name "\\.h[>\"]"

const LibraryRule library_rules[] = {
    {ROOT_OF_TOOLKIT_LIBRARY, "^(cuda/(std/|experimental/|__|[^./]+$)|nv/(target$|detail/))",
     "cuda/std/version"},
    {ROOT_OF_TOOLKIT_LIBRARY, "^thrust/", "thrust/detail/config.h"},
    {ROOT_OF_TOOLKIT_LIBRARY, "^cub/", "cub/util_type.cuh"},
    {ROOT_OF_TOOLKIT_LIBRARY, "^curand[^/]*$", "curand_mrg32k3a.h"},
    {ROOT_OF_SYSTEM_LIBRARY, "", "bits/stl_algobase.h"},         /* libstdc++ */
    {ROOT_OF_SYSTEM_LIBRARY, "", "bits/c++config.h"},            /* its part for one processor */
    {ROOT_OF_SYSTEM_LIBRARY, "", "__algorithm/min.h"},           /* libc++ */
    {ROOT_OF_SYSTEM_LIBRARY, "", "__clang_cuda_builtin_vars.h"}, /* clang's own headers */
    {ROOT_OF_SYSTEM_LIBRARY, "^(?!tests/)", "cudadrv/nvvm.py"},  /* numba-cuda */
    {ROOT_OF_SYSTEM_LIBRARY, "", "core/cgutils.py"},             /* Numba */

    {ROOT_OF_SYSTEM_LIBRARY, "^(ATen|c10|torch|pybind11)/", "c10/cuda/CUDAStream.h"}, /* PyTorch */

    {FILE_READS_AHEAD, "/thrust/system/cuda/detail/set_operations\\.", NULL},
    {FILE_HAS_LOCAL_ATOMICS, "/cuda/std/(__atomic|detail/libcxx/include/support/atomic)/", NULL},
    {FILE_LOOKS_BACK, "/cub/agent/single_pass_scan_operators\\.", NULL},
    {KERNEL_COMPACTS, "DeviceSelectSweep|UniqueAgent|UniqueByKey", NULL},

    {FUNCTION_POINTS_INTO_OBJECT, "^_ZNK?St5arrayI.*E(4dataEv|5frontEv|5beginEv|ixEm)$", NULL},
    {FUNCTION_POINTS_INTO_VECTOR, "^_ZNK?St6vectorI[^b].*SaI.*EE(4dataEv|5frontEv|ixEm)$", NULL},

    {LINK_PROVIDED, "^(cuda$|cudart|cudadevrt$|culibos$|nvToolsExt$|nvtx3interop$)", NULL},
    {LINK_LIBRARY, "^cufft(_static(_nocallback)?)?$", "fft"},
    {LINK_LIBRARY, "^curand(_static)?$", "rand"},
    {LINK_LIBRARY, "^cublas(Lt)?(_static)?$", "blas"},
    {LINK_UNSUPPORTED, "^nvblas", "NVBLAS"},
    {LINK_UNSUPPORTED, "^cufftw", "cuFFTW"},
    {LINK_LIBRARY, "^(nvrtc|nvJitLink)", "nvrtc"},
    {LINK_UNSUPPORTED, "^cusparse", "cuSPARSE"},
    {LINK_UNSUPPORTED, "^cusolver", "cuSOLVER"},
    {LINK_UNSUPPORTED, "^cudnn", "cuDNN"},
    {LINK_UNSUPPORTED, "^npp[cis]", "NPP"},
    {LINK_UNSUPPORTED, "^nccl", "NCCL"},
    {LINK_UNSUPPORTED, "^nvjpeg", "nvJPEG"},
    {LINK_UNSUPPORTED, "^cupti", "CUPTI"},
    {LINK_UNSUPPORTED, "^nvidia-ml", "NVML"},

    {LINKER_NEEDS_FLAG, UNDEFINED "cublas(?!Lt)[A-Z]", "-lcublas"},
    {LINKER_NEEDS_FLAG, UNDEFINED "cublasLt", "-lcublasLt"},
    {LINKER_NEEDS_FLAG, UNDEFINED "cufft[A-Z]", "-lcufft"},
    {LINKER_NEEDS_FLAG, UNDEFINED "curand[A-Z]", "-lcurand"},

    {CALL_INTO_LIBRARY, "^cu(blas|fft|rand)[A-Z]", NULL},

    {MACRO_CONFIGURES, "^(CCCL|THRUST|CUB)_", NULL},
    {MACRO_CONFIGURES, "^(TORCH_(?!EXTENSION_NAME)|(C10|AT|PYBIND11|Py|PY)_)", NULL},
    {INCLUDE_IS_COSTLY, INCLUDE_OF("torch/extension"), "torch/extension.h"},
    {INCLUDE_IS_COSTLY, INCLUDE_OF("torch/torch"), "torch/torch.h"},
    {INCLUDE_IS_COSTLY, INCLUDE_OF("torch/all"), "torch/all.h"},
    {INCLUDE_IS_COSTLY, INCLUDE_OF("torch/types"), "torch/types.h"},
    {INCLUDE_IS_COSTLY, INCLUDE_OF("ATen/ATen"), "ATen/ATen.h"},
    {INCLUDE_BRINGS_STANDARD, INCLUDE_OF("(torch|ATen|c10)/.*"), NULL},
    {INCLUDE_BRINGS_STANDARD,
     "#\\s*include\\s*[<\"](cooperative_groups.*|cuda_(pipeline|awbarrier)\\.h|(thrust|cub|cuda)/"
     ".*)[>\"]",
     NULL},

    {ERROR_NEEDS_CXX17, "error: (Thrust|CUB|libcu\\+\\+) requires at least C\\+\\+ ?17", NULL},
    {ERROR_NEEDS_HEADER,
     "error: no (template|member) named '((un|bin)ary_function|identity)' in namespace 'thrust'",
     "include/cuemu/old_thrust.h"},
    {ERROR_NEEDS_NOTE, "'(cub|thrust|cuda)/[^']*' file not found",
     INSTALL("CUB, Thrust and libcu++ are",
             "'pip install nvidia-cuda-cccl' or 'conda install -c conda-forge cuda-cccl'")},
    {ERROR_NEEDS_NOTE, "'curand[^']*' file not found",
     INSTALL("The headers of cuRAND's device API are",
             "'pip install nvidia-curand' or 'conda install -c conda-forge libcurand-dev'")},
    {ERROR_NEEDS_NOTE, "'helper_\\w+\\.h' file not found",
     "helper_cuda.h and its kin are not part of the CUDA Toolkit; add the folder Common of "
     "NVIDIA's cuda-samples with -I"},
    {ERROR_NEEDS_NOTE, "'cutil\\w*\\.h' file not found",
     "cutil.h is not part of the CUDA Toolkit; it came with NVIDIA's SDK until CUDA 4.2"},
    {0},
};

bool rule_matches(const LibraryRule *rule, const char *subject) {
  static GRegex *compiled[G_N_ELEMENTS(library_rules)];
  GRegex **pattern = &compiled[rule - library_rules];
  if (!*pattern) *pattern = g_regex_new(rule->pattern, G_REGEX_RAW, 0, NULL);
  return g_regex_match(*pattern, subject, 0, NULL);
}

const LibraryRule *library_rule(RuleKind kind, const char *subject) {
  EACH_LIBRARY_RULE(rule, kind) {
    if (rule_matches(rule, subject)) return rule;
  }
  return NULL;
}

unsigned rules_for_file(const char *path) {
  unsigned rules = 0;
  for (RuleKind kind = FILE_READS_AHEAD; kind <= FILE_LOOKS_BACK; kind++)
    if (library_rule(kind, path)) rules |= 1U << kind;
  return rules;
}

static bool is_below_root(RuleKind kind, const char *root, const char *rest) {
  EACH_LIBRARY_RULE(rule, kind) {
    g_autofree char *landmark = g_build_filename(root, rule->text, NULL);
    if (rule_matches(rule, rest) && g_file_test(landmark, G_FILE_TEST_IS_REGULAR)) return true;
  }
  return false;
}

static bool is_in_library_at(const char *root, const char *rest) {
  return is_below_root(ROOT_OF_TOOLKIT_LIBRARY, root, rest) ||
         is_below_root(ROOT_OF_SYSTEM_LIBRARY, root, rest);
}

bool is_library_file(const char *path) {
  g_autofree char *whole = g_canonicalize_filename(path, NULL), *own = support_path("include/");
  if (g_str_has_prefix(whole, own) || g_str_has_prefix(whole, "/usr/include/")) return true;
  for (char *slash = whole + strlen(whole); --slash > whole;) {
    g_autofree char *root = *slash == '/' ? g_strndup(whole, slash - whole) : NULL;
    if (root && is_in_library_at(root, slash + 1)) return true;
  }
  return false;
}
