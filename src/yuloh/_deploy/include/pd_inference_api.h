/* yuloh's C inference interface. It is C99, and source-compatible with Paddle 3.3's.
 *
 * No call aborts. One that fails returns NULL, FALSE or 0, and sets the calling thread's last error.
 * A result that is not const belongs to the caller, who passes it to its type's Destroy function.
 * Every Destroy function accepts NULL.
 */
#ifndef YULOH_PD_INFERENCE_API_H
#define YULOH_PD_INFERENCE_API_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#if defined(_WIN32) && defined(PD_BUILDING_LIBRARY)
#define PD_API __declspec(dllexport)
#elif defined(_WIN32)
#define PD_API __declspec(dllimport)
#else
#define PD_API __attribute__((visibility("default")))
#endif

/* Programs written for Paddle may use these. */
#define PADDLE_CAPI_EXPORT PD_API
#define __pd_give
#define __pd_take
#define __pd_keep
#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Types ---- */

typedef struct PD_Config PD_Config;
typedef struct PD_Predictor PD_Predictor;
typedef struct PD_Tensor PD_Tensor;

typedef int8_t PD_Bool;

typedef int32_t PD_PrecisionType;
enum { PD_PRECISION_FLOAT32, PD_PRECISION_INT8, PD_PRECISION_HALF };

typedef int32_t PD_PlaceType;
enum { PD_PLACE_UNK = -1, PD_PLACE_CPU, PD_PLACE_GPU, PD_PLACE_XPU };

typedef int32_t PD_DataType;
enum {
  PD_DATA_UNK = -1,
  PD_DATA_FLOAT32,
  PD_DATA_INT32,
  PD_DATA_INT64,
  PD_DATA_UINT8,
  PD_DATA_INT8,
  /* Paddle's C interface lacks the rest. */
  PD_DATA_FLOAT16,
  PD_DATA_BOOL,
  PD_DATA_FLOAT64,
  PD_DATA_BFLOAT16
};

typedef struct PD_OneDimArrayInt32 { size_t size; int32_t *data; } PD_OneDimArrayInt32;
typedef struct PD_OneDimArrayInt64 { size_t size; int64_t *data; } PD_OneDimArrayInt64;
typedef struct PD_OneDimArraySize { size_t size; size_t *data; } PD_OneDimArraySize;
typedef struct PD_OneDimArrayCstr { size_t size; char **data; } PD_OneDimArrayCstr;
typedef struct PD_TwoDimArraySize { size_t size; PD_OneDimArraySize **data; } PD_TwoDimArraySize;
typedef struct PD_Cstr { size_t size; /* counts the final NUL */ char *data; } PD_Cstr;
typedef struct PD_IOInfo { PD_Cstr *name; PD_OneDimArrayInt64 *shape; PD_DataType dtype; } PD_IOInfo;
typedef struct PD_IOInfos { size_t size; PD_IOInfo **io_info; } PD_IOInfos;

PD_API void PD_OneDimArrayInt32Destroy(PD_OneDimArrayInt32 *array);
PD_API void PD_OneDimArrayInt64Destroy(PD_OneDimArrayInt64 *array);
PD_API void PD_OneDimArraySizeDestroy(PD_OneDimArraySize *array);
PD_API void PD_OneDimArrayCstrDestroy(PD_OneDimArrayCstr *array);
PD_API void PD_TwoDimArraySizeDestroy(PD_TwoDimArraySize *array);
PD_API void PD_CstrDestroy(PD_Cstr *text);
PD_API void PD_IOInfoDestroy(PD_IOInfo *info);
PD_API void PD_IOInfosDestroy(PD_IOInfos *infos);

/* The Paddle release that the library follows, as "key: value" lines. */
PD_API const char *PD_GetVersion(void);

/* ---- Errors. Paddle has none of these. ---- */

typedef int32_t PD_Status;
enum {
  PD_STATUS_OK,
  PD_STATUS_INVALID_ARGUMENT, /* a wrong call, or data that the model cannot take */
  PD_STATUS_BAD_MODEL,        /* a missing, damaged or mismatched model */
  PD_STATUS_UNSUPPORTED,      /* a switch, op or processor that this library cannot serve */
  PD_STATUS_OUT_OF_MEMORY,
  PD_STATUS_INTERNAL /* a broken installation, or a fault in the library */
};

