/* Compiles and links at run time, from C. Prints a line for each step. */
#include <cuda.h>
#include <nvJitLink.h>
#include <nvrtc.h>
#include <stdio.h>
#include <string.h>

static nvrtcProgram program;

static char *compile(const char *source, const char *expression, const char *option) {
  const char *header = "#define TWICE(x) (2 * (x))", *header_name = "my/twice.h";
  const char *options[] = {"--gpu-architecture=compute_90", "-D PAIR=3,4", option};
  nvrtcCreateProgram(&program, source, "made up.cu", 1, &header, &header_name);
  if (expression) nvrtcAddNameExpression(program, expression);
  nvrtcResult result = nvrtcCompileProgram(program, 3, options);
  size_t size;
  (result ? nvrtcGetProgramLogSize : nvrtcGetPTXSize)(program, &size);
  char *text = malloc(size);
  (result ? nvrtcGetProgramLog : nvrtcGetPTX)(program, text);
  if (result) printf("%s: %.*s\n", nvrtcGetErrorString(result), (int)strcspn(text, "\n"), text);
  return text;
}

static void run(const void *image, const char *name) {
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr out;
  int value = 0;
  cuModuleLoadData(&module, image);
  cuModuleGetFunction(&kernel, module, name);
  cuMemAlloc(&out, sizeof value);
  cuFuncSetBlockShape(kernel, 1, 1, 1);
  cuParamSetv(kernel, 0, &out, sizeof out);
  cuParamSetSize(kernel, sizeof out);
  cuLaunchGrid(kernel, 1, 1);
  cuMemcpyDtoH(&value, out, sizeof value);
  cuMemFree(out);
  printf("%d\n", value);
}

static void link_and_run(char *one, char *other) {
  nvJitLinkHandle link;
  size_t size;
  nvJitLinkCreate(&link, 0, NULL);
  printf("%d\n", nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, ".target sm_90", 13, "real.ptx"));
  nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, one, strlen(one), "one");
  nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, other, strlen(other), "other");
  if (nvJitLinkComplete(link) || nvJitLinkGetLinkedCubinSize(link, &size)) return;
  void *image = malloc(size);
  nvJitLinkGetLinkedCubin(link, image);
  nvJitLinkDestroy(&link);
  run(image, "k");
}

int main(void) {
  CUcontext context;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  void *earlier;
  printf("%d\n", cuGetProcAddress("cuMemAdvise", &earlier, 8000, 0, NULL) || !earlier);

  const char *symbol;
  char *code =
      compile("#include <my/twice.h>\ntypedef unsigned long long uint64_t;\n"
              "int second(int, int b) { return b; }\n"
              "template <int N> __global__ void k(int *p) { *p = TWICE(second(PAIR)) + N; }",
              "k<1>", "-default-device");
  if (!nvrtcGetLoweredName(program, "k<1>", &symbol)) run(code, symbol);
  compile("", NULL, "--run");
  compile("__global__ void k() { oops; }", NULL, "-w");
  link_and_run(compile("__device__ void set(int *);\n"
                       "extern \"C\" __global__ void k(int *p) { set(p); }",
                       NULL, "-rdc=true"),
               compile("__device__ void set(int *p) {\n  p[0] = 5;\n  p[1] = 6;\n}", NULL, "-dc"));
}
