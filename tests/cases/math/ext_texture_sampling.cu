// A hash of many fetches for each format, filter, address mode and shape.
// ext_texture_sampling.out is what an H200 printed, built by nvcc 13.0 for sm_90.
// With a file's name as its argument, it also writes there every texel, coordinate and result.
#include <cstdio>
#include <cuda_fp16.h>
#include <string>
#include <vector>

constexpr int Samples = 512;
enum Fetch { Line, Plane, Volume, Cube, Level, Gradient, Gather };
enum Format { Float, Half, Byte, SignedByte, Short, SignedShort };
static FILE *dump;

__global__ void sample(cudaTextureObject_t texture, Fetch fetch, const float4 *points, float *results) {
  float4 at = points[threadIdx.x], next = points[threadIdx.x ^ 1];
  float &result = results[threadIdx.x];
  if (fetch == Line) result = tex1D<float>(texture, at.x);
  if (fetch == Plane) result = tex2D<float>(texture, at.x, at.y);
  if (fetch == Volume) result = tex3D<float>(texture, at.x, at.y, at.z);
  if (fetch == Cube) result = texCubemap<float>(texture, at.x, at.y, at.z);
  if (fetch == Level) result = tex2DLod<float>(texture, at.x, at.y, 4 * at.w);
  if (fetch == Gradient)
    result = tex2DGrad<float>(texture, at.x, at.y, {at.z / 4, at.w / 4}, {next.z / 4, next.w / 4});
  if (fetch == Gather) result = tex2Dgather<float4>(texture, at.x, at.y).y;
}

static unsigned long long state;
static unsigned draw() { return (state = state * 6364136223846793005 + 1442695040888963407) >> 32; }

static void save(const void *bytes, size_t count) {
  if (dump) fwrite(&count, sizeof count, 1, dump), fwrite(bytes, 1, count, dump);
}

struct Setting {
  Fetch fetch;
  Format format = Float;
  cudaTextureDesc how = {};
  size_t width = 7;
  float reach = 1.5f; // of the coordinates, in widths on either side of the middle
  enum { Random, Whole, LevelNumber, Extreme } texels = Random;
};

static void fill(cudaArray_t array, const Setting &s, size_t bytes, int level) {
  static const float extremes[8] = {0, -0.0f, 1e-40f, 1e-37f, 3e38f, -1, INFINITY, NAN};
  cudaExtent extent;
  cudaArrayGetInfo(nullptr, &extent, nullptr, array);
  extent.height += !extent.height, extent.depth += !extent.depth;
  std::vector<char> texels(extent.width * extent.height * extent.depth * bytes);
  for (size_t at = 0; at < texels.size(); at += bytes) {
    unsigned bits = draw();
    float real = s.texels == s.Whole ? bits % 256 : s.texels == s.LevelNumber ? level
                 : s.texels == s.Extreme ? extremes[bits % 8] : int(bits) * 0x1p-24f / (1 << draw() % 6);
    if (s.format == Float) memcpy(&bits, &real, 4);
    if (s.format == Half) bits = __half_raw(__float2half(real)).x;
    if (s.format >= Byte && s.texels == s.Extreme) bits = (1 << (8 * bytes - 1)) - 1 + bits % 3;
    memcpy(&texels[at], &bits, bytes);
  }
  save(texels.data(), texels.size());
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(texels.data(), extent.width * bytes, extent.width, extent.height);
  copy.dstArray = array, copy.extent = extent, copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
}

static void run(const std::string &name, Setting s) {
  const cudaChannelFormatDesc formats[] = {
      cudaCreateChannelDesc<float>(),       cudaCreateChannelDescHalf(),             cudaCreateChannelDesc<unsigned char>(),
      cudaCreateChannelDesc<signed char>(), cudaCreateChannelDesc<unsigned short>(), cudaCreateChannelDesc<short>()};
  const cudaChannelFormatDesc *format = &formats[s.format];
  if (s.format >= Byte) s.how.readMode = cudaReadModeNormalizedFloat;
  cudaExtent extent = {s.width, s.fetch == Line ? 0 : s.width, s.fetch == Volume ? s.width : s.fetch == Cube ? 6 : 0};
  cudaResourceDesc resource = {};
  bool has_levels = s.fetch == Level || s.fetch == Gradient;
  save(name.data(), name.size());
  state = 0;
  for (char letter : name) state += letter, draw();
  if (has_levels) {
    resource.resType = cudaResourceTypeMipmappedArray;
    cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, format, extent, 4);
    for (int level = 0; level < 4; level++) {
      cudaArray_t array;
      cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level);
      fill(array, s, format->x / 8, level);
    }
  } else {
    cudaMalloc3DArray(&resource.res.array.array, format, extent, s.fetch == Cube ? cudaArrayCubemap : s.fetch == Gather ? cudaArrayTextureGather : 0);
    fill(resource.res.array.array, s, format->x / 8, 0);
  }
  float4 *points;
  cudaMallocManaged(&points, Samples * (sizeof *points + sizeof(float)));
  float *results = (float *)(points + Samples), scale = s.how.normalizedCoords ? 1 : s.width;
  for (int i = 0; i < Samples; i++) {
    // A quarter of them lie on the edges and the centres of texels. A cube's edges are not exact.
    auto coordinate = [&] {
      double x = int(draw()) * 0x1p-31 * s.reach + (s.fetch == Cube ? 0 : 0.5);
      return float((i % 4 || s.fetch == Cube ? x : floor(x * 2 * s.width) / (2 * s.width)) * scale);
    };
    points[i] = {coordinate(), coordinate(), coordinate(), coordinate()};
  }
  cudaTextureObject_t texture = 0;
  cudaError_t status = cudaCreateTextureObject(&texture, &resource, &s.how, nullptr);
  if (!status) sample<<<1, Samples>>>(texture, s.fetch, points, results), status = cudaDeviceSynchronize();
  save(points, Samples * sizeof *points), save(results, Samples * sizeof *results), save("", 0);
  unsigned long long hash = 0;
  for (int i = 0; i < Samples && !status; i++) hash = (hash ^ hash >> 31 ^ ((unsigned *)results)[i]) * 0x9e3779b97f4a7c15;
  double mean = 0;
  for (int i = 0; i < Samples && !status; i++) mean += results[i] / Samples;
  // These two are only approximated.
  s.fetch == Gradient || s.how.sRGB ? printf("%.2f", mean) : printf("%08llx", hash >> 32);
  printf(" %s: %s\n", name.c_str(), cudaGetErrorName(status));
  cudaDestroyTextureObject(texture);
  has_levels ? cudaFreeMipmappedArray(resource.res.mipmap.mipmap) : cudaFreeArray(resource.res.array.array);
  cudaFree(points);
}