/* How this thread's latest call went. Destroy functions and the three functions here do not count. */
PD_API PD_Status PD_GetLastStatus(void);
/* Why it failed, or "". The text lasts until this thread's next call. */
PD_API const char *PD_GetLastError(void);
/* Errors also go to stderr, for programs that never ask. Switch that for this thread; returns the old state. */
PD_API PD_Bool PD_SetErrorLogging(PD_Bool on);

/* ---- Config ---- */

PD_API PD_Config *PD_ConfigCreate(void);
PD_API void PD_ConfigDestroy(PD_Config *config);
PD_API PD_Cstr *PD_ConfigSummary(PD_Config *config);

/* The last call that names a model decides which one is loaded. Paths and buffers are copied.
 * Empty files' paths leave a folder as it is, and an empty folder's path leaves the files. */
PD_API void PD_ConfigSetModel(PD_Config *config, const char *prog_file, const char *params_file);
PD_API void PD_ConfigSetModelDir(PD_Config *config, const char *model_dir);
PD_API void PD_ConfigSetProgFile(PD_Config *config, const char *prog_file);
PD_API void PD_ConfigSetParamsFile(PD_Config *config, const char *params_file);
PD_API void PD_ConfigSetModelBuffer(PD_Config *config, const char *prog_buffer, size_t prog_size,
                                    const char *params_buffer, size_t params_size);
PD_API const char *PD_ConfigGetModelDir(PD_Config *config);
PD_API const char *PD_ConfigGetProgFile(PD_Config *config);
PD_API const char *PD_ConfigGetParamsFile(PD_Config *config);
PD_API PD_Bool PD_ConfigModelFromMemory(PD_Config *config);
/* Free the copies of the buffers. The config then makes no more predictors until it names a model again. */
PD_API void PD_ConfigPartiallyRelease(PD_Config *config);
/* A config is also invalid once a call on it has failed. An invalid one makes no predictor. */
PD_API void PD_ConfigSetInvalid(PD_Config *config);
PD_API PD_Bool PD_ConfigIsValid(PD_Config *config);

/* Less than 1 means 1. The default is every usable core. */
PD_API void PD_ConfigSetCpuMathLibraryNumThreads(PD_Config *config, int32_t threads);
PD_API int32_t PD_ConfigGetCpuMathLibraryNumThreads(PD_Config *config);

PD_API void PD_ConfigEnableProfile(PD_Config *config);
PD_API PD_Bool PD_ConfigProfileEnabled(PD_Config *config);

/* Memory is taken as needed, whatever the pool's size. Only PD_PRECISION_FLOAT32 is served. */
PD_API void PD_ConfigEnableUseGpu(PD_Config *config, uint64_t pool_megabytes, int32_t device_id,
                                  PD_PrecisionType precision);
PD_API void PD_ConfigDisableGpu(PD_Config *config);
PD_API PD_Bool PD_ConfigUseGpu(PD_Config *config);
PD_API int32_t PD_ConfigGpuDeviceId(PD_Config *config);
PD_API int32_t PD_ConfigMemoryPoolInitSizeMb(PD_Config *config);
PD_API float PD_ConfigFractionOfGpuMemoryForPool(PD_Config *config);

/* TensorRT, as in Python. A library that was compiled ahead of time refuses the engine and the collecting. */
PD_API void PD_ConfigEnableTensorRtEngine(PD_Config *config, int64_t workspace_size, int32_t max_batch_size,
                                          int32_t min_subgraph_size, PD_PrecisionType precision,
                                          PD_Bool use_static, PD_Bool use_calib_mode);
PD_API PD_Bool PD_ConfigTensorRtEngineEnabled(PD_Config *config);
PD_API void PD_ConfigCollectShapeRangeInfo(PD_Config *config, const char *path);
PD_API PD_Bool PD_ConfigShapeRangeInfoCollected(PD_Config *config);
PD_API const char *PD_ConfigShapeRangeInfoPath(PD_Config *config);
PD_API void PD_ConfigSetOptimCacheDir(PD_Config *config, const char *folder);
PD_API void PD_ConfigSetTrtDynamicShapeInfo(PD_Config *config, size_t count, const char **names, size_t *ranks,
                                            int32_t **min_shapes, int32_t **max_shapes,
                                            int32_t **optim_shapes, PD_Bool disable_plugin_fp16);
