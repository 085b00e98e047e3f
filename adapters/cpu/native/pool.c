// The cpu device: a pool of threads that run jobs one after another, in submission order.
// A job is a number of independent groups, which the threads take from a shared counter.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <sys/mman.h>
#endif

typedef void (*entry_t)(const void *args, int64_t group, int64_t groups);

typedef struct job {
  struct job *next;
  entry_t entry;
  int64_t groups;
  _Atomic int64_t taken;
  int threads_inside;
  double *times;  // start and end in nanoseconds, or null
  _Alignas(8) char args[];
} job_t;

typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t work, progress;
  job_t *head, *tail;
  int64_t submitted;
  _Atomic int64_t completed;
  _Atomic int64_t changes;  // counts the times that there was new work
  _Atomic int stopping;
  int threads;
} pool_t;

// Kernels keep local memory and per-item variables on the stack.
#define STACK_BYTES (256u << 20)
// Waking a sleeping thread costs tens of microseconds, so an idle one first spins that long.
#define SPIN_NANOSECONDS 50e3
#define HUGE_PAGE_BYTES (2u << 20)

double pool_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void announce_work(pool_t *pool) {
  pool->changes++;
  if (pool->head->groups == 1) pthread_cond_signal(&pool->work);
  else pthread_cond_broadcast(&pool->work);
}

// Called and returns with the lock held.
static void idle(pool_t *pool) {
  int64_t seen = pool->changes;
  pthread_mutex_unlock(&pool->lock);
  double deadline = pool_now() + SPIN_NANOSECONDS;
  while (pool->changes == seen && pool_now() < deadline) continue;
  pthread_mutex_lock(&pool->lock);
  if (pool->changes == seen) pthread_cond_wait(&pool->work, &pool->lock);
}

static void retire(pool_t *pool, job_t *job) {
  if (job->times) job->times[1] = pool_now();
  pool->head = job->next;
  free(job);
  pool->completed++;
  pthread_cond_broadcast(&pool->progress);
  if (pool->head && pool->head->groups > 1) announce_work(pool);
}

static void *work(void *argument) {
  pool_t *pool = argument;
  pthread_mutex_lock(&pool->lock);
  while (!pool->stopping) {
    job_t *job = pool->head;
    if (!job || job->taken >= job->groups) {
      idle(pool);
      continue;
    }
    if (job->threads_inside++ == 0 && job->times) job->times[0] = pool_now();
    pthread_mutex_unlock(&pool->lock);
    for (int64_t group; !pool->stopping && (group = job->taken++) < job->groups;) {
      job->entry(job->args, group, job->groups);
    }
    pthread_mutex_lock(&pool->lock);
    if (--job->threads_inside == 0) retire(pool, job);
  }
  pool->threads--;
  pthread_cond_broadcast(&pool->progress);
  pthread_mutex_unlock(&pool->lock);
  return 0;
}

// Returns how many started. The library stays loaded from now on, since they end in its code.
#ifdef _WIN32
static DWORD WINAPI run_thread(void *pool) { return work(pool), 0; }

static int start_threads(pool_t *pool, int threads) {
  HMODULE self;
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     (const char *)work, &self);
  int started = 0;
  // pthread_create would commit each whole stack.
  for (; started < threads; started++) {
    HANDLE thread = CreateThread(0, STACK_BYTES, run_thread, pool, STACK_SIZE_PARAM_IS_A_RESERVATION, 0);
    if (!thread) break;
    CloseHandle(thread);
  }
  return started;
}
#else
static int start_threads(pool_t *pool, int threads) {
#ifdef __APPLE__
  Dl_info self;
  if (dladdr(work, &self)) dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
#endif
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  // Signals belong to Node's own threads.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int started = 0;
  for (pthread_t thread; started < threads && !pthread_create(&thread, &attributes, work, pool);) {
    started++;
  }
  pthread_sigmask(SIG_SETMASK, &before, 0);
  pthread_attr_destroy(&attributes);
  return started;
}
#endif

