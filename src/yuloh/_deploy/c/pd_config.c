/* PD_Config: which model to run, on which device, and with how many threads. */
#include "layer.h"

struct PD_Config {
  char *model_dir, *prog_file, *params_file;
  char *prog_buffer, *params_buffer;
  size_t prog_size, params_size;
  PD_Bool is_released;
  const char *invalidated_by; /* the function, or NULL while the config is valid */
  int32_t threads;
  PD_Bool profile;

  PD_Bool gpu;
  int32_t gpu_id, pool_megabytes;
  PD_PrecisionType gpu_precision;

  yl_notes trt_calls;
  PD_Bool tensorrt, collects_shapes, trt_dynamic_shape, trt_tuned_shape, trt_build_at_runtime, trt_varseqlen, trt_dla;
  char *shape_range_path;

  /* Refused */
  PD_Bool xpu, stream, quantizer, bfloat16, int8;
  char *custom_device;
  int32_t custom_device_id;

  /* Only remembered */
  PD_Bool ir_optim, memory_optim, glog_disabled, fc_padding, cudnn, multi_stream, onednn;
  PD_OneDimArrayCstr *passes;
};

#define BEGIN() yl_begin(__func__, config, "config")

/* Setters return nothing, so one that fails must not leave a config that seems to be in order. */
static int spoil_on_error(PD_Config *config, const char *function) {
  if (PD_GetLastStatus() != PD_STATUS_OK) config->invalidated_by = function;
  return PD_GetLastStatus() == PD_STATUS_OK;
}

static int is_given(PD_Config *config, const char *function, const void *argument, const char *noun) {
  if (!argument) yl_fail(PD_STATUS_INVALID_ARGUMENT, "The %s is NULL.", noun);
  return spoil_on_error(config, function);
}

/* An empty text is stored as NULL. */
static void store(PD_Config *config, const char *function, char **field, const char *text) {
  char *copy = text && *text ? yl_copy_text(text) : NULL;
  free(*field);
  *field = copy;
  spoil_on_error(config, function);
}

static const char *or_empty(const char *text) { return text ? text : ""; }

PD_Config *PD_ConfigCreate(void) {
  yl_begin(__func__, "", "");
  PD_Config *config = yl_zeroed(1, sizeof *config);
  if (!config || !(config->passes = yl_new_texts(0))) {
    free(config);
    return NULL;
  }
  config->pool_megabytes = 100;
  config->ir_optim = config->fc_padding = config->onednn = TRUE;
  return config;
}

static void drop_buffers(PD_Config *config) {
  yl_free(config->prog_buffer);
  yl_free(config->params_buffer);
  config->prog_buffer = config->params_buffer = NULL;
  config->prog_size = config->params_size = 0;
  config->is_released = FALSE;
}

void PD_ConfigDestroy(PD_Config *config) {
  if (!config) return;
  drop_buffers(config);
  free(config->model_dir);
  free(config->prog_file);
  free(config->params_file);
  free(config->custom_device);
  free(config->shape_range_path);
  free(config->trt_calls.words);
  PD_OneDimArrayCstrDestroy(config->passes);
  free(config);
}

/* ---- The model ---- */

static void name_model(PD_Config *config, const char *function, const char *model_dir, const char *prog_file,
                       const char *params_file) {
  /* An argument may be what a getter returned, so the old texts go last. */
  char *old[] = {config->model_dir, config->prog_file, config->params_file};
  config->model_dir = config->prog_file = config->params_file = NULL;
  store(config, function, &config->model_dir, model_dir);
  store(config, function, &config->prog_file, prog_file);
  store(config, function, &config->params_file, params_file);
  for (size_t index = 0; index < 3; index++) free(old[index]);
  drop_buffers(config);
}

void PD_ConfigSetModel(PD_Config *config, const char *prog_file, const char *params_file) {
  if (BEGIN() && is_given(config, __func__, prog_file, "model file's path"))
    name_model(config, __func__, *prog_file ? NULL : config->model_dir, prog_file, params_file);
}

void PD_ConfigSetModelDir(PD_Config *config, const char *model_dir) {
  if (BEGIN() && is_given(config, __func__, model_dir, "model folder's path") && (*model_dir || config->model_dir))
    name_model(config, __func__, model_dir, NULL, NULL);
}

