// What the native peers share.
#include "measure.h"

#define SCALAR 0.4f
// The same pseudo-random numbers below 1 as in groups/stream.ts.
#define INITIAL(i) ((float)((unsigned)(i) * 2654435761u >> 8) / 16777216.0f)
