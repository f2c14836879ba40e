/* What the runtime asks of the processor and the system: instructions, cores and memory. */
#define _GNU_SOURCE
#include <ctype.h>

#include "layer.h"
#include "program.h"

#ifndef _WIN32
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

/* ---- Instructions. This file is compiled for the oldest processor, so it runs on any. ---- */

#if defined(__x86_64__)
#include <cpuid.h>

static int has_instructions(const yl_feature *feature) {
  unsigned words[4];
  if (__get_cpuid_max(feature->leaf & 0x80000000u, NULL) < feature->leaf) return 0;
  __cpuid_count(feature->leaf, 0, words[0], words[1], words[2], words[3]);
  if (feature->subleaf) {
    if (words[0] < feature->subleaf) return 0;
    __cpuid_count(feature->leaf, feature->subleaf, words[0], words[1], words[2], words[3]);
  }
  return words[feature->word] >> feature->bit & 1;
}

/* Which registers the system saves when it switches threads. */
static uint32_t saved_state(void) {
  static const yl_feature osxsave = {"osxsave", 1, 0, 2, 27, 0};
  uint32_t low = 0, high;
  if (has_instructions(&osxsave)) __asm__ volatile(".byte 0x0f, 0x01, 0xd0" : "=a"(low), "=d"(high) : "c"(0));
#ifdef __APPLE__
  if (low & 4) low |= 0xE0; /* It turns AVX-512's state on at the first use. */
#endif
  return low;
}
#else
#if defined(__linux__)
#include <sys/auxv.h>
static int has_instructions(const yl_feature *feature) { return getauxval(AT_HWCAP) >> feature->bit & 1; }
#elif defined(__APPLE__)
/* The one feature that is asked for is dotprod, and all of Apple's processors for macOS have it. */
static int has_instructions(const yl_feature *feature) { return feature != NULL; }
#else
static int has_instructions(const yl_feature *feature) { return feature == NULL; }
#endif
static uint32_t saved_state(void) { return 0; }
#endif

PD_Status yl_check_processor(void) {
  static int has_passed; /* Asking costs a virtual machine tens of microseconds a feature. */
  if (__atomic_load_n(&has_passed, __ATOMIC_RELAXED)) return PD_STATUS_OK;
  char absent[512] = "", disabled[512] = "";
  uint32_t state = saved_state();
  for (size_t index = 0; index < yl_compiled.feature_count; index++) {
    const yl_feature *feature = yl_compiled.features + index;
    char *list = !has_instructions(feature) ? absent : feature->state & ~state ? disabled : NULL;
    if (list) snprintf(list + strlen(list), sizeof absent - strlen(list), "%s%s", *list ? ", " : "", feature->name);
  }
  if (!*absent && !*disabled) {
    __atomic_store_n(&has_passed, 1, __ATOMIC_RELAXED);
    return PD_STATUS_OK;
  }
  return yl_fail(PD_STATUS_UNSUPPORTED,
                 "This library was compiled for the target %s, but %s %s. Export the model again with a "
                 "--target for older processors.",
                 yl_compiled.target, *absent ? "this processor lacks" : "the operating system has not enabled",
                 *absent ? absent : disabled);
}

/* ---- Threads. The rules are those of the Python package. ---- */

/* Return the count that a variable holds, 0 if it is blank, and -1 for anything else. */
static long count_in(const char *variable, char terminator) {
  const char *text = getenv(variable);
  while (text && isspace((unsigned char)*text)) text++;
  if (!text || !*text) return 0;
  if (!isdigit((unsigned char)*text)) return -1;
  char *end;
  long count = strtol(text, &end, 10);
  while (isspace((unsigned char)*end)) end++;
  if (count < 1 || (*end && *end != terminator)) return -1;
  return count < INT32_MAX ? count : INT32_MAX;
}

