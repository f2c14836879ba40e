/* The engine that hands every call to a Python predictor. */
#include "python.h"

/* The bridge owns this, and knows each engine by its address. */
struct yl_engine {
  yl_model model;
};

static uint64_t call(const char *method, const yl_engine *engine, const void *first, const void *second) {
  return yl_python_call(method, (uintptr_t)engine, first, second);
}

yl_engine *yl_engine_create(const yl_options *options) {
  return (yl_engine *)(uintptr_t)call("create", NULL, options, NULL);
}

yl_engine *yl_engine_clone(yl_engine *engine) { return (yl_engine *)(uintptr_t)call("clone", engine, NULL, NULL); }

void yl_engine_destroy(yl_engine *engine) {
  if (yl_python_is_running()) call("destroy", engine, NULL, NULL);
}

const yl_model *yl_engine_model(const yl_engine *engine) { return &engine->model; }

PD_Status yl_engine_run(yl_engine *engine, const yl_value *inputs, yl_value *outputs) {
  call("run", engine, inputs, outputs);
  return PD_GetLastStatus();
}

void yl_engine_clear(yl_engine *engine) { call("clear", engine, NULL, NULL); }

uint64_t yl_engine_shrink(yl_engine *engine) { return call("shrink", engine, NULL, NULL); }

int32_t yl_engine_default_threads(void) { return (int32_t)call("default_threads", NULL, NULL, NULL); }
