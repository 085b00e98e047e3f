// What the C and CUDA peers of BabelStream share. Each takes the element count, the launches in a
// batch and the number of batches, and prints the median seconds per launch of each operation.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define SCALAR 0.4f
// The same pseudo-random numbers below 1 as in babelstream.ts.
#define INITIAL(i) ((float)((unsigned)(i) * 2654435761u >> 8) / 16777216.0f)

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Needs `launches` and `batches` in scope. The first batch only warms up.
#define MEASURE(name, wait, ...)                                    \
  do {                                                              \
    double seconds[batches + 1];                                    \
    for (int batch = 0; batch <= batches; batch++) {                \
      double start = now();                                         \
      for (int launch = 0; launch < launches; launch++) __VA_ARGS__; \
      wait;                                                         \
      seconds[batch] = (now() - start) / launches;                  \
    }                                                               \
    qsort(seconds + 1, batches, sizeof(double), ascending);         \
    printf("%s %.9f\n", name, seconds[1 + batches / 2]);            \
  } while (0)
