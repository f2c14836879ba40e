/* PD_Predictor: an engine, with a slot for each input and output. */
#include "layer.h"

typedef enum { INPUTS, OUTPUTS } side;

static size_t count_of(const PD_Predictor *predictor, side which) {
  return which == INPUTS ? predictor->input_count : predictor->output_count;
}

static yl_slot *slots_of(const PD_Predictor *predictor, side which) {
  return predictor->slots + (which == INPUTS ? 0 : predictor->input_count);
}

static void empty_outputs(PD_Predictor *predictor) {
  for (size_t index = 0; index < predictor->output_count; index++) {
    yl_slot *slot = slots_of(predictor, OUTPUTS) + index;
    *slot->value = (yl_value){.dtype = slot->port->dtype, .rank = -1};
  }
}

static void free_predictor(PD_Predictor *predictor) {
  for (size_t index = 0; predictor->slots && index < predictor->input_count + predictor->output_count; index++)
    free(predictor->slots[index].name);
  free(predictor->slots);
  free(predictor->values);
  free(predictor);
}

static int add_slots(PD_Predictor *predictor, const yl_model *model) {
  size_t inputs = predictor->input_count = model->input_count;
  size_t count = inputs + (predictor->output_count = model->output_count);
  if (!(predictor->slots = yl_zeroed(count, sizeof *predictor->slots))) return 0;
  if (!(predictor->values = yl_zeroed(count, sizeof *predictor->values))) return 0;
  for (size_t index = 0; index < count; index++) {
    yl_slot *slot = predictor->slots + index;
    slot->is_input = index < inputs;
    slot->role = slot->is_input ? "Input" : "Output";
    slot->port = slot->is_input ? model->inputs + index : model->outputs + (index - inputs);
    slot->value = predictor->values + index;
    *slot->value = (yl_value){.dtype = slot->port->dtype, .rank = -1, .shape = slot->shape};
    if (!(slot->name = yl_copy_text(slot->port->name))) return 0;
  }
  return 1;
}

static PD_Predictor *new_predictor(yl_engine *engine) {
  if (!engine) return NULL;
  PD_Predictor *predictor = yl_zeroed(1, sizeof *predictor);
  if (!predictor || !add_slots(predictor, yl_engine_model(engine))) {
    if (predictor) free_predictor(predictor);
    yl_engine_destroy(engine);
    return NULL;
  }
  yl_mutex_init(&predictor->mutex);
  predictor->references = 1;
  predictor->engine = engine;
  return predictor;
}

int yl_predictor_enter(const char *function, PD_Predictor *predictor) {
  if (!yl_begin(function, predictor, "predictor")) return 0;
  yl_mutex_lock(&predictor->mutex);
  if (predictor->engine) return 1;
  yl_mutex_unlock(&predictor->mutex);
  yl_fail(PD_STATUS_INVALID_ARGUMENT, "The predictor has been destroyed.");
  return 0;
}

void yl_predictor_release(PD_Predictor *predictor) {
  size_t references = --predictor->references;
  yl_mutex_unlock(&predictor->mutex);
  if (references) return;
  yl_mutex_destroy(&predictor->mutex);
  free_predictor(predictor);
}

PD_Predictor *PD_PredictorCreate(PD_Config *config) {
  yl_options options;
  if (!yl_begin(__func__, config, "config") || yl_config_options(config, &options)) return NULL;
  return new_predictor(yl_engine_create(&options));
}

PD_Predictor *PD_PredictorClone(PD_Predictor *predictor) {
  if (!yl_predictor_enter(__func__, predictor)) return NULL;
  yl_engine *engine = yl_engine_clone(predictor->engine);
  yl_mutex_unlock(&predictor->mutex);
  return new_predictor(engine);
}

/* Handles may still be about. They keep only a shell alive, which answers them with an error. */
void PD_PredictorDestroy(PD_Predictor *predictor) {
  if (!predictor) return;
  yl_mutex_lock(&predictor->mutex);
  for (size_t index = 0; index < predictor->input_count; index++) yl_slot_free(predictor->slots + index);
  yl_engine_destroy(predictor->engine);
  predictor->engine = NULL;
  yl_predictor_release(predictor);
}

/* ---- Inputs and outputs ---- */

static PD_OneDimArrayCstr *list_names(const char *function, PD_Predictor *predictor, side which) {
  if (!yl_begin(function, predictor, "predictor")) return NULL;
  PD_OneDimArrayCstr *names = yl_new_texts(count_of(predictor, which));
  for (size_t index = 0; names && index < names->size; index++) {
    if (!(names->data[index] = yl_copy_text(slots_of(predictor, which)[index].name))) {
      PD_OneDimArrayCstrDestroy(names);
      return NULL;
    }
  }
  return names;
}

