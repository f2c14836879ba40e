/* What the PD_* layer needs from whatever runs the model. Each library links one implementation.
 *
 * The layer checks arguments, owns the inputs' memory and serialises the calls on each engine. Different
 * engines, clones included, are called from different threads at once, and are destroyed in any order.
 * A function that fails calls yl_fail and returns its result, or NULL.
 */
#ifndef YULOH_ENGINE_H
#define YULOH_ENGINE_H

#include "pd_inference_api.h"

#define YL_ALIGNMENT 64
#define YL_MAX_RANK 32

typedef struct yl_engine yl_engine;

/* Calls to repeat on Python's Config, as words that each end in a zero byte. A word's first letter says what
 * the rest is: m a method's name, t a text, i an integer, s a shape with a space before each size. */
typedef struct {
  char *words;
  size_t size;
} yl_notes;

/* What a config asks for. It names a folder, files, buffers or no model at all; the rest are NULL.
 * Nothing in it outlives yl_engine_create. */
typedef struct {
  const char *model_dir;
  const char *prog_file;
  const char *params_file;
  const char *prog_buffer;
  size_t prog_size;
  const char *params_buffer;
  size_t params_size;
  int32_t threads; /* 0 asks for the default */
  int32_t gpu;     /* a device's index, or -1 for the CPU */
  int32_t profile;
  int32_t tensorrt; /* whether its engine is enabled, or shapes are collected for it */
  yl_notes tensorrt_calls;
} yl_options;

/* An input or output as the model declares it. */
typedef struct {
  const char *name;
  PD_DataType dtype;    /* PD_DATA_UNK if it is not declared */
  int32_t rank;         /* -1 if it is not declared */
  const int64_t *shape; /* -1 for an open size */
} yl_port;

typedef struct {
  size_t input_count;
  const yl_port *inputs;
  size_t output_count;
  const yl_port *outputs;
} yl_model;

/* One level of a LoD. */
typedef struct {
  size_t count;
  const size_t *offsets;
} yl_level;

/* A dense, row-major tensor. */
typedef struct {
  PD_DataType dtype;
  int32_t rank;
  const int64_t *shape;
  void *data;
  size_t level_count;
  const yl_level *levels;
} yl_value;

/* Implemented by each library. */

yl_engine *yl_engine_create(const yl_options *options);
yl_engine *yl_engine_clone(yl_engine *engine);
void yl_engine_destroy(yl_engine *engine);

/* The result lasts as long as the engine. */
const yl_model *yl_engine_model(const yl_engine *engine);

/* There is a value for each port, in order. Inputs have the declared dtype and rank, any sizes, and a
 * well-formed LoD or none. Their data is never NULL, is aligned to YL_ALIGNMENT unless the caller shared
 * its own (then to an element), and must not be written.
 *
 * `outputs` arrives zeroed. All that it then points to is the engine's, must not alias an input, and lasts
 * until the next run, yl_engine_clear or yl_engine_destroy. Callers read it in place. */
PD_Status yl_engine_run(yl_engine *engine, const yl_value *inputs, yl_value *outputs);

/* The last run's outputs are no longer needed. */
void yl_engine_clear(yl_engine *engine);

/* Give back spare memory, but not the outputs, and return how many bytes. */
uint64_t yl_engine_shrink(yl_engine *engine);

/* How many threads a run uses when the config does not say. */
int32_t yl_engine_default_threads(void);

/* Implemented by the layer. */

/* Set this thread's last error, as printf would, and return `status`: PD_STATUS_INVALID_ARGUMENT,
 * PD_STATUS_BAD_MODEL, PD_STATUS_UNSUPPORTED, PD_STATUS_OUT_OF_MEMORY or PD_STATUS_INTERNAL. */
PD_Status yl_fail(PD_Status status, const char *format, ...);

size_t yl_dtype_size(PD_DataType dtype);
const char *yl_dtype_name(PD_DataType dtype);

/* Write "[1, 3, 48, 192]" to `text`, cut to fit, and return `text`. */
const char *yl_shape_text(char *text, size_t capacity, int32_t rank, const int64_t *shape);

/* Memory aligned to YL_ALIGNMENT. On failure the error is set and the result is NULL. */
void *yl_allocate(size_t bytes);
void yl_free(void *memory);

#endif
