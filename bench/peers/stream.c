// A library, so that it runs on the very memory that tsycl's kernels do.
#include "stream.h"

void copy(long n, const float *restrict a, float *restrict c) {
#pragma omp parallel for simd
  for (long i = 0; i < n; i++) c[i] = a[i];
}

void mul(long n, float *restrict b, const float *restrict c) {
#pragma omp parallel for simd
  for (long i = 0; i < n; i++) b[i] = SCALAR * c[i];
}

void add(long n, const float *restrict a, const float *restrict b, float *restrict c) {
#pragma omp parallel for simd
  for (long i = 0; i < n; i++) c[i] = a[i] + b[i];
}

void triad(long n, float *restrict a, const float *restrict b, const float *restrict c) {
#pragma omp parallel for simd
  for (long i = 0; i < n; i++) a[i] = b[i] + SCALAR * c[i];
}

// Summed in blocks, because one running f32 sum for each lane loses the answer at this length.
double dot(long n, const float *restrict a, const float *restrict b) {
  enum { BLOCK = 16384 };
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (long start = 0; start < n; start += BLOCK) {
    const long end = start + BLOCK < n ? start + BLOCK : n;
    float block = 0;
#pragma omp simd reduction(+ : block)
    for (long i = start; i < end; i++) block += a[i] * b[i];
    sum += block;
  }
  return sum;
}
