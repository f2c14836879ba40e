/* The engine of a library that has its model compiled in. */
#include "layer.h"
#include "program.h"

struct yl_engine {
  int32_t threads;
  size_t team_index; /* of the smallest yl_team that has room for them */
  int64_t *team;     /* NULL until a run needs it */
  unsigned long team_forks;
  int64_t **tables; /* for each plan, NULL until it first runs */
  int64_t *bases;
  yl_block arena, outputs;
  int has_run; /* since the last yl_engine_shrink */
};

static yl_engine *new_engine(int32_t threads) {
  yl_engine *engine = yl_zeroed(1, sizeof *engine);
  if (!engine) return NULL;
  const yl_team *teams = yl_compiled.teams;
  while (engine->team_index + 1 < yl_compiled.team_count && teams[engine->team_index].threads < threads)
    engine->team_index++;
  engine->threads = threads < teams[engine->team_index].threads ? threads : teams[engine->team_index].threads;
  if ((engine->tables = yl_zeroed(yl_compiled.plan_count, sizeof *engine->tables)) &&
      (engine->bases = yl_zeroed(YL_SLOT_INPUTS + yl_compiled.model.input_count, sizeof *engine->bases)) &&
      !yl_weights_take(engine->bases))
    return engine;
  free(engine->tables);
  free(engine->bases);
  free(engine);
  return NULL;
}

yl_engine *yl_engine_create(const yl_options *options) {
  if (options->tensorrt) {
    yl_fail(PD_STATUS_UNSUPPORTED, "This library was compiled for the CPU. It cannot use TensorRT, or collect shapes.");
    return NULL;
  }
  if (options->gpu >= 0) {
    yl_fail(PD_STATUS_UNSUPPORTED, "This library was compiled for the CPU, but the config asks for a GPU.");
    return NULL;
  }
  if (yl_check_processor() || (!options->threads && yl_check_environment()) || yl_check_identity(options))
    return NULL;
  return new_engine(options->threads ? options->threads : yl_engine_default_threads());
}

yl_engine *yl_engine_clone(yl_engine *engine) { return new_engine(engine->threads); }

const yl_model *yl_engine_model(const yl_engine *engine) {
  (void)engine;
  return &yl_compiled.model;
}

/* ---- Threads ---- */

static void drop_team(yl_engine *engine) {
  /* A forked child has none of its parent's threads to stop. */
  if (engine->team && engine->team_forks == yl_fork_count())
    ((void (*)(int64_t *))yl_compiled.runner.stop)(engine->team);
  yl_free(engine->team);
  engine->team = NULL;
}

static PD_Status gather_team(yl_engine *engine) {
  if (engine->threads == 1 || (engine->team && engine->team_forks == yl_fork_count())) return PD_STATUS_OK;
  drop_team(engine);
  size_t bytes = yl_compiled.teams[engine->team_index].words * sizeof *engine->team;
  if (!(engine->team = yl_allocate(bytes))) return PD_STATUS_OUT_OF_MEMORY;
  memset(engine->team, 0, bytes);
  engine->team_forks = yl_fork_count();
  typedef void start(int64_t *, int64_t, yl_function, yl_function);
  ((start *)yl_compiled.runner.start)(engine->team, engine->threads, yl_compiled.runner.walk, yl_compiled.runner.work);
  return PD_STATUS_OK;
}

void yl_engine_destroy(yl_engine *engine) {
  drop_team(engine);
  for (size_t index = 0; index < yl_compiled.plan_count; index++) free(engine->tables[index]);
  yl_block_free(&engine->arena);
  yl_block_free(&engine->outputs);
  free(engine->tables);
  free(engine->bases);
  free(engine);
  yl_weights_drop();
}

/* ---- Choosing a plan ---- */

static int fits(const yl_plan *plan, const yl_value *inputs) {
  for (size_t index = 0; index < yl_compiled.model.input_count; index++) {
    const yl_tensor *wanted = plan->inputs + index;
    if (inputs[index].rank != wanted->rank) return 0;
    for (int32_t axis = 0; axis < wanted->rank; axis++)
      if (inputs[index].shape[axis] != wanted->shape[axis]) return 0;
  }
  return 1;
}

typedef struct {
  char text[1900];
  size_t used;
} listing;