void PD_ConfigSetProgFile(PD_Config *config, const char *prog_file) {
  if (BEGIN() && is_given(config, __func__, prog_file, "model file's path"))
    name_model(config, __func__, *prog_file ? NULL : config->model_dir, prog_file, config->params_file);
}

void PD_ConfigSetParamsFile(PD_Config *config, const char *params_file) {
  if (BEGIN() && is_given(config, __func__, params_file, "parameter file's path"))
    name_model(config, __func__, config->model_dir, config->prog_file, params_file);
}

static char *copy_buffer(const char *buffer, size_t size) {
  char *copy = yl_allocate(size);
  if (copy && size) memcpy(copy, buffer, size);
  return copy;
}

void PD_ConfigSetModelBuffer(PD_Config *config, const char *prog_buffer, size_t prog_size,
                             const char *params_buffer, size_t params_size) {
  if (!BEGIN() || !is_given(config, __func__, prog_buffer, "program buffer")) return;
  if (params_size && !is_given(config, __func__, params_buffer, "parameter buffer")) return;
  name_model(config, __func__, NULL, NULL, NULL);
  config->prog_buffer = copy_buffer(prog_buffer, config->prog_size = prog_size);
  config->params_buffer = copy_buffer(params_buffer, config->params_size = params_size);
  spoil_on_error(config, __func__);
}

void PD_ConfigPartiallyRelease(PD_Config *config) {
  if (!BEGIN() || !config->prog_buffer) return;
  drop_buffers(config);
  config->is_released = TRUE;
}

/* ---- Switches ---- */

#define GETTER(Type, Name, value) \
  Type PD_Config##Name(PD_Config *config) { return BEGIN() ? (value) : 0; }
#define SETTER(Name, parameters, effect) \
  void PD_Config##Name parameters {      \
    if (BEGIN()) effect;                 \
  }
#define SWITCH(Setter, Getter, field)                       \
  SETTER(Setter, (PD_Config *config), config->field = TRUE) \
  GETTER(PD_Bool, Getter, config->field)
#define IGNORED(Name, parameters) \
  void PD_Config##Name parameters { BEGIN(); }

#pragma GCC diagnostic ignored "-Wunused-parameter"

GETTER(const char *, GetModelDir, or_empty(config->model_dir))
GETTER(const char *, GetProgFile, or_empty(config->prog_file))
GETTER(const char *, GetParamsFile, or_empty(config->params_file))
GETTER(PD_Bool, ModelFromMemory, config->prog_buffer || config->is_released)
SETTER(SetInvalid, (PD_Config *config), config->invalidated_by = __func__)
GETTER(PD_Bool, IsValid, !config->invalidated_by)

SETTER(SetCpuMathLibraryNumThreads, (PD_Config *config, int32_t threads),
       config->threads = threads < 1 ? 1 : threads)
GETTER(int32_t, GetCpuMathLibraryNumThreads, config->threads ? config->threads : yl_engine_default_threads())
SWITCH(EnableProfile, ProfileEnabled, profile)

void PD_ConfigEnableUseGpu(PD_Config *config, uint64_t pool_megabytes, int32_t device_id,
                           PD_PrecisionType precision) {
  if (!BEGIN()) return;
  config->gpu = TRUE;
  config->gpu_id = device_id;
  config->gpu_precision = precision;
  config->pool_megabytes = pool_megabytes > INT32_MAX ? INT32_MAX : (int32_t)pool_megabytes;
}
SETTER(DisableGpu, (PD_Config *config), config->gpu = FALSE)
GETTER(PD_Bool, UseGpu, config->gpu)
GETTER(int32_t, GpuDeviceId, config->gpu ? config->gpu_id : 0)
GETTER(int32_t, MemoryPoolInitSizeMb, config->pool_megabytes)
GETTER(float, FractionOfGpuMemoryForPool, 0)

SETTER(EnableXpu,
       (PD_Config *config, int32_t l3_size, PD_Bool l3_locked, PD_Bool autotune, const char *autotune_file,
        const char *precision, PD_Bool adaptive_seqlen, PD_Bool multi_stream),
       config->xpu = TRUE)
GETTER(PD_Bool, UseXpu, config->xpu)
GETTER(int32_t, XpuDeviceId, 0)

