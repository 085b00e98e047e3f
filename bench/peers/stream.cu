#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "check.cuh"
#include "stream.h"

#define EACH const int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n)
#define IN const float *__restrict__
#define OUT float *__restrict__

__global__ void initialise(int n, OUT a) { EACH a[i] = INITIAL(i); }
__global__ void copy(int n, IN a, OUT c) { EACH c[i] = a[i]; }
__global__ void mul(int n, OUT b, IN c) { EACH b[i] = SCALAR * c[i]; }
__global__ void add(int n, IN a, IN b, OUT c) { EACH c[i] = a[i] + b[i]; }
__global__ void triad(int n, OUT a, IN b, IN c) { EACH a[i] = b[i] + SCALAR * c[i]; }

// The tuned forms move four elements a thread, in one instruction.
#define IN4 const float4 *__restrict__
#define OUT4 float4 *__restrict__

__device__ float4 operator+(float4 a, float4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
__device__ float4 operator*(float s, float4 a) { return {s * a.x, s * a.y, s * a.z, s * a.w}; }
__global__ void copy4(int n, IN4 a, OUT4 c) { EACH c[i] = a[i]; }
__global__ void mul4(int n, OUT4 b, IN4 c) { EACH b[i] = SCALAR * c[i]; }
__global__ void add4(int n, IN4 a, IN4 b, OUT4 c) { EACH c[i] = a[i] + b[i]; }
__global__ void triad4(int n, OUT4 a, IN4 b, IN4 c) { EACH a[i] = b[i] + SCALAR * c[i]; }

struct Product {
  const float *a, *b;
  __host__ __device__ float operator()(int i) const { return a[i] * b[i]; }
};

int main(int, char **argv) {
  const int n = atoi(argv[1]), launches = atoi(argv[2]), batches = atoi(argv[3]);
  const int threads = 256, blocks = (n + threads - 1) / threads;
  float *a, *b, *c, *sum;
  for (float **array : {&a, &b, &c}) check(cudaMalloc(array, n * sizeof(float)));
  check(cudaMalloc(&sum, sizeof(float)));
  initialise<<<blocks, threads>>>(n, a);

  auto products = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), Product{a, b});
  void *scratch = nullptr;
  size_t scratchBytes = 0;
  check(cub::DeviceReduce::Sum(scratch, scratchBytes, products, sum, n));
  check(cudaMalloc(&scratch, scratchBytes));

  MEASURE("copy.plain", finish(), copy<<<blocks, threads>>>(n, a, c));
  MEASURE("mul.plain", finish(), mul<<<blocks, threads>>>(n, b, c));
  MEASURE("add.plain", finish(), add<<<blocks, threads>>>(n, a, b, c));
  MEASURE("triad.plain", finish(), triad<<<blocks, threads>>>(n, a, b, c));

  initialise<<<blocks, threads>>>(n, a);
  float4 *a4 = (float4 *)a, *b4 = (float4 *)b, *c4 = (float4 *)c;
  MEASURE("copy", finish(), copy4<<<blocks / 4, threads>>>(n / 4, a4, c4));
  MEASURE("mul", finish(), mul4<<<blocks / 4, threads>>>(n / 4, b4, c4));
  MEASURE("add", finish(), add4<<<blocks / 4, threads>>>(n / 4, a4, b4, c4));
  MEASURE("triad", finish(), triad4<<<blocks / 4, threads>>>(n / 4, a4, b4, c4));
  MEASURE("dot", finish(), check(cub::DeviceReduce::Sum(scratch, scratchBytes, products, sum, n)));
  float result;
  check(cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost));
  printf("sum %.9g\n", result);
}