static PD_IOInfo *describe(const yl_port *port) {
  PD_IOInfo *info = yl_zeroed(1, sizeof *info);
  if (!info) return NULL;
  info->dtype = port->dtype;
  info->name = yl_new_cstr(port->name);
  info->shape = yl_new_int64s(port->rank < 0 ? 0 : (size_t)port->rank);
  if (!info->name || !info->shape) {
    PD_IOInfoDestroy(info);
    return NULL;
  }
  for (int32_t axis = 0; axis < port->rank; axis++) info->shape->data[axis] = port->shape[axis];
  return info;
}

static PD_IOInfos *list_infos(const char *function, PD_Predictor *predictor, side which) {
  if (!yl_begin(function, predictor, "predictor")) return NULL;
  PD_IOInfos *infos = yl_new_infos(count_of(predictor, which));
  for (size_t index = 0; infos && index < infos->size; index++) {
    if (!(infos->io_info[index] = describe(slots_of(predictor, which)[index].port))) {
      PD_IOInfosDestroy(infos);
      return NULL;
    }
  }
  return infos;
}

static yl_slot *find_slot(PD_Predictor *predictor, side which, const char *name) {
  yl_slot *slots = slots_of(predictor, which);
  for (size_t index = 0; name && index < count_of(predictor, which); index++)
    if (!strcmp(slots[index].name, name)) return slots + index;
  char known[1024] = "";
  for (size_t index = 0, used = 0; index < count_of(predictor, which) && used < sizeof known; index++)
    used += (size_t)snprintf(known + used, sizeof known - used, "%s'%s'", index ? ", " : "", slots[index].name);
  const char *noun = which == INPUTS ? "input" : "output";
  if (name)
    yl_fail(PD_STATUS_INVALID_ARGUMENT, "The model has no %s named '%s'. Its %ss are [%s].", noun, name, noun, known);
  else
    yl_fail(PD_STATUS_INVALID_ARGUMENT, "The name is NULL. The model's %ss are [%s].", noun, known);
  return NULL;
}

static PD_Tensor *new_handle(const char *function, PD_Predictor *predictor, side which, const char *name) {
  if (!yl_predictor_enter(function, predictor)) return NULL;
  yl_slot *slot = find_slot(predictor, which, name);
  PD_Tensor *tensor = slot ? yl_zeroed(1, sizeof *tensor) : NULL;
  if (tensor) {
    *tensor = (PD_Tensor){predictor, slot};
    predictor->references++;
  }
  yl_mutex_unlock(&predictor->mutex);
  return tensor;
}

#define ACCESSORS(Side, which)                                                                \
  size_t PD_PredictorGet##Side##Num(PD_Predictor *predictor) {                                \
    return yl_begin(__func__, predictor, "predictor") ? count_of(predictor, which) : 0;       \
  }                                                                                           \
  PD_OneDimArrayCstr *PD_PredictorGet##Side##Names(PD_Predictor *predictor) {                 \
    return list_names(__func__, predictor, which);                                            \
  }                                                                                           \
  PD_IOInfos *PD_PredictorGet##Side##Infos(PD_Predictor *predictor) {                         \
    return list_infos(__func__, predictor, which);                                            \
  }                                                                                           \
  PD_Tensor *PD_PredictorGet##Side##Handle(PD_Predictor *predictor, const char *name) {       \
    return new_handle(__func__, predictor, which, name);                                      \
  }

ACCESSORS(Input, INPUTS)
ACCESSORS(Output, OUTPUTS)

/* ---- Running ---- */

static PD_Status run(PD_Predictor *predictor) {
  PD_Status status = PD_STATUS_OK;
  for (size_t index = 0; index < predictor->input_count; index++)
    if ((status = yl_input_check(predictor->slots + index))) return status;
  yl_value *outputs = predictor->values + predictor->input_count;
  memset(outputs, 0, predictor->output_count * sizeof *outputs);
  status = yl_engine_run(predictor->engine, predictor->values, outputs);
  for (size_t index = 0; index < predictor->input_count; index++)
    if (predictor->slots[index].lasts_one_run) predictor->values[index].data = NULL;
  for (size_t index = 0; !status && index < predictor->output_count; index++)
    status = yl_output_deliver(slots_of(predictor, OUTPUTS) + index);
  return status;
}

PD_Bool PD_PredictorRun(PD_Predictor *predictor) {
  if (!yl_predictor_enter(__func__, predictor)) return FALSE;
  PD_Status status = run(predictor);
  if (status) empty_outputs(predictor);
  yl_mutex_unlock(&predictor->mutex);
  return status == PD_STATUS_OK;
}

void PD_PredictorClearIntermediateTensor(PD_Predictor *predictor) {
  if (!yl_predictor_enter(__func__, predictor)) return;
  empty_outputs(predictor);
  yl_engine_clear(predictor->engine);
  yl_mutex_unlock(&predictor->mutex);
}

uint64_t PD_PredictorTryShrinkMemory(PD_Predictor *predictor) {
  if (!yl_predictor_enter(__func__, predictor)) return 0;
  uint64_t bytes = yl_engine_shrink(predictor->engine);
  yl_mutex_unlock(&predictor->mutex);
  return bytes;
}