void PD_ConfigEnableCustomDevice(PD_Config *config, const char *device_type, int32_t device_id) {
  if (!BEGIN() || !is_given(config, __func__, device_type, "device type")) return;
  store(config, __func__, &config->custom_device, *device_type ? device_type : "unnamed");
  config->custom_device_id = device_id;
}
GETTER(PD_Bool, UseCustomDevice, config->custom_device != NULL)
GETTER(int32_t, CustomDeviceId, config->custom_device_id)
GETTER(char *, CustomDeviceType, yl_copy_text(or_empty(config->custom_device)))

SETTER(SetExecStream, (PD_Config *config, void *stream), config->stream = stream != NULL)

SWITCH(EnableMkldnnQuantizer, MkldnnQuantizerEnabled, quantizer)
SWITCH(EnableMkldnnBfloat16, MkldnnBfloat16Enabled, bfloat16)
SWITCH(EnableOnednnBfloat16, OnednnBfloat16Enabled, bfloat16)
SWITCH(EnableMkldnnInt8, MkldnnInt8Enabled, int8)
SWITCH(EnableOnednnInt8, OnednnInt8Enabled, int8)

SETTER(SwitchIrOptim, (PD_Config *config, PD_Bool on), config->ir_optim = on != 0)
GETTER(PD_Bool, IrOptim, config->ir_optim)
SETTER(EnableMemoryOptim, (PD_Config *config, PD_Bool on), config->memory_optim = on != 0)
GETTER(PD_Bool, MemoryOptimEnabled, config->memory_optim)
SETTER(DisableFCPadding, (PD_Config *config), config->fc_padding = FALSE)
GETTER(PD_Bool, UseFcPadding, config->fc_padding)
SWITCH(DisableGlogInfo, GlogInfoDisabled, glog_disabled)
SWITCH(EnableCudnn, CudnnEnabled, cudnn)
SWITCH(EnableGpuMultiStream, ThreadLocalStreamEnabled, multi_stream)
SWITCH(EnableMKLDNN, MkldnnEnabled, onednn)
SWITCH(EnableONEDNN, OnednnEnabled, onednn)
GETTER(PD_Bool, ONNXRuntimeEnabled, FALSE)

IGNORED(SwitchIrDebug, (PD_Config *config, PD_Bool on))
IGNORED(SetMkldnnCacheCapacity, (PD_Config *config, int32_t capacity))
IGNORED(SetOnednnCacheCapacity, (PD_Config *config, int32_t capacity))
IGNORED(SetMkldnnOp, (PD_Config *config, size_t count, const char **ops))
IGNORED(SetOnednnOp, (PD_Config *config, size_t count, const char **ops))
IGNORED(SetBfloat16Op, (PD_Config *config, size_t count, const char **ops))
IGNORED(EnableONNXRuntime, (PD_Config *config))
IGNORED(DisableONNXRuntime, (PD_Config *config))
IGNORED(EnableORTOptimization, (PD_Config *config))

/* ---- TensorRT. Each call is noted, and checked when a predictor is created. ---- */

static void note_call(PD_Config *config, const char *function, const char *method, const char *text, size_t count,
                      const int64_t *numbers) {
  yl_note(&config->trt_calls, 'm', method);
  if (text) yl_note(&config->trt_calls, 't', text);
  for (size_t index = 0; index < count; index++) yl_note_integer(&config->trt_calls, numbers[index]);
  spoil_on_error(config, function);
}

void PD_ConfigEnableTensorRtEngine(PD_Config *config, int64_t workspace_size, int32_t max_batch_size,
                                   int32_t min_subgraph_size, PD_PrecisionType precision, PD_Bool use_static,
                                   PD_Bool use_calib_mode) {
  if (!BEGIN()) return;
  config->tensorrt = TRUE;
  int64_t numbers[] = {workspace_size, max_batch_size, min_subgraph_size, precision, use_static, use_calib_mode};
  note_call(config, __func__, "enable_tensorrt_engine", NULL, 6, numbers);
}

void PD_ConfigSetTrtDynamicShapeInfo(PD_Config *config, size_t count, const char **names, size_t *ranks,
                                     int32_t **min_shapes, int32_t **max_shapes, int32_t **optim_shapes,
                                     PD_Bool disable_plugin_fp16) {
  if (!BEGIN()) return;
  int has_lists = !count || (names && ranks && min_shapes && max_shapes && optim_shapes);
  if (!is_given(config, __func__, has_lists ? config : NULL, "list of names, ranks or shapes")) return;
  config->trt_dynamic_shape = count > 0;
  yl_note(&config->trt_calls, 'm', "set_trt_dynamic_shape_info");
  for (size_t index = 0; index < count; index++) {
    yl_note(&config->trt_calls, 't', names[index]);
    yl_note_shape(&config->trt_calls, ranks[index], min_shapes[index]);
    yl_note_shape(&config->trt_calls, ranks[index], max_shapes[index]);
    yl_note_shape(&config->trt_calls, ranks[index], optim_shapes[index]);
  }
  spoil_on_error(config, __func__);
}