PD_API PD_Bool PD_ConfigTensorRtDynamicShapeEnabled(PD_Config *config);
PD_API void PD_ConfigEnableTunedTensorRtDynamicShape(PD_Config *config, const char *path,
                                                     PD_Bool allow_build_at_runtime);
PD_API PD_Bool PD_ConfigTunedTensorRtDynamicShape(PD_Config *config);
PD_API PD_Bool PD_ConfigTrtAllowBuildAtRuntime(PD_Config *config);
PD_API void PD_ConfigDisableTensorRtOPs(PD_Config *config, size_t count, const char **ops);
PD_API void PD_ConfigEnableVarseqlen(PD_Config *config);
PD_API PD_Bool PD_ConfigTensorRtOssEnabled(PD_Config *config);
PD_API void PD_ConfigEnableTensorRtDla(PD_Config *config, int32_t dla_core);
PD_API PD_Bool PD_ConfigTensorRtDlaEnabled(PD_Config *config);

/* These would change the device or the results, so PD_PredictorCreate refuses a config that has one. */
PD_API void PD_ConfigEnableXpu(PD_Config *config, int32_t l3_size, PD_Bool l3_locked, PD_Bool conv_autotune,
                               const char *conv_autotune_file, const char *encoder_precision,
                               PD_Bool encoder_adaptive_seqlen, PD_Bool multi_stream);
PD_API PD_Bool PD_ConfigUseXpu(PD_Config *config);
PD_API int32_t PD_ConfigXpuDeviceId(PD_Config *config);
PD_API void PD_ConfigEnableCustomDevice(PD_Config *config, const char *device_type, int32_t device_id);
PD_API PD_Bool PD_ConfigUseCustomDevice(PD_Config *config);
PD_API int32_t PD_ConfigCustomDeviceId(PD_Config *config);
PD_API char *PD_ConfigCustomDeviceType(PD_Config *config); /* The caller passes it to free. */
PD_API void PD_ConfigSetExecStream(PD_Config *config, void *stream);
PD_API void PD_ConfigEnableMkldnnQuantizer(PD_Config *config);
PD_API PD_Bool PD_ConfigMkldnnQuantizerEnabled(PD_Config *config);
PD_API void PD_ConfigEnableMkldnnBfloat16(PD_Config *config);
PD_API void PD_ConfigEnableOnednnBfloat16(PD_Config *config);
PD_API PD_Bool PD_ConfigMkldnnBfloat16Enabled(PD_Config *config);
PD_API PD_Bool PD_ConfigOnednnBfloat16Enabled(PD_Config *config);
PD_API void PD_ConfigEnableMkldnnInt8(PD_Config *config);
PD_API void PD_ConfigEnableOnednnInt8(PD_Config *config);
PD_API PD_Bool PD_ConfigMkldnnInt8Enabled(PD_Config *config);
PD_API PD_Bool PD_ConfigOnednnInt8Enabled(PD_Config *config);

/* There is one optimised path, so the rest change nothing. Their getters remember them. */
PD_API void PD_ConfigSwitchIrOptim(PD_Config *config, PD_Bool on);
PD_API PD_Bool PD_ConfigIrOptim(PD_Config *config);
PD_API void PD_ConfigSwitchIrDebug(PD_Config *config, PD_Bool on);
PD_API void PD_ConfigEnableMemoryOptim(PD_Config *config, PD_Bool on);
PD_API PD_Bool PD_ConfigMemoryOptimEnabled(PD_Config *config);
PD_API void PD_ConfigDisableGlogInfo(PD_Config *config);
PD_API PD_Bool PD_ConfigGlogInfoDisabled(PD_Config *config);
PD_API void PD_ConfigDisableFCPadding(PD_Config *config);
PD_API PD_Bool PD_ConfigUseFcPadding(PD_Config *config);
PD_API void PD_ConfigEnableCudnn(PD_Config *config);
PD_API PD_Bool PD_ConfigCudnnEnabled(PD_Config *config);
PD_API void PD_ConfigEnableGpuMultiStream(PD_Config *config);
PD_API PD_Bool PD_ConfigThreadLocalStreamEnabled(PD_Config *config);