// Returns null if no thread could start.
pool_t *pool_create(int threads) {
  pool_t *pool = calloc(1, sizeof *pool);
  if (!pool) return 0;
  pthread_mutex_init(&pool->lock, 0);
  pthread_cond_init(&pool->work, 0);
  pthread_cond_init(&pool->progress, 0);

  int started = start_threads(pool, threads);
  pool->threads = started;
  return started ? pool : 0;
}

// Drops all work that has not begun, and returns once no thread can touch memory any more.
void pool_stop(pool_t *pool) {
  pthread_mutex_lock(&pool->lock);
  pool->stopping = 1;
  pool->changes++;
  pthread_cond_broadcast(&pool->work);
  while (pool->threads > 0) pthread_cond_wait(&pool->progress, &pool->lock);
  pthread_mutex_unlock(&pool->lock);
}

// Returns the job's number, counted from 1, or 0 if memory ran out.
int64_t pool_submit(pool_t *pool, entry_t entry, int64_t groups, const void *args, size_t size,
                    double *times) {
  job_t *job = calloc(1, sizeof *job + size);
  if (!job) return 0;
  job->entry = entry;
  job->groups = groups;
  job->times = times;
  memcpy(job->args, args, size);
  pthread_mutex_lock(&pool->lock);
  if (pool->head) {
    pool->tail = pool->tail->next = job;
  } else {
    pool->head = pool->tail = job;
    announce_work(pool);
  }
  int64_t number = ++pool->submitted;
  pthread_mutex_unlock(&pool->lock);
  return number;
}

int64_t pool_completed(pool_t *pool) { return pool->completed; }

// Waits until the job is complete, or for about the given time.
void pool_wait(pool_t *pool, int64_t job, int milliseconds) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  int64_t nanoseconds = deadline.tv_nsec + (int64_t)milliseconds * 1000000;
  deadline.tv_sec += nanoseconds / 1000000000;
  deadline.tv_nsec = nanoseconds % 1000000000;
  pthread_mutex_lock(&pool->lock);
  while (pool->completed < job && !pthread_cond_timedwait(&pool->progress, &pool->lock, &deadline)) {
  }
  pthread_mutex_unlock(&pool->lock);
}

#ifdef _WIN32
void *pool_allocate(size_t size) { return _aligned_malloc(size, 64); }
void pool_free(void *memory) { _aligned_free(memory); }
#else
void *pool_allocate(size_t size) {
  void *memory;
  if (posix_memalign(&memory, size >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : 64, size)) return 0;
#ifdef MADV_HUGEPAGE
  if (size >= HUGE_PAGE_BYTES) madvise(memory, size, MADV_HUGEPAGE);
#endif
  return memory;
}

void pool_free(void *memory) { free(memory); }
#endif

// Where a group's share of `size` bytes starts. Shares are whole cache lines, but for the last.
static int64_t share_start(int64_t size, int64_t group, int64_t groups) {
  return group == groups ? size : size / groups * group / 64 * 64;
}

void pool_copy(const void *args, int64_t group, int64_t groups) {
  const struct { char *target, *source; int64_t size; } *copy = args;
  int64_t start = share_start(copy->size, group, groups);
  int64_t end = share_start(copy->size, group + 1, groups);
  memcpy(copy->target + start, copy->source + start, end - start);
}

void pool_fill(const void *args, int64_t group, int64_t groups) {
  const struct { char *target; uint64_t pattern; int64_t size; } *fill = args;
  char *at = fill->target + share_start(fill->size, group, groups);
  char *end = fill->target + share_start(fill->size, group + 1, groups);
  uint64_t pattern = fill->pattern;
  for (; end - at >= 8; at += 8) memcpy(at, &pattern, 8);
  memcpy(at, &pattern, end - at);
}
