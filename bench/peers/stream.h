// What the C and CUDA peers of BabelStream share. Each takes the element count, the launches in a
// batch and the number of batches, and prints the median seconds per launch of each operation.
#include "measure.h"

#define SCALAR 0.4f
// The same pseudo-random numbers below 1 as in groups/stream.ts.
#define INITIAL(i) ((float)((unsigned)(i) * 2654435761u >> 8) / 16777216.0f)