PD_Status yl_check_environment(void) {
  if (count_in("YULOH_NUM_THREADS", '\0') >= 0) return PD_STATUS_OK;
  return yl_fail(PD_STATUS_INVALID_ARGUMENT, "YULOH_NUM_THREADS is '%s'. It must be a whole number, 1 or more.",
                 getenv("YULOH_NUM_THREADS"));
}

#ifdef __linux__
static int read_numbers(const char *folder, const char *name, long *first, long *second) {
  char path[1200];
  snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  if (!file) return 0;
  int count = fscanf(file, "%ld %ld", first, second);
  fclose(file);
  return count;
}

static long within(long cores, long quota, long period) {
  long allowed = quota > 0 && period > 0 ? (quota + period - 1) / period : cores;
  return allowed < cores ? allowed : cores;
}

static long within_quotas(long cores) {
  long quota, period, unused;
  if (read_numbers("/cpu", "cpu.cfs_quota_us", &quota, &unused) == 1 &&
      read_numbers("/cpu", "cpu.cfs_period_us", &period, &unused) == 1)
    cores = within(cores, quota, period);
  char line[1024], group[1024] = "";
  FILE *file = fopen("/proc/self/cgroup", "re");
  while (file && fgets(line, sizeof line, file) && sscanf(line, "0::%1023[^\n]", group) != 1) continue;
  if (file) fclose(file);
  for (char *slash = group + strlen(group); slash; slash = strrchr(group, '/')) {
    *slash = '\0';
    if (read_numbers(group, "cpu.max", &quota, &period) == 2) cores = within(cores, quota, period);
  }
  return cores;
}
#endif

static long usable_cores(void) {
#if defined(_WIN32)
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  return (long)system.dwNumberOfProcessors;
#elif defined(__linux__)
  cpu_set_t set;
  return within_quotas(sched_getaffinity(0, sizeof set, &set) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set));
#else
  return sysconf(_SC_NPROCESSORS_ONLN);
#endif
}

int32_t yl_engine_default_threads(void) {
  long count = count_in("YULOH_NUM_THREADS", '\0');
  if (count < 1) count = count_in("OMP_NUM_THREADS", ',');
  if (count < 1) count = usable_cores();
  return count < 1 ? 1 : (int32_t)count;
}

/* ---- Memory ---- */

#ifdef MADV_HUGEPAGE
#define HUGE_PAGE ((size_t)2 << 20)

static int is_mapped(size_t size) { return size >= HUGE_PAGE; }

/* `size` is a multiple of the huge page, and the memory starts on one. */
static char *map(size_t size) {
  char *start = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    yl_fail(PD_STATUS_OUT_OF_MEMORY, "There is no memory for %zu bytes.", size);
    return NULL;
  }
  size_t skip = -(uintptr_t)start % HUGE_PAGE;
  if (skip) munmap(start, skip);
  munmap(start + skip + size, HUGE_PAGE - skip);
  madvise(start + skip, size, MADV_HUGEPAGE);
  return start + skip;
}
#endif

PD_Status yl_block_reserve(yl_block *block, size_t size) {
  if (block->data && size <= block->size) return PD_STATUS_OK;
  yl_block_free(block);
#ifdef MADV_HUGEPAGE
  if (is_mapped(size))
    block->data = map(size += -size % HUGE_PAGE);
  else
#endif
    block->data = yl_allocate(size);
  block->size = block->data ? size : 0;
  return block->data ? PD_STATUS_OK : PD_STATUS_OUT_OF_MEMORY;
}

void yl_block_free(yl_block *block) {
#ifdef MADV_HUGEPAGE
  if (is_mapped(block->size))
    munmap(block->data, block->size);
  else
#endif
    yl_free(block->data);
  *block = (yl_block){0};
}

void yl_blob_release(size_t start, size_t size) {
#ifdef __linux__
  uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE), address = (uintptr_t)(yl_blob + start);
  uintptr_t first = address + -address % page, stop = (address + size) / page * page;
  if (first < stop) madvise((void *)first, stop - first, MADV_DONTNEED);
#else
  (void)start, (void)size;
#endif
}