PD_API void PD_ConfigAppendPass(PD_Config *config, const char *pass);
PD_API void PD_ConfigInsertPass(PD_Config *config, size_t index, const char *pass);
PD_API void PD_ConfigDeletePass(PD_Config *config, const char *pass);
PD_API PD_OneDimArrayCstr *PD_ConfigAllPasses(PD_Config *config); /* The list starts empty. */

PD_API void PD_ConfigEnableMKLDNN(PD_Config *config);
PD_API void PD_ConfigEnableONEDNN(PD_Config *config);
PD_API PD_Bool PD_ConfigMkldnnEnabled(PD_Config *config);
PD_API PD_Bool PD_ConfigOnednnEnabled(PD_Config *config);
PD_API void PD_ConfigSetMkldnnCacheCapacity(PD_Config *config, int32_t capacity);
PD_API void PD_ConfigSetOnednnCacheCapacity(PD_Config *config, int32_t capacity);
PD_API void PD_ConfigSetMkldnnOp(PD_Config *config, size_t count, const char **ops);
PD_API void PD_ConfigSetOnednnOp(PD_Config *config, size_t count, const char **ops);
PD_API void PD_ConfigSetBfloat16Op(PD_Config *config, size_t count, const char **ops);

PD_API void PD_ConfigEnableONNXRuntime(PD_Config *config);
PD_API void PD_ConfigDisableONNXRuntime(PD_Config *config);
PD_API void PD_ConfigEnableORTOptimization(PD_Config *config);
PD_API PD_Bool PD_ConfigONNXRuntimeEnabled(PD_Config *config); /* Always FALSE. */

/* ---- Predictor. It serves one call at a time: give each thread a clone. ---- */

/* The config stays the caller's. It may be used again, or destroyed at once. */
PD_API PD_Predictor *PD_PredictorCreate(PD_Config *config);
/* A clone has its own tensors and shares the weights. It may outlive its original. */
PD_API PD_Predictor *PD_PredictorClone(PD_Predictor *predictor);
PD_API void PD_PredictorDestroy(PD_Predictor *predictor);

PD_API size_t PD_PredictorGetInputNum(PD_Predictor *predictor);
PD_API size_t PD_PredictorGetOutputNum(PD_Predictor *predictor);
PD_API PD_OneDimArrayCstr *PD_PredictorGetInputNames(PD_Predictor *predictor);
PD_API PD_OneDimArrayCstr *PD_PredictorGetOutputNames(PD_Predictor *predictor);
/* What the model declares, with -1 for an open size. */
PD_API PD_IOInfos *PD_PredictorGetInputInfos(PD_Predictor *predictor);
PD_API PD_IOInfos *PD_PredictorGetOutputInfos(PD_Predictor *predictor);
/* A handle may be taken before the first run. The data belongs to the predictor, not to the handle. */
PD_API PD_Tensor *PD_PredictorGetInputHandle(PD_Predictor *predictor, const char *name);
PD_API PD_Tensor *PD_PredictorGetOutputHandle(PD_Predictor *predictor, const char *name);

/* After a failure the outputs are empty, and the predictor works as before. */
PD_API PD_Bool PD_PredictorRun(PD_Predictor *predictor);
/* Drop the last run's outputs. */
PD_API void PD_PredictorClearIntermediateTensor(PD_Predictor *predictor);
/* Give back spare memory, and return how many bytes. Tensors keep their data. */
PD_API uint64_t PD_PredictorTryShrinkMemory(PD_Predictor *predictor);

/* ---- Tensor ---- */

PD_API void PD_TensorDestroy(PD_Tensor *tensor);
PD_API const char *PD_TensorGetName(PD_Tensor *tensor);
PD_API PD_DataType PD_TensorGetDataType(PD_Tensor *tensor);
PD_API PD_OneDimArrayInt32 *PD_TensorGetShape(PD_Tensor *tensor); /* [0] while it has none */
/* An input needs its shape before its data. */
PD_API void PD_TensorReshape(PD_Tensor *tensor, size_t rank, const int32_t *shape);
/* Divide an input's rows into sequences, with a list of offsets for each level. The lists are copied. */
PD_API void PD_TensorSetLod(PD_Tensor *tensor, PD_TwoDimArraySize *lod);
PD_API PD_TwoDimArraySize *PD_TensorGetLod(PD_Tensor *tensor);

