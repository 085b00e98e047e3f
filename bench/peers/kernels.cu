// The kernels of groups/kernels.ts. Takes their four sizes, the launches in a batch and the batches.
#include "data.cuh"

#define IN const float *__restrict__
#define OUT float *__restrict__

constexpr int BODY_TILE = 256, TILE = 32;

__global__ void __launch_bounds__(BODY_TILE)
    nBody(int n, const float4 *__restrict__ bodies, float4 *__restrict__ pulls) {
  __shared__ float4 tile[BODY_TILE];
  const int i = blockIdx.x * BODY_TILE + threadIdx.x;
  const float4 own = bodies[i];
  float4 pull = {0, 0, 0, 0};
  for (int start = 0; start < n; start += BODY_TILE) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
#pragma unroll 16
    for (int j = 0; j < BODY_TILE; j++) {
      const float4 other = tile[j];
      const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
      const float inverse = 1 / sqrtf(0.01f + dx * dx + dy * dy + dz * dz);
      const float scale = other.w * inverse * inverse * inverse;
      pull.x += dx * scale;
      pull.y += dy * scale;
      pull.z += dz * scale;
    }
    __syncthreads();
  }
  pulls[i] = pull;
}

__global__ void stencil(int n, IN from, OUT to) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n - 2 || y >= n - 2) return;
  const int at = (y + 1) * n + x + 1;
  to[at] = 0.2f * (from[at] + from[at - 1] + from[at + 1] + from[at - n] + from[at + n]);
}

__global__ void __launch_bounds__(TILE * TILE) tiledProduct(int n, IN a, IN b, OUT c) {
  __shared__ __align__(16) float left[TILE][TILE], right[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__device__ float normalCdf(float d) {
  const float k = 1 / (1 + 0.2316419f * fabsf(d));
  const float series =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.3989422804f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

__device__ void price(float u, float v, float w, float &call, float &put) {
  const float rate = 0.02f, volatility = 0.3f;
  const float spot = 5 + 25 * u, strike = 1 + 99 * v, years = 0.25f + 9.75f * w;
  const float spread = volatility * sqrtf(years);
  const float d = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
  const float first = normalCdf(d), second = normalCdf(d - spread);
  const float discounted = strike * expf(-rate * years);
  call = spot * first - discounted * second;
  put = discounted * (1 - second) - spot * (1 - first);
}

__global__ void blackScholes(int n, IN u, IN v, IN w, OUT calls, OUT puts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) price(u[i], v[i], w[i], calls[i], puts[i]);
}

__global__ void blackScholes4(int n, IN u, IN v, IN w, OUT calls, OUT puts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n / 4) return;
  const float4 a = ((const float4 *)u)[i], b = ((const float4 *)v)[i], c = ((const float4 *)w)[i];
  float4 call, put;
  price(a.x, b.x, c.x, call.x, put.x);
  price(a.y, b.y, c.y, call.y, put.y);
  price(a.z, b.z, c.z, call.z, put.z);
  price(a.w, b.w, c.w, call.w, put.w);
  ((float4 *)calls)[i] = call;
  ((float4 *)puts)[i] = put;
}

// A name that ends in `#…` is one more way to do the work, and the fastest counts.
int main(int, char **argv) {
  const int bodies = atoi(argv[1]), side = atoi(argv[2]), order = atoi(argv[3]), options = atoi(argv[4]);
  const int launches = atoi(argv[5]), batches = atoi(argv[6]);
  const int room = max(side * side, options);
  float *u = randomArray<float>(room, 1), *v = randomArray<float>(room, 2), *w = randomArray<float>(room, 3);
  float *result = allocate<float>(room), *second = allocate<float>(room);

  MEASURE("nBody", finish(), nBody<<<bodies / BODY_TILE, BODY_TILE>>>(bodies, (float4 *)u, (float4 *)result));
  printSamples("nBody", result, 4 * bodies);

  check(cudaMemset(result, 0, room * sizeof(float)));
  MEASURE("stencil", finish(), stencil<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(side, u, result));
  MEASURE("stencil#128", finish(), stencil<<<dim3(side / 128, side / 2), dim3(128, 2)>>>(side, u, result));
  MEASURE("stencil#512", finish(), stencil<<<dim3(side / 128, side / 4), dim3(128, 4)>>>(side, u, result));
  printSamples("stencil", result, side * side);

  const dim3 tiles(order / TILE, order / TILE);
  MEASURE("tiledProduct", finish(), tiledProduct<<<tiles, dim3(TILE, TILE)>>>(order, u, v, result));
  printSamples("tiledProduct", result, order * order);

  MEASURE("blackScholes", finish(), blackScholes<<<options / 256, 256>>>(options, u, v, w, second, result));
  MEASURE("blackScholes#4", finish(), blackScholes4<<<options / 1024, 256>>>(options, u, v, w, second, result));
  printSamples("blackScholes", result, options);
}
