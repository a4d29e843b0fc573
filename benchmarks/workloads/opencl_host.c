/* Runs the OpenCL twin of one benchmark on the first device of the first platform.
 *
 *   cc -O2 opencl_host.c -o opencl_host -lOpenCL
 *   opencl_host NAME SIZE
 *
 * NAME.cl is read from the directory BENCH_DIR (default "."). See bench.h for the other variables.
 */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "bench.h"

#define CHECK(status) check(status, __LINE__)

enum data { UINTS, FLOATS, BODIES }; /* a body is four floats, checksummed coarsely */
enum output {
  OVERWRITTEN, /* the kernel writes all of it and reads none */
  UPDATED,     /* it starts as one more input */
  BINS         /* 256 counters that start at zero */
};

/* A kernel's arguments are its inputs, its output and, if it takes one more, SIZE. */
typedef struct {
  const char *name;
  int dims;        /* the data has SIZE or SIZE x SIZE elements */
  size_t block[2]; /* work-group size */
  int span;        /* elements that a work-group covers in each dimension */
  enum data data;
  uint32_t mask; /* largest input value */
  int inputs;
  enum output output;
  int shrink; /* input elements per output element */
} workload;

static const workload workloads[] = {
    {"saxpy", 1, {256, 1}, 256, FLOATS, 255, 1, UPDATED, 1},
    {"matmul", 2, {16, 16}, 16, FLOATS, 7, 2, OVERWRITTEN, 1},
    {"reduce", 1, {256, 1}, 256, UINTS, 255, 1, OVERWRITTEN, 256},
    {"scan", 1, {256, 1}, 512, UINTS, 255, 1, OVERWRITTEN, 1},
    {"transpose", 2, {32, 8}, 32, FLOATS, 65535, 1, OVERWRITTEN, 1},
    {"stencil", 2, {16, 16}, 16, FLOATS, 255, 1, OVERWRITTEN, 1},
    {"histogram", 1, {256, 1}, 4096, UINTS, 255, 1, BINS, 1},
    {"nbody", 1, {128, 1}, 128, BODIES, 255, 1, OVERWRITTEN, 1},
    {"bitonic", 1, {512, 1}, 1024, UINTS, 0xffffffff, 1, OVERWRITTEN, 1},
    {"warpsum", 1, {256, 1}, 256, UINTS, 255, 1, OVERWRITTEN, 32},
};

static void check(cl_int status, int line) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "%s:%d: OpenCL error %d\n", __FILE__, line, status);
  exit(1);
}

static const workload *find_workload(const char *name) {
  for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
    if (strcmp(workloads[i].name, name) == 0) return &workloads[i];
  fprintf(stderr, "unknown workload: %s\n", name);
  exit(2);
}

static cl_kernel build_kernel(cl_context context, cl_device_id device, const char *name) {
  static char text[1 << 16];
  char path[4096];
  const char *directory = getenv("BENCH_DIR");
  snprintf(path, sizeof path, "%s/%s.cl", directory ? directory : ".", name);
  FILE *file = fopen(path, "r");
  if (!file) {
    perror(path);
    exit(1);
  }
  size_t length = fread(text, 1, sizeof text - 1, file);
  fclose(file);

  cl_int status;
  const char *source = text;
  cl_program program = clCreateProgramWithSource(context, 1, &source, &length, &status);
  CHECK(status);
  if (clBuildProgram(program, 1, &device, "-cl-std=CL1.2", NULL, NULL) != CL_SUCCESS) {
    CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL));
    fprintf(stderr, "%s does not compile:\n%s\n", path, text);
    exit(1);
  }
  cl_kernel kernel = clCreateKernel(program, name, &status);
  CHECK(status);
  CHECK(clReleaseProgram(program));
  return kernel;
}

static void fill(const workload *w, void *host, size_t words, uint32_t seed) {
  if (w->data == UINTS)
    bench_fill_uint(host, words, seed, w->mask);
  else
    bench_fill_float(host, words, seed, w->mask);
}

static void upload(cl_command_queue queue, cl_mem buffer, const void *host, size_t words) {
  CHECK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4 * words, host, 0, NULL, NULL));
  CHECK(clFinish(queue));
}

static void time_empty_launches(cl_command_queue queue, cl_kernel kernel, int n) {
  size_t one = 1;
  bench_timer timer = bench_timer_new();
  while (bench_more(&timer)) {
    bench_start(&timer);
    for (int i = 0; i < n; i++) {
      CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
      CHECK(clFinish(queue));
    }
    bench_stop(&timer);
  }
  bench_report("empty", n, &timer, 0);
}

static void time_workload(cl_context context, cl_command_queue queue, cl_kernel kernel,
                          const workload *w, const char *size) {
  int width = w->data == BODIES ? 4 : 1;
  int max = w->dims == 2 ? BENCH_MAX_SIDE : BENCH_MAX_LENGTH / width;
  int n = bench_parse("SIZE", size, w->span, max);
  size_t in_words = (size_t)n * (w->dims == 2 ? n : width);
  size_t out_words = w->output == BINS ? 256 : in_words / w->shrink;
  size_t global[2] = {n / w->span * w->block[0], n / w->span * w->block[1]};

  cl_int status;
  void *host = bench_alloc(4 * in_words);
  cl_mem buffers[3];
  for (int i = 0; i <= w->inputs; i++) {
    size_t words = i < w->inputs ? in_words : out_words;
    buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, 4 * words, NULL, &status);
    CHECK(status);
    CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
  }
  cl_mem out = buffers[w->inputs];
  cl_uint arguments;
  CHECK(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, NULL));
  if ((int)arguments > w->inputs + 1) CHECK(clSetKernelArg(kernel, w->inputs + 1, sizeof n, &n));

  for (int i = 0; i < w->inputs; i++) {
    fill(w, host, in_words, i + 1);
    upload(queue, buffers[i], host, in_words);
  }
  if (w->output == UPDATED) fill(w, host, out_words, w->inputs + 1);
  if (w->output == BINS) memset(host, 0, 4 * out_words);

  bench_timer timer = bench_timer_new();
  while (bench_more(&timer)) {
    if (w->output != OVERWRITTEN) upload(queue, out, host, out_words);
    bench_start(&timer);
    CHECK(clEnqueueNDRangeKernel(queue, kernel, w->dims, NULL, global, w->block, 0, NULL, NULL));
    CHECK(clFinish(queue));
    bench_stop(&timer);
  }

  CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, 4 * out_words, host, 0, NULL, NULL));
  bench_report(w->name, n, &timer,
               w->data == BODIES ? bench_checksum_coarse(host, out_words)
                                 : bench_checksum(host, out_words));

  for (int i = 0; i <= w->inputs; i++) CHECK(clReleaseMemObject(buffers[i]));
  free(host);
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: %s NAME SIZE\n", argv[0]);
    return 2;
  }
  cl_int status;
  cl_platform_id platform;
  cl_device_id device;
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  CHECK(status);
  cl_kernel kernel = build_kernel(context, device, argv[1]);
  if (strcmp(argv[1], "empty") == 0)
    time_empty_launches(queue, kernel, bench_parse("SIZE", argv[2], 1, BENCH_MAX_LENGTH));
  else
    time_workload(context, queue, kernel, find_workload(argv[1]), argv[2]);
  CHECK(clReleaseKernel(kernel));
  CHECK(clReleaseCommandQueue(queue));
  CHECK(clReleaseContext(context));
  return 0;
}