/* The element type must be the tensor's. Nothing is converted. */
PD_API void PD_TensorCopyFromCpuFloat(PD_Tensor *tensor, const float *data);
PD_API void PD_TensorCopyFromCpuInt64(PD_Tensor *tensor, const int64_t *data);
PD_API void PD_TensorCopyFromCpuInt32(PD_Tensor *tensor, const int32_t *data);
PD_API void PD_TensorCopyFromCpuUint8(PD_Tensor *tensor, const uint8_t *data);
PD_API void PD_TensorCopyFromCpuInt8(PD_Tensor *tensor, const int8_t *data);

PD_API void PD_TensorCopyToCpuFloat(PD_Tensor *tensor, float *data);
PD_API void PD_TensorCopyToCpuInt64(PD_Tensor *tensor, int64_t *data);
PD_API void PD_TensorCopyToCpuInt32(PD_Tensor *tensor, int32_t *data);
PD_API void PD_TensorCopyToCpuUint8(PD_Tensor *tensor, uint8_t *data);
PD_API void PD_TensorCopyToCpuInt8(PD_Tensor *tensor, int8_t *data);

/* An input's memory, to fill in place. `place` is PD_PLACE_CPU. It moves only when the input grows. */
PD_API float *PD_TensorMutableDataFloat(PD_Tensor *tensor, PD_PlaceType place);
PD_API int64_t *PD_TensorMutableDataInt64(PD_Tensor *tensor, PD_PlaceType place);
PD_API int32_t *PD_TensorMutableDataInt32(PD_Tensor *tensor, PD_PlaceType place);
PD_API uint8_t *PD_TensorMutableDataUint8(PD_Tensor *tensor, PD_PlaceType place);
PD_API int8_t *PD_TensorMutableDataInt8(PD_Tensor *tensor, PD_PlaceType place);

/* The data, to read in place until the next run. `place` and `count` (of elements) may be NULL. */
PD_API float *PD_TensorDataFloat(PD_Tensor *tensor, PD_PlaceType *place, int32_t *count);
PD_API int64_t *PD_TensorDataInt64(PD_Tensor *tensor, PD_PlaceType *place, int32_t *count);
PD_API int32_t *PD_TensorDataInt32(PD_Tensor *tensor, PD_PlaceType *place, int32_t *count);
PD_API uint8_t *PD_TensorDataUint8(PD_Tensor *tensor, PD_PlaceType *place, int32_t *count);
PD_API int8_t *PD_TensorDataInt8(PD_Tensor *tensor, PD_PlaceType *place, int32_t *count);

/* The same for any element type. Paddle has none of the functions from here on. */
PD_API void PD_TensorCopyFromCpu(PD_Tensor *tensor, PD_DataType dtype, const void *data);
PD_API void PD_TensorCopyToCpu(PD_Tensor *tensor, PD_DataType dtype, void *data);
PD_API void *PD_TensorMutableData(PD_Tensor *tensor, PD_DataType dtype, PD_PlaceType place);
PD_API void *PD_TensorData(PD_Tensor *tensor, PD_DataType dtype, PD_PlaceType *place, int32_t *count);

/* Have each run read an input from the caller's memory, without a copy, or write an output to it.
 * For an output, `shape` says how much room there is, and NULL data ends the sharing. */
PD_API void PD_TensorShareExternalData(PD_Tensor *tensor, PD_DataType dtype, const void *data, size_t rank,
                                       const int32_t *shape, PD_PlaceType place);

/* Older releases of Paddle lack the last argument of these two, and their programs still compile. */
#ifndef PD_BUILDING_LIBRARY
#define PD_FIRST_2_(a, b, ...) (a, b)
#define PD_FIRST_4_(a, b, c, d, ...) (a, b, c, d)
#define PD_APPLY_(function, arguments) function arguments
#define PD_ConfigEnableMemoryOptim(...) (PD_ConfigEnableMemoryOptim) PD_APPLY_(PD_FIRST_2_, (__VA_ARGS__, TRUE, 0))
#define PD_ConfigEnableUseGpu(...) \
  (PD_ConfigEnableUseGpu) PD_APPLY_(PD_FIRST_4_, (__VA_ARGS__, PD_PRECISION_FLOAT32, 0))
#endif

#ifdef __cplusplus
}
#endif

#endif