/* What does not fit is left out, and an ellipsis says so. */
static void list_shape(listing *list, const char *separator, size_t input, int32_t rank, const int64_t *shape) {
  char sizes[256];
  size_t room = sizeof list->text - sizeof "...";
  if (list->used >= room) return;
  list->used += (size_t)snprintf(list->text + list->used, room - list->used, "%s%s=%s", separator,
                                 yl_compiled.model.inputs[input].name, yl_shape_text(sizes, sizeof sizes, rank, shape));
  if (list->used >= room) strcpy(list->text + room - 1, "...");
}

static PD_Status refuse_shapes(const yl_value *inputs) {
  listing given = {"", 0}, known = {"", 0};
  size_t count = yl_compiled.model.input_count;
  for (size_t input = 0; input < count; input++)
    list_shape(&given, input ? ", " : "", input, inputs[input].rank, inputs[input].shape);
  for (size_t plan = 0; plan < yl_compiled.plan_count; plan++)
    for (size_t input = 0; input < count; input++) {
      const yl_tensor *tensor = yl_compiled.plans[plan].inputs + input;
      list_shape(&known, input ? ", " : plan ? "; " : "", input, tensor->rank, tensor->shape);
    }
  return yl_fail(PD_STATUS_INVALID_ARGUMENT,
                 "This library was not compiled for %s. It has: %s. Export the model again with another --shape.",
                 given.text, known.text);
}

/* ---- Running ---- */

static PD_Status report(const yl_check *check, int64_t value) {
  if (!check->after) return yl_fail(PD_STATUS_INVALID_ARGUMENT, "The model cannot run on this data. %s", check->before);
  return yl_fail(PD_STATUS_INVALID_ARGUMENT, "The model cannot run on this data. %s%lld%s", check->before,
                 (long long)value, check->after);
}

PD_Status yl_engine_run(yl_engine *engine, const yl_value *inputs, yl_value *outputs) {
  const yl_model *model = &yl_compiled.model;
  for (size_t index = 0; index < model->input_count; index++) {
    if (inputs[index].level_count && yl_compiled.takes_lod[index])
      return yl_fail(PD_STATUS_UNSUPPORTED, "Input '%s' has a LoD, but a compiled library takes plain tensors.",
                     model->inputs[index].name);
    engine->bases[YL_SLOT_INPUTS + index] = (intptr_t)inputs[index].data;
  }
  size_t number = 0;
  while (!fits(yl_compiled.plans + number, inputs))
    if (++number == yl_compiled.plan_count) return refuse_shapes(inputs);
  const yl_plan *plan = yl_compiled.plans + number;
  const yl_table *table = plan->tables + engine->team_index;
  if (!engine->tables[number] && !(engine->tables[number] = yl_table_load(plan->tables, engine->team_index)))
    return PD_STATUS_OUT_OF_MEMORY;
  if (yl_block_reserve(&engine->arena, table->arena_size) || yl_block_reserve(&engine->outputs, plan->outputs_size) ||
      gather_team(engine))
    return PD_STATUS_OUT_OF_MEMORY;

  int64_t status[2] = {0, 0}; /* the number of the first check that fails, and the value at fault */
  engine->bases[YL_SLOT_ARENA] = (intptr_t)engine->arena.data;
  engine->bases[YL_SLOT_STATUS] = (intptr_t)status;
  engine->bases[YL_SLOT_OUTPUTS] = (intptr_t)engine->outputs.data;
  engine->has_run = 1;
  yl_table_run(table, engine->tables[number], engine->bases, engine->team);
  if (status[0]) return report(yl_compiled.checks + (status[0] - 1), status[1]);
  for (size_t index = 0; index < model->output_count; index++) {
    const yl_tensor *tensor = plan->outputs + index;
    char *data = engine->outputs.data + tensor->start;
    outputs[index] = (yl_value){tensor->dtype, tensor->rank, tensor->shape, data, 0, NULL};
  }
  return PD_STATUS_OK;
}

/* The next run needs the same memory, and programs call this after every one. */
void yl_engine_clear(yl_engine *engine) { (void)engine; }

/* Fresh pages are slow, so a program that calls this after every run keeps its arena. */
uint64_t yl_engine_shrink(yl_engine *engine) {
  uint64_t bytes = engine->has_run ? 0 : engine->arena.size;
  if (!engine->has_run) yl_block_free(&engine->arena);
  engine->has_run = 0;
  return bytes;
}