static Setting setting(Fetch fetch, Format format, int mode, bool linear, bool normalised) {
  Setting s = {fetch, format};
  for (auto &each : s.how.addressMode) each = cudaTextureAddressMode(mode);
  s.how.filterMode = cudaTextureFilterMode(linear), s.how.normalizedCoords = normalised;
  s.how.borderColor[0] = 0.3f, s.how.maxMipmapLevelClamp = 9;
  return s;
}

int main(int argc, char **argv) {
  if (argc > 1) dump = fopen(argv[1], "wb");
  const std::string fetches[] = {"line", "plane", "volume", "cube", "level", "gradient", "gather"},
                    formats[] = {" float", " half", " u8", " s8", " u16", " s16"},
                    modes[] = {" wrap", " clamp", " mirror", " border"}, filters[] = {" point", " linear"},
                    scales[] = {" texels", " normalised"};
  for (Format format : {Float, Half, Byte, SignedByte, Short, SignedShort}) {
    for (Fetch fetch : {Line, Plane, Volume}) {
      Setting s = setting(fetch, format, cudaAddressModeClamp, true, false);
      s.reach = 0.5f;
      run(fetches[fetch] + formats[format], s);
    }
    for (bool linear : {false, true}) {
      Setting s = setting(Line, format, cudaAddressModeBorder, linear, false);
      s.reach = 0.6f, s.width = 32;
      run("line border" + formats[format] + filters[linear], s);
      s.texels = s.Extreme;
      run("line extreme" + formats[format] + filters[linear], s);
    }
    Setting s = setting(Level, format, cudaAddressModeClamp, true, true);
    s.how.mipmapFilterMode = cudaFilterModeLinear, s.width = 12, s.reach = 0.5f;
    if (format == Float) s.texels = s.Whole;
    run("trilinear" + formats[format], s);
  }
  for (int mode = 0; mode < 4; mode++) {
    for (bool linear : {false, true}) {
      for (bool normalised : {false, true}) {
        for (Fetch fetch : {Line, Plane, Gather}) {
          Setting s = setting(fetch, Float, mode, linear, normalised);
          s.texels = s.Whole, s.how.borderColor[0] = 300, s.width = fetch == Line ? 1000 : 7;
          run(fetches[fetch] + modes[mode] + filters[linear] + scales[normalised], s);
        }
      }
      for (bool seamless : {false, true}) {
        if (seamless && linear) continue;
        Setting s = setting(Cube, Float, mode, linear, true);
        s.texels = s.Whole, s.how.borderColor[0] = 300, s.how.seamlessCubemap = seamless;
        run("cube" + modes[mode] + filters[linear] + (seamless ? " seamless" : ""), s);
      }
    }
  }
  for (Fetch fetch : {Level, Gradient}) {
    for (bool linear : {false, true}) {
      for (int variant = 0; variant < (fetch == Level ? 4 : 3); variant++) {
        const char *variants[] = {"", " exact", " biased", " texels"};
        Setting s = setting(fetch, Float, cudaAddressModeClamp, false, variant != 3);
        s.texels = variant == 3 ? s.Whole : s.LevelNumber, s.width = 12, s.reach = 0.6f;
        s.how.mipmapFilterMode = cudaTextureFilterMode(linear), s.how.disableTrilinearOptimization = variant > 0;
        if (variant == 2) s.how.mipmapLevelBias = 0.3f, s.how.minMipmapLevelClamp = 0.7f, s.how.maxMipmapLevelClamp = 2.2f;
        run(fetches[fetch] + filters[linear] + variants[variant], s);
      }
    }
  }
  Setting colours = setting(Line, Byte, cudaAddressModeClamp, false, false);
  colours.how.sRGB = 1, colours.reach = 0.5f, colours.width = 512;
  run("sRGB", colours);
  for (Format format : {Float, Half, Byte, SignedByte, Short, SignedShort}) {
    Setting s = setting(Plane, format, cudaAddressModeClamp, true, true);
    s.texels = s.Extreme, s.reach = 0.5f, s.width = 16;
    run("plane extreme" + formats[format], s);
    for (float colour : {0.7019f, -0.7019f, 1e5f}) {
      s = setting(Line, format, cudaAddressModeBorder, false, false);
      s.how.borderColor[0] = colour;
      run("border of " + std::to_string(colour) + formats[format], s);
    }
  }
  for (size_t width : {8191, 8193, 32769, 65535, 65537}) {
    Setting s = setting(Line, Float, cudaAddressModeWrap, true, true);
    s.texels = s.Whole, s.width = width;
    run("line of " + std::to_string(width), s);
  }
  if (dump) fclose(dump);
}
