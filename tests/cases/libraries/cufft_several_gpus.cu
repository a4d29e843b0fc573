// Transforms on several GPUs: where each element lies, and what bad arguments give. Each part is
// compared with a transform on one GPU. The .out is an H200's, which stood for all of the GPUs.
// flags: -lcufft
// options: --devices=2
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cufftXt.h>
#include <vector>

#define EXPECT(wanted, call)                                                                       \
  if (long long value = (call); value != (wanted)) printf("%s gave %lld\n", #call, value)

using Descriptor = cudaLibXtDesc;
constexpr auto NATURAL = CUFFT_XT_FORMAT_INPLACE, SHUFFLED = CUFFT_XT_FORMAT_INPLACE_SHUFFLED,
               SHUFFLED_INPUT = CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED;
constexpr auto IN = CUFFT_COPY_HOST_TO_DEVICE, OUT = CUFFT_COPY_DEVICE_TO_HOST,
               ACROSS = CUFFT_COPY_DEVICE_TO_DEVICE;
static int ids[17];
static size_t work[16];

static cufftHandle unmade(int gpus) {
  cufftHandle plan;
  cufftCreate(&plan);
  EXPECT(0, cufftXtSetGPUs(plan, gpus, ids));
  return plan;
}

static Descriptor *allocate(cufftHandle plan, cufftXtSubFormat format) {
  Descriptor *made = nullptr;
  EXPECT(0, cufftXtMalloc(plan, &made, format));
  return made;
}

template <class Real> struct Problem {
  using Values = std::vector<Real>;
  int gpus, batch;
  std::vector<int> n;
  bool is_real;
  cufftHandle forward, inverse;
  size_t row, used, total; // in Reals: a row with its padding, its real values, and all rows
  Values signal, spectrum, scaled;

  cufftType type(bool is_forward) const {
    if (sizeof(Real) == sizeof(float)) return !is_real ? CUFFT_C2C : is_forward ? CUFFT_R2C : CUFFT_C2R;
    return !is_real ? CUFFT_Z2Z : is_forward ? CUFFT_D2Z : CUFFT_Z2D;
  }

  cufftHandle make(cufftHandle plan, bool is_forward) {
    EXPECT(0, cufftMakePlanMany(plan, n.size(), n.data(), nullptr, 1, 0, nullptr, 1, 0, type(is_forward), batch, work));
    return plan;
  }

  Problem(int gpus, int batch, std::vector<int> n, bool is_real = false) : gpus(gpus), batch(batch), n(n), is_real(is_real) {
    size_t points = 1;
    printf("%d GPUs, %d %s of", gpus, batch, is_real ? "real" : "complex");
    for (int length : n) printf(" %d", length), points *= length;
    row = is_real ? 2 * (n.back() / 2 + 1) : 2 * n.back(), used = is_real ? n.back() : row;
    total = batch * points / n.back() * row;
    for (size_t i = 0; i < total; i++) signal.push_back(int(i * i % 251 % 17) - 8), scaled.push_back(signal[i] * points);
    cufftHandle one;
    Real *data;
    cufftCreate(&one), cudaMalloc(&data, total * sizeof(Real)), spectrum.resize(total);
    cudaMemcpy(data, signal.data(), total * sizeof(Real), cudaMemcpyHostToDevice);
    cufftXtExec(make(one, true), data, data, CUFFT_FORWARD);
    cudaMemcpy(spectrum.data(), data, total * sizeof(Real), cudaMemcpyDeviceToHost);
    cudaFree(data), cufftDestroy(one);
    forward = make(unmade(gpus), true), inverse = make(unmade(gpus), false);
    printf(": %.1f, %s\n", spectrum[3], work[gpus - 1] ? "work area" : "no work area");
  }
  ~Problem() { cufftDestroy(forward), cufftDestroy(inverse); }

  size_t start(size_t count, int gpu) const { return count / gpus * gpu + std::min<size_t>(gpu, count % gpus); }

  // The natural index of each Real in a part.
  std::vector<size_t> order(int format, int gpu) const {
    std::vector<size_t> indices;
    auto add = [&](size_t rows, size_t begin, size_t end) {
      for (size_t r = 0; r < rows; r++)
        for (size_t i = begin; i < end; i++) indices.push_back(r * (total / rows) + i);
    };
    if (format != SHUFFLED && format != SHUFFLED_INPUT) {
      size_t count = batch > 1 ? batch : n[0];
      add(1, start(count, gpu) * (total / count), start(count, gpu + 1) * (total / count));
    } else if (n.size() > 1) {
      size_t count = n.size() == 2 ? row / 2 : n[1], unit = total / n[0] / count;
      add(n[0], start(count, gpu) * unit, start(count, gpu + 1) * unit);
    } else {
      cufftXt1dFactors factors;
      EXPECT(0, cufftXtQueryPlan(forward, &factors, CUFFT_QUERY_1D_FACTORS));
      size_t rows = format == SHUFFLED ? factors.factor2 : factors.factor1, width = total / rows / factors.stringCount;
      for (size_t s = start(factors.stringCount, gpu); s < start(factors.stringCount, gpu + 1); s++) add(rows, s * width, (s + 1) * width);
    }
    return indices;
  }

  bool differs(Real got, const Values &wanted, size_t index) const {
    return (&wanted == &spectrum || index % row < used) && !(std::fabs(got - wanted[index]) < total * 1e-5);
  }

  void show(const char *step, const Descriptor *data, const Values &wanted) const {
    int wrong = 0;
    printf("  %s: format %d, bytes", step, data->subFormat);
    for (int gpu = 0; gpu < gpus; gpu++) {
      EXPECT(ids[gpu], data->descriptor->GPUs[gpu]);
      printf(" %zu", data->descriptor->size[gpu]);
      std::vector<size_t> indices = order(data->subFormat, gpu);
      Values part(indices.size());
      if (part.empty()) continue;
      cudaPointerAttributes attributes;
      cudaPointerGetAttributes(&attributes, data->descriptor->data[gpu]);
      EXPECT(ids[gpu], attributes.device);
      cudaMemcpy(part.data(), data->descriptor->data[gpu], part.size() * sizeof(Real), cudaMemcpyDeviceToHost);
      for (size_t i = 0; i < part.size(); i++) wrong += differs(part[i], wanted, indices[i]);
    }
    printf(", %d wrong\n", wrong);
  }

  void expect_on_host(cufftHandle plan, Descriptor *data, const Values &wanted) const {
    Values got(total);
    int wrong = 0;
    EXPECT(0, cufftXtMemcpy(plan, got.data(), data, OUT));
    for (size_t i = 0; i < total; i++) wrong += differs(got[i], wanted, i);
    EXPECT(0, wrong);
  }

  cufftResult execute(bool is_forward, Descriptor *from, Descriptor *to) const {
    cufftHandle plan = is_forward ? forward : inverse;
    int direction = is_forward ? CUFFT_FORWARD : CUFFT_INVERSE;
    switch (type(is_forward)) {
    case CUFFT_C2C: return cufftXtExecDescriptorC2C(plan, from, to, direction);
    case CUFFT_Z2Z: return cufftXtExecDescriptorZ2Z(plan, from, to, direction);
    case CUFFT_R2C: return cufftXtExecDescriptorR2C(plan, from, to);
    case CUFFT_C2R: return cufftXtExecDescriptorC2R(plan, from, to);
    case CUFFT_D2Z: return cufftXtExecDescriptorD2Z(plan, from, to);
    default: return cufftXtExecDescriptorZ2D(plan, from, to);
    }
  }

  void there_and_back(cufftXtSubFormat format = NATURAL) {
    Descriptor *data = allocate(forward, format), *other = allocate(forward, NATURAL);
    EXPECT(0, cufftXtMemcpy(forward, data, signal.data(), IN));
    show("input", data, signal);
    EXPECT(0, execute(true, data, data));
    show("forward", data, spectrum), expect_on_host(forward, data, spectrum);
    if (data->subFormat == SHUFFLED) {
      cufftResult status = cufftXtMemcpy(forward, other, data, ACROSS);
      status ? (void)printf("  no natural order: %d\n", status) : show("reordered", other, spectrum);
    }
    EXPECT(0, execute(false, batch == 1 && n.size() == 1 ? other : data, data));
    show("inverse", data, scaled), expect_on_host(inverse, data, scaled);
    cufftXtFree(data), cufftXtFree(other);
  }

  void out_of_place() {
    Descriptor *from = allocate(forward, CUFFT_XT_FORMAT_INPUT), *to = allocate(forward, CUFFT_XT_FORMAT_OUTPUT);
    Values packed;
    for (size_t i = 0; i < total; i++)
      if (i % row < used) packed.push_back(signal[i]);
    EXPECT(0, cufftXtMemcpy(forward, from, packed.data(), IN));
    EXPECT(0, cufftXtExecDescriptor(forward, from, to, CUFFT_FORWARD));
    show("forward", to, spectrum), expect_on_host(forward, to, spectrum);
    printf("  from %zu bytes\n", from->descriptor->size[0]);
    cufftXtFree(from), cufftXtFree(to);
  }

  void in_a_graph() {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t instance = nullptr;
    Descriptor *data = allocate(forward, NATURAL);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    EXPECT(0, cufftSetStream(forward, stream) || cufftSetStream(inverse, stream));
    cufftXtMemcpy(forward, data, signal.data(), IN);
    EXPECT(0, execute(true, data, data));
    cudaStreamSynchronize(stream);
    show("in a stream", data, spectrum);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    EXPECT(0, execute(false, data, data));
    EXPECT(0, cudaStreamEndCapture(stream, &graph) || cudaGraphInstantiate(&instance, graph, 0));
    EXPECT(0, cudaGraphLaunch(instance, stream) || cudaStreamSynchronize(stream));
    show("in a graph", data, scaled);
    cudaGraphExecDestroy(instance), cudaGraphDestroy(graph), cudaStreamDestroy(stream), cufftXtFree(data);
  }
};

static void factors() {
  for (int gpus = 2; gpus <= 16; gpus *= 2) {
    printf("strings and factor2 on %d GPUs:", gpus);
    for (int shift = gpus == 16 ? 10 : gpus == 8 ? 7 : 6; shift <= 27; shift++) {
      cufftHandle plan = unmade(gpus);
      cufftXt1dFactors f;
      cufftSetAutoAllocation(plan, 0);
      EXPECT(0, cufftMakePlan1d(plan, 1 << shift, CUFFT_C2C, 1, work) || cufftXtQueryPlan(plan, &f, CUFFT_QUERY_1D_FACTORS));
      printf(" %lld/%lld", f.stringCount, f.factor2);
      EXPECT(1, f.size == 1 << shift && f.factor1 * f.factor2 == f.size && f.stringCount * f.stringLength == f.size);
      EXPECT(1, f.substringLength * f.factor2 == f.stringLength);
      EXPECT(1, f.stringMask == f.stringLength - 1 && 1 << f.stringShift == f.stringLength);
      EXPECT(1, f.substringMask == f.substringLength - 1 && 1 << f.substringShift == f.substringLength);
      EXPECT(1, f.factor1Mask == f.factor1 - 1 && 1 << f.factor1Shift == f.factor1);
      EXPECT(1, f.factor2Mask == f.factor2 - 1 && 1 << f.factor2Shift == f.factor2);
      cufftDestroy(plan);
    }
    puts("");
  }
}

static void bad_plans() {
  cufftHandle plan = unmade(2), three = unmade(3), eight = unmade(8);
  Descriptor *data;
  int absent[] = {0, 99};
  EXPECT(CUFFT_INVALID_PLAN, cufftXtSetGPUs(999, 2, ids));
  EXPECT(CUFFT_INVALID_VALUE, cufftXtSetGPUs(plan, 1, ids));
  EXPECT(CUFFT_INVALID_VALUE, cufftXtSetGPUs(plan, 17, ids));
  EXPECT(CUFFT_INVALID_VALUE, cufftXtSetGPUs(plan, 2, nullptr));
  EXPECT(CUFFT_INVALID_DEVICE, cufftXtSetGPUs(plan, 2, absent));
  cufftDestroy(plan), plan = unmade(2);
  EXPECT(CUFFT_INVALID_PLAN, cufftXtMalloc(plan, &data, NATURAL));
  EXPECT(CUFFT_INVALID_SIZE, cufftGetSize1d(plan, 32, CUFFT_C2C, 1, work));
  EXPECT(CUFFT_INVALID_SIZE, cufftGetSize1d(plan, 1000, CUFFT_C2C, 1, work));
  EXPECT(CUFFT_INVALID_SIZE, cufftGetSize1d(plan, 1024, CUFFT_R2C, 1, work));
  EXPECT(CUFFT_INVALID_SIZE, cufftGetSize2d(plan, 31, 32, CUFFT_C2C, work));
  EXPECT(CUFFT_INVALID_SIZE, cufftGetSize2d(plan, 32, 31, CUFFT_R2C, work));
  EXPECT(CUFFT_INVALID_SIZE, cufftGetSize3d(plan, 32, 31, 32, CUFFT_C2C, work));
  EXPECT(CUFFT_INVALID_SIZE, cufftMakePlan1d(three, 1024, CUFFT_C2C, 1, work));
  EXPECT(CUFFT_INVALID_SIZE, cufftMakePlan1d(eight, 64, CUFFT_C2C, 1, work));
  EXPECT(0, cufftGetSize3d(plan, 32, 1, 32, CUFFT_C2C, work));
  EXPECT(4096, work[1]);
  EXPECT(0, cufftMakePlan2d(plan, 1, 64, CUFFT_C2C, work));
  EXPECT(0, (work[1] = 0, cufftGetSize(plan, work)));
  EXPECT(768, work[1]);
  EXPECT(CUFFT_INVALID_PLAN, cufftXtSetGPUs(plan, 2, ids));
  EXPECT(CUFFT_INVALID_VALUE, cufftXtQueryPlan(plan, nullptr, CUFFT_QUERY_1D_FACTORS));
  EXPECT(CUFFT_INVALID_VALUE, cufftXtMalloc(plan, nullptr, NATURAL));
  EXPECT(CUFFT_INVALID_VALUE, cufftXtMalloc(plan, &data, CUFFT_FORMAT_UNDEFINED));
  EXPECT(0, cufftXtFree(nullptr));
  cufftDestroy(plan), cufftDestroy(three), cufftDestroy(eight);
}

static float2 host[32 * 32];

static void bad_formats() {
  Problem<float> line(2, 1, {64}), plane(2, 1, {32, 32}), real(2, 1, {32, 32}, true), batch(2, 3, {4});
  Descriptor *a = allocate(line.forward, NATURAL), *b = allocate(line.forward, SHUFFLED), *none;
  EXPECT(CUFFT_INVALID_TYPE, cufftXtMemcpy(line.forward, b, host, IN));
  EXPECT(CUFFT_INVALID_TYPE, cufftXtMemcpy(line.forward, b, a, ACROSS));
  EXPECT(CUFFT_INVALID_TYPE, line.execute(false, b, b));
  cufftXtFree(a), cufftXtFree(b);
  a = allocate(plane.forward, NATURAL), b = allocate(plane.forward, NATURAL);
  EXPECT(CUFFT_INVALID_PLAN, cufftXtMalloc(plane.forward, &none, SHUFFLED_INPUT));
  EXPECT(CUFFT_INVALID_VALUE, cufftXtMemcpy(plane.forward, a, nullptr, IN));
  EXPECT(CUFFT_INVALID_VALUE, cufftXtMemcpy(plane.forward, a, host, CUFFT_COPY_UNDEFINED));
  EXPECT(CUFFT_INTERNAL_ERROR, cufftXtMemcpy(plane.forward, host, a, IN));
  EXPECT(CUFFT_INVALID_VALUE, cufftXtMemcpy(plane.forward, a, a, ACROSS));
  EXPECT(CUFFT_INTERNAL_ERROR, cufftXtMemcpy(plane.forward, a, b, ACROSS));
  EXPECT(CUFFT_EXEC_FAILED, plane.execute(true, a, b));
  EXPECT(CUFFT_INVALID_PLAN, plane.execute(true, a, nullptr));
  EXPECT(CUFFT_INVALID_PLAN, cufftXtExecDescriptorZ2Z(plane.forward, a, a, CUFFT_FORWARD));
  EXPECT(CUFFT_INVALID_VALUE, cufftXtExecDescriptor(plane.forward, a, a, 0));
  float2 *part = (float2 *)a->descriptor->data[0];
  EXPECT(CUFFT_INTERNAL_ERROR, cufftExecC2C(plane.forward, part, part, CUFFT_FORWARD));
  EXPECT(CUFFT_INVALID_PLAN, cufftSetWorkArea(plane.forward, part));
  cufftXtFree(a), cufftXtFree(b);
  a = allocate(real.forward, NATURAL), b = allocate(real.forward, SHUFFLED);
  EXPECT(0, b->descriptor->size[0]);
  EXPECT(CUFFT_INTERNAL_ERROR, cufftXtMemcpy(real.forward, b, host, IN));
  EXPECT(CUFFT_INTERNAL_ERROR, cufftXtMemcpy(real.forward, host, a, OUT));
  EXPECT(CUFFT_INTERNAL_ERROR, real.execute(false, a, a));
  EXPECT(CUFFT_INVALID_VALUE, cufftXtMalloc(batch.forward, &none, SHUFFLED));
  cufftXtFree(a), cufftXtFree(b);
}

static void own_work_areas() {
  cufftHandle plan = unmade(2);
  int n[] = {32, 32};
  void *areas[2];
  cufftSetAutoAllocation(plan, 0);
  EXPECT(0, cufftMakePlanMany(plan, 2, n, n, 1, 1024, n, 1, 1024, CUFFT_C2C, 1, work));
  Descriptor *data = allocate(plan, NATURAL);
  host[1].x = 3;
  EXPECT(0, cufftXtMemcpy(plan, data, host, IN));
  EXPECT(CUFFT_NO_WORKSPACE, cufftXtExecDescriptor(plan, data, data, CUFFT_FORWARD));
  for (int gpu : {1, 0}) cudaSetDevice(ids[gpu]), cudaMalloc(&areas[gpu], work[gpu]);
  EXPECT(CUFFT_INVALID_VALUE, cufftXtSetWorkArea(plan, nullptr));
  EXPECT(0, cufftXtSetWorkArea(plan, areas));
  printf("format %d after a failure\n", data->subFormat);
  EXPECT(0, cufftXtExecDescriptor(plan, data, data, CUFFT_FORWARD) || cufftXtMemcpy(plan, host, data, OUT));
  printf("with its own work areas: %.3f %.3f\n", host[35].x, host[35].y);
  cufftDestroy(plan), cufftXtFree(data), cudaFree(areas[0]), cudaFree(areas[1]);
}

int main() {
  int devices;
  cudaGetDeviceCount(&devices);
  for (int i = 0; i < 17; i++) ids[i] = i % devices;
  Problem<float>(2, 1, {64}).there_and_back();
  Problem<float>(2, 1, {1024}).there_and_back(SHUFFLED_INPUT);
  Problem<double>(4, 1, {2048}).there_and_back();
  Problem<float>(2, 1, {33, 35}).there_and_back();
  Problem<float>(4, 1, {35, 38}).there_and_back(SHUFFLED);
  Problem<double>(3, 1, {34, 32, 3}).there_and_back();
  Problem<float>(2, 1, {33, 36}, true).there_and_back();
  Problem<double>(3, 1, {32, 37}, true).there_and_back();
  Problem<double>(3, 1, {34, 35, 3}, true).there_and_back();
  Problem<float>(2, 1, {33, 32, 4}, true).there_and_back(SHUFFLED);
  Problem<float>(2, 5, {7}).there_and_back();
  Problem<double>(3, 2, {3, 5}).there_and_back();
  Problem<float>(2, 3, {3, 7}, true).there_and_back();
  Problem<float>(2, 3, {10}, true).out_of_place();
  Problem<double>(3, 4, {2, 3, 5}).out_of_place();
  factors(), bad_plans(), bad_formats(), own_work_areas();
  Problem<float>(2, 1, {32, 33}).in_a_graph();
  Problem<float>(2, 3, {6}).in_a_graph();
}
