/* A compiled model, as description.py writes it, and what the files of its runtime share.
 * The build defines where things lie in a table and among its bases: YL_HEADER_WORDS, YL_SLOT_ARENA... */
#ifndef YULOH_PROGRAM_H
#define YULOH_PROGRAM_H

#include "engine.h"

typedef void (*yl_function)(void);

/* A part of yl_blob. */
typedef struct {
  size_t start, size;
} yl_span;

/* Words of kernel calls, and then the start and end of each segment of them that is to be run.
 * Tables come in lists. The patch turns the table before, or for the first one zeros, into this one. */
typedef struct {
  yl_span patch;
  size_t words, segments, arena_size;
} yl_table;

typedef struct {
  PD_DataType dtype;
  int32_t rank;
  const int64_t *shape;
  size_t start; /* of an output, among the outputs */
} yl_tensor;

/* How to run one set of input shapes. */
typedef struct {
  const yl_tensor *inputs, *outputs;
  size_t outputs_size;
  const yl_table *tables; /* one for each yl_team */
} yl_plan;

/* The most threads that a table has scratch memory for, and how many words a team of them takes. */
typedef struct {
  int32_t threads;
  size_t words;
} yl_team;

/* The message for data that a kernel found wrong. Unless `after` is NULL, the value goes between. */
typedef struct {
  const char *before, *after;
} yl_check;

/* See Feature in toolchains.py. */
typedef struct {
  const char *name;
  uint32_t leaf, subleaf, word, bit, state;
} yl_feature;

typedef struct {
  uint64_t size, hash;
} yl_fingerprint;

typedef struct {
  yl_model model;
  const char *takes_lod; /* for each input */
  size_t plan_count;
  const yl_plan *plans;
  size_t team_count;
  const yl_team *teams;
  const yl_check *checks;
  const yl_function *kernels;
  struct {
    yl_function run_alone, start, lead, stop, walk, work;
  } runner;

  /* The blob starts with the stored weights, and plans read the first `planned_size` bytes of those.
   * The setups run once. They may read them all, and make further weights. */
  size_t stored_size, planned_size, made_size;
  size_t setup_count;
  const yl_table *setups;

  const char *target;
  size_t feature_count;
  const yl_feature *features;

  const char *name; /* of the model's file */
  yl_fingerprint program, params;
  size_t parameter_file_count;
  const char *const *parameter_files;
} yl_program;

extern const yl_program yl_compiled;
extern const unsigned char yl_blob[];

/* identity.c: refuse options that name any other model. */
PD_Status yl_check_identity(const yl_options *options);

/* machine.c */

/* Refuse a processor or system that cannot run the kernels. */
PD_Status yl_check_processor(void);
/* Refuse a YULOH_NUM_THREADS that is no count. */
PD_Status yl_check_environment(void);

/* Memory for kernels to work in. A large block gets huge pages where the system has them. */
typedef struct {
  char *data;
  size_t size;
} yl_block;

/* Make the block at least `size` bytes. Its contents are lost if it grows. */
PD_Status yl_block_reserve(yl_block *block, size_t size);
void yl_block_free(yl_block *block);
/* Let a part of the blob take no memory until it is next read. */
void yl_blob_release(size_t start, size_t size);

/* tables.c */

/* Return the words of one table in a list, to pass to free. */
int64_t *yl_table_load(const yl_table *list, size_t index);
/* Without a team, this thread runs it alone. */
void yl_table_run(const yl_table *table, const int64_t *words, const int64_t *bases, int64_t *team);

/* weights.c: every engine in a process shares one copy. */

/* Enter the weights among `bases`, and keep them until the matching yl_weights_drop. */
PD_Status yl_weights_take(int64_t *bases);
void yl_weights_drop(void);
/* How many forks lie between this process and the one that first took the weights. */
unsigned long yl_fork_count(void);

#endif
