// Times a statement as bench/timing.ts does, and prints `name seconds` for bench/peer.ts.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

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
