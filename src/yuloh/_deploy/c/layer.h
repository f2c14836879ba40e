/* What the files of the PD_* layer share. */
#ifndef YULOH_LAYER_H
#define YULOH_LAYER_H

#include <stdlib.h>
#include <string.h>

#include "engine.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
typedef SRWLOCK yl_mutex;
#define yl_mutex_init(mutex) InitializeSRWLock(mutex)
#define yl_mutex_lock(mutex) AcquireSRWLockExclusive(mutex)
#define yl_mutex_unlock(mutex) ReleaseSRWLockExclusive(mutex)
#define yl_mutex_destroy(mutex) ((void)(mutex))
#else
#include <pthread.h>
typedef pthread_mutex_t yl_mutex;
#define yl_mutex_init(mutex) pthread_mutex_init(mutex, NULL)
#define yl_mutex_lock(mutex) pthread_mutex_lock(mutex)
#define yl_mutex_unlock(mutex) pthread_mutex_unlock(mutex)
#define yl_mutex_destroy(mutex) pthread_mutex_destroy(mutex)
#endif

/* An input or output of a predictor. Handles point here. */
typedef struct {
  char *name;
  const yl_port *port;
  const char *role; /* "Input" or "Output" */
  int is_input;
  yl_value *value; /* Its rank is -1 while it has no shape, and its data NULL while it has none. */

  /* Inputs only */
  int64_t shape[YL_MAX_RANK];
  void *buffer;
  size_t capacity; /* of the buffer, in bytes */
  size_t filled;   /* how many elements the data holds */
  int lasts_one_run; /* The data is a copy of an output that the caller shared. */
  /* Setters return nothing, so a run must not go ahead on the old data after one has failed. */
  char *data_error, *lod_error;

  /* Outputs only: the caller's memory, which each run copies to. */
  void *shared;
  size_t shared_count;
  PD_DataType shared_dtype;
} yl_slot;

struct PD_Predictor {
  yl_mutex mutex;
  size_t references; /* The caller has one, and each handle has one. */
  yl_engine *engine; /* NULL once the caller has destroyed the predictor */
  size_t input_count, output_count;
  yl_slot *slots;   /* inputs, then outputs */
  yl_value *values; /* in the same order */
};

struct PD_Tensor {
  PD_Predictor *predictor;
  yl_slot *slot;
};

/* pd_errors.c */

/* Start a public call: clear the last error, or set it and return 0 if `handle` is NULL. */
int yl_begin(const char *function, const void *handle, const char *noun);

/* pd_arrays.c. Each sets the error and returns NULL when memory runs out. */

void *yl_zeroed(size_t count, size_t size);
char *yl_copy_text(const char *text);
PD_Cstr *yl_new_cstr(const char *text);
/* These arrays have zeroed elements. */
PD_OneDimArrayInt32 *yl_new_int32s(size_t size);
PD_OneDimArrayInt64 *yl_new_int64s(size_t size);
PD_OneDimArraySize *yl_new_sizes(size_t size);
PD_OneDimArrayCstr *yl_new_texts(size_t size);
PD_TwoDimArraySize *yl_new_rows(size_t size);
PD_IOInfos *yl_new_infos(size_t size);

/* pd_notes.c. Each adds a word, or sets the error. */

void yl_note(yl_notes *notes, char kind, const char *text);
void yl_note_integer(yl_notes *notes, int64_t number);
void yl_note_shape(yl_notes *notes, size_t rank, const int32_t *shape);

/* pd_config.c */

/* Fill in `options`, which then points into the config, or refuse it. */
PD_Status yl_config_options(const PD_Config *config, yl_options *options);

/* pd_predictor.c */

/* Start a public call and lock the predictor. */
int yl_predictor_enter(const char *function, PD_Predictor *predictor);
/* Drop a reference to a locked predictor, and unlock or free it. */
void yl_predictor_release(PD_Predictor *predictor);

/* pd_tensor.c */

PD_Status yl_input_check(const yl_slot *slot);
PD_Status yl_output_deliver(const yl_slot *slot);
/* Free the memory of a slot, but not its name. */
void yl_slot_free(yl_slot *slot);

#endif