void PD_ConfigCollectShapeRangeInfo(PD_Config *config, const char *path) {
  if (!BEGIN()) return;
  config->collects_shapes = TRUE;
  note_call(config, __func__, "collect_shape_range_info", or_empty(path), 0, NULL);
  store(config, __func__, &config->shape_range_path, path);
}

void PD_ConfigEnableTunedTensorRtDynamicShape(PD_Config *config, const char *path, PD_Bool allow_build) {
  if (!BEGIN()) return;
  config->trt_tuned_shape = TRUE;
  config->trt_build_at_runtime = allow_build != 0;
  note_call(config, __func__, "enable_tuned_tensorrt_dynamic_shape", or_empty(path), 1, &(int64_t){allow_build});
  store(config, __func__, &config->shape_range_path, path);
}

void PD_ConfigDisableTensorRtOPs(PD_Config *config, size_t count, const char **ops) {
  if (!BEGIN() || (count && !is_given(config, __func__, ops, "list of ops"))) return;
  yl_note(&config->trt_calls, 'm', "exp_disable_tensorrt_ops");
  for (size_t index = 0; index < count; index++) yl_note(&config->trt_calls, 't', ops[index]);
  spoil_on_error(config, __func__);
}

void PD_ConfigEnableTensorRtDla(PD_Config *config, int32_t dla_core) {
  if (!BEGIN()) return;
  config->trt_dla = TRUE;
  note_call(config, __func__, "enable_tensorrt_dla", NULL, 1, &(int64_t){dla_core});
}

void PD_ConfigEnableVarseqlen(PD_Config *config) {
  if (!BEGIN()) return;
  config->trt_varseqlen = TRUE;
  note_call(config, __func__, "enable_tensorrt_varseqlen", NULL, 0, NULL);
}

SETTER(SetOptimCacheDir, (PD_Config *config, const char *folder),
       note_call(config, __func__, "set_optim_cache_dir", or_empty(folder), 0, NULL))
GETTER(PD_Bool, TensorRtEngineEnabled, config->tensorrt)
GETTER(PD_Bool, TensorRtDynamicShapeEnabled, config->trt_dynamic_shape)
GETTER(PD_Bool, ShapeRangeInfoCollected, config->collects_shapes)
GETTER(const char *, ShapeRangeInfoPath, or_empty(config->shape_range_path))
GETTER(PD_Bool, TunedTensorRtDynamicShape, config->trt_tuned_shape)
GETTER(PD_Bool, TrtAllowBuildAtRuntime, config->trt_build_at_runtime)
GETTER(PD_Bool, TensorRtDlaEnabled, config->trt_dla)
GETTER(PD_Bool, TensorRtOssEnabled, config->trt_varseqlen)

/* ---- The list of passes, none of which is run ---- */

/* Positions count Paddle's own passes, which are not here, so any position is accepted. */
static void insert_pass(PD_Config *config, size_t index, const char *pass) {
  PD_OneDimArrayCstr *passes = config->passes;
  if (!pass) {
    yl_fail(PD_STATUS_INVALID_ARGUMENT, "The pass's name is NULL.");
    return;
  }
  if (index > passes->size) index = passes->size;
  char *name = yl_copy_text(pass), **longer = yl_zeroed(passes->size + 1, sizeof *longer);
  if (!name || !longer) {
    free(name);
    free(longer);
    return;
  }
  for (size_t old = 0; old < passes->size; old++) longer[old + (old >= index)] = passes->data[old];
  longer[index] = name;
  free(passes->data);
  passes->data = longer;
  passes->size++;
}

SETTER(InsertPass, (PD_Config *config, size_t index, const char *pass), insert_pass(config, index, pass))
SETTER(AppendPass, (PD_Config *config, const char *pass), insert_pass(config, config->passes->size, pass))

