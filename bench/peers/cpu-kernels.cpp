// The kernels of groups/dpcpp.ts in SYCL C++. Each is timed in several launch shapes, as
// `name.shape seconds`, and its output is summed, as `name checksum`.
#include <sycl/sycl.hpp>
#include <string>
#include "stream.h"

constexpr int LENGTH = 1 << 26, GRID = 4096, BODIES = 8192, PIXELS = 1024, LIMIT = 1000;
constexpr int ORDER = 1024, TILE = 16;

static sycl::queue q{sycl::cpu_selector_v, sycl::property::queue::in_order()};
static int launches, batches;

template <class T = float> static T *array(size_t length, int seed) {
  T *data = sycl::aligned_alloc_device<T>(64, length, q);
  q.parallel_for(length, [=](sycl::id<1> i) { data[i] = INITIAL(i[0] + seed); }).wait();
  return data;
}

template <class T> static void checksum(const char *name, const T *data, size_t length) {
  std::vector<T> copy(length);
  q.copy(data, copy.data(), length).wait();
  double sum = 0;
  for (T value : copy) sum += std::abs(value);
  printf("%s %.9g\n", name, sum);
}

// Over a plain range, and over work-groups of 256 along the last dimension.
template <class Body> static void shapes(std::string name, int length, Body body) {
  MEASURE((name + ".range").c_str(), q.wait(), q.parallel_for(length, [=](sycl::id<1> i) { body(i); }));
  MEASURE((name + ".groups").c_str(), q.wait(),
          q.parallel_for(sycl::nd_range<1>(length, 256), [=](sycl::nd_item<1> item) { body(item.get_global_id(0)); }));
}

template <class Body> static void squareShapes(std::string name, size_t side, Body body) {
  MEASURE((name + ".range").c_str(), q.wait(),
          q.parallel_for(sycl::range<2>(side, side), [=](sycl::id<2> at) { body(at[0], at[1]); }));
  MEASURE((name + ".groups").c_str(), q.wait(),
          q.parallel_for(sycl::nd_range<2>({side, side}, {1, 1024}),
                         [=](sycl::nd_item<2> item) { body(item.get_global_id(0), item.get_global_id(1)); }));
}

static void triadAndDot() {
  float *__restrict a = array(LENGTH, 0), *__restrict b = array(LENGTH, 1), *__restrict c = array(LENGTH, 2);
  shapes("triad", LENGTH, [=](size_t i) { a[i] = b[i] + SCALAR * c[i]; });
  checksum("triad", a, LENGTH);

  float *total = array(1, 0);
  auto sum = sycl::reduction(total, sycl::plus<>(), sycl::property::reduction::initialize_to_identity());
  MEASURE("dot.range", q.wait(), q.parallel_for(sycl::range<1>(LENGTH), sum, [=](sycl::id<1> i, auto &s) { s += b[i] * c[i]; }));
  // Each item sums a block in vectors of its own, which spares most of the library's reduction.
  constexpr int BLOCK = 16384;
  MEASURE("dot.blocks", q.wait(), q.parallel_for(sycl::nd_range<1>(LENGTH / BLOCK, 1), sum, [=](sycl::nd_item<1> item, auto &s) {
    const size_t start = item.get_global_id(0) * BLOCK;
    auto x = reinterpret_cast<const sycl::float16 *>(b + start), y = reinterpret_cast<const sycl::float16 *>(c + start);
    sycl::float16 lanes(0);
    for (int k = 0; k < BLOCK / 16; k++) lanes += x[k] * y[k];
    for (int k = 0; k < 16; k++) s += lanes[k];
  }));
  checksum("dot", total, 1);
}

static void stencil() {
  float *__restrict from = array(GRID * GRID, 0), *__restrict to = array(GRID * GRID, 1);
  squareShapes("stencil", GRID, [=](size_t y, size_t x) {
    if (y == 0 || x == 0 || y == GRID - 1 || x == GRID - 1) return;
    const size_t at = y * GRID + x;
    to[at] = 0.2f * (from[at] + from[at - 1] + from[at + 1] + from[at - GRID] + from[at + GRID]);
  });
  checksum("stencil", to, GRID * GRID);
}

static void nBody() {
  const float *__restrict x = array(BODIES, 0), *__restrict y = array(BODIES, 1 << 20);
  const float *__restrict z = array(BODIES, 2 << 20), *__restrict mass = array(BODIES, 3 << 20);
  float *__restrict pull = array(3 * BODIES, 0);
  shapes("n-body", BODIES, [=](size_t i) {
    const float ownX = x[i], ownY = y[i], ownZ = z[i];
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < BODIES; j++) {
      const float dx = x[j] - ownX, dy = y[j] - ownY, dz = z[j] - ownZ;
      const float inverse = sycl::rsqrt(0.01f + dx * dx + dy * dy + dz * dz);
      const float scale = mass[j] * inverse * inverse * inverse;
      ax += dx * scale, ay += dy * scale, az += dz * scale;
    }
    pull[i] = ax, pull[BODIES + i] = ay, pull[2 * BODIES + i] = az;
  });
  checksum("n-body", pull, 3 * BODIES);
}

static void mandelbrot() {
  int *__restrict counts = array<int>(PIXELS * PIXELS, 0);
  squareShapes("Mandelbrot", PIXELS, [=](int y, int x) {
    const float cr = -2 + x * (2.5f / PIXELS), ci = -1.25f + y * (2.5f / PIXELS);
    float re = 0, im = 0;
    int count = 0;
    for (; count < LIMIT && re * re + im * im <= 4; count++) {
      const float next = re * re - im * im + cr;
      im = 2 * re * im + ci;
      re = next;
    }
    counts[y * PIXELS + x] = count;
  });
  checksum("Mandelbrot", counts, PIXELS * PIXELS);
}

static void matrixProduct() {
  const float *__restrict a = array(ORDER * ORDER, 0), *__restrict b = array(ORDER * ORDER, 1);
  float *__restrict c = array(ORDER * ORDER, 0);
  auto group = [&](sycl::handler &h) {
    sycl::local_accessor<float, 2> left({TILE, TILE}, h), right({TILE, TILE}, h);
    h.parallel_for(sycl::nd_range<2>({ORDER, ORDER}, {TILE, TILE}), [=](sycl::nd_item<2> item) [[sycl::reqd_work_group_size(TILE, TILE)]] {
      const size_t y = item.get_local_id(0), x = item.get_local_id(1);
      const size_t row = item.get_global_id(0), column = item.get_global_id(1);
      float sum = 0;
      for (int start = 0; start < ORDER; start += TILE) {
        left[y][x] = a[row * ORDER + start + x];
        right[y][x] = b[(start + y) * ORDER + column];
        item.barrier(sycl::access::fence_space::local_space);
#pragma unroll
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        item.barrier(sycl::access::fence_space::local_space);
      }
      c[row * ORDER + column] = sum;
    });
  };
  MEASURE("matrix-product.tiles", q.wait(), q.submit(group));
  checksum("matrix-product", c, ORDER * ORDER);
}

int main(int, char **argv) {
  launches = atoi(argv[1]), batches = atoi(argv[2]);
  triadAndDot();
  stencil();
  nBody();
  mandelbrot();
  matrixProduct();
}
