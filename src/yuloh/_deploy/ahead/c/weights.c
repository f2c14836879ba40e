/* The weights as kernels read them, from the first engine's creation to the last one's end. */
#include "layer.h"
#include "program.h"

/* Every run reads all the weights. Past this size, a copy in huge pages is quicker to read than the file's. */
#define WORTH_COPYING ((size_t)2 << 20)
#define COPY_STEP ((size_t)16 << 20)

static size_t users;
static yl_block block;
static unsigned long forks;

#ifdef _WIN32
static yl_mutex mutex = SRWLOCK_INIT;
static void watch_forks(void) {}
#else
static yl_mutex mutex = PTHREAD_MUTEX_INITIALIZER;

static void before_fork(void) { yl_mutex_lock(&mutex); }
static void in_parent(void) { yl_mutex_unlock(&mutex); }
static void in_child(void) {
  forks++;
  yl_mutex_unlock(&mutex);
}
static void add_fork_handlers(void) { pthread_atfork(before_fork, in_parent, in_child); }
static void watch_forks(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, add_fork_handlers);
}
#endif

unsigned long yl_fork_count(void) { return forks; }

static size_t copied_size(void) {
  return yl_compiled.planned_size < WORTH_COPYING ? 0 : yl_compiled.planned_size;
}

static PD_Status run_setups(char *made) {
  PD_Status status = PD_STATUS_OK;
  yl_block arena = {0};
  int64_t bases[YL_SLOT_INPUTS] = {0};
  bases[YL_SLOT_STORED] = (intptr_t)yl_blob;
  bases[YL_SLOT_MADE] = (intptr_t)made;
  for (size_t index = 0; !status && index < yl_compiled.setup_count; index++) {
    const yl_table *table = yl_compiled.setups + index;
    int64_t *words = yl_table_load(yl_compiled.setups, index);
    status = words ? yl_block_reserve(&arena, table->arena_size) : PD_STATUS_OUT_OF_MEMORY;
    bases[YL_SLOT_ARENA] = (intptr_t)arena.data;
    if (!status) yl_table_run(table, words, bases, NULL);
    free(words);
  }
  yl_block_free(&arena);
  if (yl_compiled.setup_count) yl_blob_release(0, yl_compiled.stored_size);
  return status;
}

static PD_Status load(void) {
  size_t copied = copied_size();
  PD_Status status = yl_block_reserve(&block, copied + yl_compiled.made_size);
  for (size_t done = 0; !status && done < copied; done += COPY_STEP) {
    size_t step = copied - done < COPY_STEP ? copied - done : COPY_STEP;
    memcpy(block.data + done, yl_blob + done, step);
    yl_blob_release(done, step);
  }
  if (!status) status = run_setups(block.data + copied);
  if (status) yl_block_free(&block);
  return status;
}

PD_Status yl_weights_take(int64_t *bases) {
  watch_forks();
  yl_mutex_lock(&mutex);
  PD_Status status = users ? PD_STATUS_OK : load();
  if (!status) {
    users++;
    bases[YL_SLOT_STORED] = copied_size() ? (intptr_t)block.data : (intptr_t)yl_blob;
    bases[YL_SLOT_MADE] = (intptr_t)(block.data + copied_size());
  }
  yl_mutex_unlock(&mutex);
  return status;
}

void yl_weights_drop(void) {
  yl_mutex_lock(&mutex);
  if (!--users) yl_block_free(&block);
  yl_mutex_unlock(&mutex);
}