void PD_ConfigDeletePass(PD_Config *config, const char *pass) {
  if (!BEGIN() || !pass) return;
  size_t kept = 0;
  for (size_t index = 0; index < config->passes->size; index++) {
    char *name = config->passes->data[index];
    if (strcmp(name, pass))
      config->passes->data[kept++] = name;
    else
      free(name);
  }
  config->passes->size = kept;
}

PD_OneDimArrayCstr *PD_ConfigAllPasses(PD_Config *config) {
  PD_OneDimArrayCstr *copy = BEGIN() ? yl_new_texts(config->passes->size) : NULL;
  for (size_t index = 0; copy && index < copy->size; index++) {
    if (!(copy->data[index] = yl_copy_text(config->passes->data[index]))) {
      PD_OneDimArrayCstrDestroy(copy);
      return NULL;
    }
  }
  return copy;
}

/* ---- What takes effect ---- */

PD_Cstr *PD_ConfigSummary(PD_Config *config) {
  if (!BEGIN()) return NULL;
  char place[32] = "Place(cpu)", threads[16];
  if (config->gpu) snprintf(place, sizeof place, "Place(gpu:%d)", (int)config->gpu_id);
  snprintf(threads, sizeof threads, "%d", (int)(config->threads ? config->threads : yl_engine_default_threads()));
  const char *rows[][2] = {{"model_dir", config->model_dir},
                           {"model_file", config->prog_file},
                           {"params_file", config->params_file},
                           {"model_from_memory", config->prog_buffer ? "True" : NULL},
                           {"place", place},
                           {"cpu_math_thread", threads}};
  const size_t count = sizeof rows / sizeof *rows;
  size_t capacity = 1, used = 0;
  for (size_t row = 0; row < count; row++) capacity += 20 + strlen(or_empty(rows[row][1]));
  char *text = yl_zeroed(capacity, 1);
  if (!text) return NULL;
  for (size_t row = 0; row < count; row++)
    if (rows[row][1]) used += (size_t)sprintf(text + used, "%-18s %s\n", rows[row][0], rows[row][1]);
  PD_Cstr *summary = yl_new_cstr(text);
  free(text);
  return summary;
}

static const char *refusal(const PD_Config *config) {
  if (config->xpu) return "EnableXpu: yuloh has no XPU back end";
  if (config->custom_device) return "EnableCustomDevice: yuloh has no back end for custom devices";
  if (config->bfloat16) return "EnableMkldnnBfloat16: yuloh does not lower a model's precision to bfloat16";
  if (config->int8) return "EnableMkldnnInt8: a quantised model needs no switch, and others stay in floats";
  if (config->quantizer) return "EnableMkldnnQuantizer: yuloh quantises with `yuloh convert --int8`";
  if (config->gpu && config->stream) return "SetExecStream: yuloh runs on streams of its own";
  return NULL;
}

PD_Status yl_config_options(const PD_Config *config, yl_options *options) {
  if (config->invalidated_by)
    return yl_fail(PD_STATUS_INVALID_ARGUMENT, "A call of %s left the config invalid.", config->invalidated_by);
  if (config->is_released)
    return yl_fail(PD_STATUS_INVALID_ARGUMENT, "PartiallyRelease has freed the config's model. Set it again.");
  if (refusal(config))
    return yl_fail(PD_STATUS_UNSUPPORTED, "%s. The model runs without this call.", refusal(config));
  if (config->gpu && config->gpu_precision != PD_PRECISION_FLOAT32)
    return yl_fail(PD_STATUS_UNSUPPORTED, "EnableUseGpu: yuloh does not lower a model's precision. Use float32.");
  if (config->gpu && config->gpu_id < 0)
    return yl_fail(PD_STATUS_INVALID_ARGUMENT, "EnableUseGpu: there is no device %d.", (int)config->gpu_id);
  *options = (yl_options){.model_dir = config->model_dir,
                          .prog_file = config->prog_file,
                          .params_file = config->params_file,
                          .prog_buffer = config->prog_buffer,
                          .prog_size = config->prog_size,
                          .params_buffer = config->params_buffer,
                          .params_size = config->params_size,
                          .threads = config->threads,
                          .gpu = config->gpu ? config->gpu_id : -1,
                          .profile = config->profile,
                          .tensorrt = config->tensorrt || config->collects_shapes,
                          .tensorrt_calls = config->trt_calls};
  return PD_STATUS_OK;
}
