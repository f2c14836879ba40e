/* PD_Tensor: a handle on one input or output. */
#include "layer.h"

#define INVALID(...) yl_fail(PD_STATUS_INVALID_ARGUMENT, __VA_ARGS__)
#define SHAPE_TEXT(rank, shape) yl_shape_text((char[256]){0}, 256, rank, shape)

static yl_slot *enter(const char *function, PD_Tensor *tensor) {
  return yl_begin(function, tensor, "tensor") && yl_predictor_enter(function, tensor->predictor) ? tensor->slot
                                                                                                 : NULL;
}

static void leave(PD_Tensor *tensor) { yl_mutex_unlock(&tensor->predictor->mutex); }

void PD_TensorDestroy(PD_Tensor *tensor) {
  if (!tensor) return;
  yl_mutex_lock(&tensor->predictor->mutex);
  yl_predictor_release(tensor->predictor);
  free(tensor);
}

static size_t element_count(int32_t rank, const int64_t *shape) {
  size_t count = 1;
  for (int32_t axis = 0; axis < rank; axis++) count *= (size_t)shape[axis];
  return count;
}

static size_t count_of(const yl_slot *slot) { return element_count(slot->value->rank, slot->value->shape); }

static size_t bytes_of(const yl_slot *slot) { return count_of(slot) * yl_dtype_size(slot->value->dtype); }

static int has_data(const yl_slot *slot) {
  if (slot->value->rank < 0) return 0;
  return !slot->is_input || (slot->value->data && count_of(slot) <= slot->filled);
}

/* Keep the current call's error, or forget the old one if there is none. */
static void remember(char **error) {
  free(*error);
  *error = PD_GetLastStatus() ? yl_copy_text(PD_GetLastError()) : NULL;
}

/* A write that failed leaves the input unset. */
static void finish_write(yl_slot *slot) {
  if (!slot->is_input) return;
  slot->lasts_one_run = 0;
  if (PD_GetLastStatus()) slot->value->data = NULL;
  /* When a Reshape failed, that is the cause, and the missing shape only its effect. */
  if (!PD_GetLastStatus() || !slot->data_error || slot->value->rank >= 0) remember(&slot->data_error);
}

static PD_Status check_writable(const yl_slot *slot) {
  return slot->is_input ? PD_STATUS_OK : INVALID("Output '%s' is read-only. Feed data to an input.", slot->name);
}

static PD_Status check_dtype(const yl_slot *slot, PD_DataType wanted, PD_DataType given) {
  if (!yl_dtype_size(given)) return INVALID("%d is not a PD_DataType.", (int)given);
  if (wanted == PD_DATA_UNK || wanted == given) return PD_STATUS_OK;
  return INVALID("%s '%s' has dtype %s, but the call is for %s.", slot->role, slot->name, yl_dtype_name(wanted),
                 yl_dtype_name(given));
}

static PD_Status check_place(PD_PlaceType place) {
  if (place == PD_PLACE_CPU) return PD_STATUS_OK;
  return yl_fail(PD_STATUS_UNSUPPORTED, "Tensors are in the CPU's memory, but place %d was given.", (int)place);
}

/* ---- Shapes ---- */

static PD_Status read_shape(const yl_slot *slot, size_t rank, const int32_t *given, int64_t *shape) {
  if (rank > YL_MAX_RANK) return INVALID("A shape has at most %d sizes, not %zu.", YL_MAX_RANK, rank);
  if (rank && !given) return INVALID("The shape is NULL.");
  double count = 1;
  int is_negative = 0;
  for (size_t axis = 0; axis < rank; axis++) {
    shape[axis] = given[axis];
    is_negative |= given[axis] < 0;
    count *= given[axis] ? given[axis] : 1;
  }
  if (!is_negative && count < (double)(SIZE_MAX / 64)) return PD_STATUS_OK;
  return INVALID("%s '%s' cannot have shape %s: %s.", slot->role, slot->name, SHAPE_TEXT((int32_t)rank, shape),
                 is_negative ? "a size is negative" : "it is too large");
}

static PD_Status reshape_input(yl_slot *slot, size_t rank, const int32_t *shape) {
  PD_Status status = read_shape(slot, rank, shape, slot->shape);
  slot->value->rank = status ? -1 : (int32_t)rank;
  if (status) slot->value->data = NULL;
  remember(&slot->data_error);
  return status;
}

static int has_shape(const yl_slot *slot, size_t rank, const int32_t *shape) {
  if (slot->value->rank < 0 || (size_t)slot->value->rank != rank || (rank && !shape)) return 0;
  for (size_t axis = 0; axis < rank; axis++)
    if (slot->value->shape[axis] != shape[axis]) return 0;
  return 1;
}

void PD_TensorReshape(PD_Tensor *tensor, size_t rank, const int32_t *shape) {
  yl_slot *slot = enter(__func__, tensor);
  if (!slot) return;
  if (!has_shape(slot, rank, shape) && !check_writable(slot)) reshape_input(slot, rank, shape);
  leave(tensor);
}

PD_OneDimArrayInt32 *PD_TensorGetShape(PD_Tensor *tensor) {
  yl_slot *slot = enter(__func__, tensor);
  if (!slot) return NULL;
  const yl_value *value = slot->value;
  PD_OneDimArrayInt32 *shape = yl_new_int32s(value->rank < 0 ? 1 : (size_t)value->rank);
  for (int32_t axis = 0; shape && axis < value->rank; axis++) {
    if ((shape->data[axis] = (int32_t)value->shape[axis]) != value->shape[axis]) {
      yl_fail(PD_STATUS_UNSUPPORTED, "Shape %s does not fit in int32.", SHAPE_TEXT(value->rank, value->shape));
      PD_OneDimArrayInt32Destroy(shape);
      shape = NULL;
    }
  }
  leave(tensor);
  return shape;
}

const char *PD_TensorGetName(PD_Tensor *tensor) {
  return yl_begin(__func__, tensor, "tensor") ? tensor->slot->name : NULL;
}

PD_DataType PD_TensorGetDataType(PD_Tensor *tensor) {
  yl_slot *slot = enter(__func__, tensor);
  if (!slot) return PD_DATA_UNK;
  PD_DataType dtype = slot->value->dtype;
  leave(tensor);
  return dtype;
}

/* ---- Data ---- */

/* Make an input's own buffer its data. */
static PD_Status reserve(yl_slot *slot, PD_DataType dtype) {
  if (check_writable(slot) || check_dtype(slot, slot->port->dtype, dtype)) return PD_GetLastStatus();
  if (slot->value->rank < 0) return INVALID("Input '%s' has no shape. Call Reshape first.", slot->name);
  slot->value->dtype = dtype;
  if (!slot->buffer || bytes_of(slot) > slot->capacity) {
    /* An input that has grown, such as a decoder's cache, is likely to grow again. */
    size_t spare = slot->capacity / 2 < (16 << 20) ? slot->capacity / 2 : (16 << 20);
    void *buffer = yl_allocate(bytes_of(slot) + spare);
    if (!buffer) return PD_GetLastStatus();
    yl_free(slot->buffer);
    slot->buffer = buffer;
    slot->capacity = bytes_of(slot) + spare;
  }
  slot->value->data = slot->buffer;
  slot->filled = count_of(slot);
  return PD_STATUS_OK;
}

static PD_Status check_readable(const yl_slot *slot, PD_DataType dtype) {
  if (has_data(slot)) return check_dtype(slot, slot->value->dtype, dtype);
  return INVALID("%s '%s' holds no data. %s.", slot->role, slot->name,
                 slot->is_input ? "Call Reshape and CopyFromCpu first" : "It is set by a successful run");
}

static void copy_from(const char *function, PD_Tensor *tensor, PD_DataType dtype, const void *data) {
  yl_slot *slot = enter(function, tensor);
  if (!slot) return;
  if (!reserve(slot, dtype) && count_of(slot)) {
    if (data)
      memmove(slot->buffer, data, bytes_of(slot));
    else
      INVALID("The data for input '%s' is NULL.", slot->name);
  }
  finish_write(slot);
  leave(tensor);
}

static void copy_to(const char *function, PD_Tensor *tensor, PD_DataType dtype, void *data) {
  yl_slot *slot = enter(function, tensor);
  if (!slot) return;
  if (!check_readable(slot, dtype) && count_of(slot)) {
    if (data)
      memmove(data, slot->value->data, bytes_of(slot));
    else
      INVALID("The memory to copy '%s' to is NULL.", slot->name);
  }
  leave(tensor);
}

static void *mutable_data(const char *function, PD_Tensor *tensor, PD_DataType dtype, PD_PlaceType place) {
  yl_slot *slot = enter(function, tensor);
  if (!slot) return NULL;
  /* Programs also reach their outputs this way. Data that is there already stays where it is. */
  int is_there = !slot->is_input || (has_data(slot) && slot->value->dtype == dtype);
  int failed = check_place(place) || (is_there ? check_readable(slot, dtype) : reserve(slot, dtype));
  finish_write(slot);
  void *data = failed ? NULL : slot->value->data;
  leave(tensor);
  return data;
}

static void *read_data(const char *function, PD_Tensor *tensor, PD_DataType dtype, PD_PlaceType *place,
                       int32_t *count) {
  if (place) *place = PD_PLACE_UNK;
  if (count) *count = 0;
  yl_slot *slot = enter(function, tensor);
  if (!slot) return NULL;
  if (!check_readable(slot, dtype) && count && count_of(slot) > INT32_MAX)
    yl_fail(PD_STATUS_UNSUPPORTED, "'%s' has %zu elements, too many for int32.", slot->name, count_of(slot));
  void *data = NULL;
  if (!PD_GetLastStatus()) {
    data = slot->value->data;
    if (place) *place = PD_PLACE_CPU;
    if (count) *count = (int32_t)count_of(slot);
  }
  leave(tensor);
  return data;
}

void PD_TensorCopyFromCpu(PD_Tensor *tensor, PD_DataType dtype, const void *data) {
  copy_from(__func__, tensor, dtype, data);
}

void PD_TensorCopyToCpu(PD_Tensor *tensor, PD_DataType dtype, void *data) { copy_to(__func__, tensor, dtype, data); }

void *PD_TensorMutableData(PD_Tensor *tensor, PD_DataType dtype, PD_PlaceType place) {
  return mutable_data(__func__, tensor, dtype, place);
}

void *PD_TensorData(PD_Tensor *tensor, PD_DataType dtype, PD_PlaceType *place, int32_t *count) {
  return read_data(__func__, tensor, dtype, place, count);
}

#define TYPED(Suffix, Type, dtype)                                                            \
  void PD_TensorCopyFromCpu##Suffix(PD_Tensor *tensor, const Type *data) {                    \
    copy_from(__func__, tensor, dtype, data);                                                 \
  }                                                                                           \
  void PD_TensorCopyToCpu##Suffix(PD_Tensor *tensor, Type *data) {                            \
    copy_to(__func__, tensor, dtype, data);                                                   \
  }                                                                                           \
  Type *PD_TensorMutableData##Suffix(PD_Tensor *tensor, PD_PlaceType place) {                 \
    return mutable_data(__func__, tensor, dtype, place);                                      \
  }                                                                                           \
  Type *PD_TensorData##Suffix(PD_Tensor *tensor, PD_PlaceType *place, int32_t *count) {       \
    return read_data(__func__, tensor, dtype, place, count);                                  \
  }

TYPED(Float, float, PD_DATA_FLOAT32)
TYPED(Int64, int64_t, PD_DATA_INT64)
TYPED(Int32, int32_t, PD_DATA_INT32)
TYPED(Uint8, uint8_t, PD_DATA_UINT8)
TYPED(Int8, int8_t, PD_DATA_INT8)

static void share(yl_slot *slot, PD_DataType dtype, void *data, size_t rank, const int32_t *given) {
  if (check_dtype(slot, slot->port->dtype, dtype)) return;
  if (slot->is_input && !data) {
    INVALID("The data for input '%s' is NULL.", slot->name);
  } else if ((uintptr_t)data % yl_dtype_size(dtype)) {
    INVALID("The memory for '%s' is not aligned for %s.", slot->name, yl_dtype_name(dtype));
  } else if (!slot->is_input) {
    int64_t shape[YL_MAX_RANK];
    if (read_shape(slot, rank, given, shape)) return;
    slot->shared = data;
    slot->shared_dtype = dtype;
    slot->shared_count = element_count((int32_t)rank, shape);
  } else if (!reshape_input(slot, rank, given)) {
    slot->value->dtype = dtype;
    slot->value->data = data;
    slot->filled = count_of(slot);
  }
}

static int lies_in_an_output(const PD_Predictor *predictor, const void *data) {
  for (size_t index = 0; index < predictor->output_count; index++) {
    const yl_slot *output = predictor->slots + predictor->input_count + index;
    if (has_data(output) && (uintptr_t)data - (uintptr_t)output->value->data < bytes_of(output)) return 1;
  }
  return 0;
}

void PD_TensorShareExternalData(PD_Tensor *tensor, PD_DataType dtype, const void *data, size_t rank,
                                const int32_t *shape, PD_PlaceType place) {
  yl_slot *slot = enter(__func__, tensor);
  if (!slot) return;
  slot->shared = NULL;
  if (!check_place(place)) share(slot, dtype, (void *)data, rank, shape);
  /* A recurrent state is fed back this way, but the run would overwrite or free it while reading it. */
  int is_fed_back = !PD_GetLastStatus() && slot->is_input && lies_in_an_output(tensor->predictor, data);
  if (is_fed_back && !reserve(slot, dtype)) memcpy(slot->buffer, data, bytes_of(slot));
  finish_write(slot);
  slot->lasts_one_run = is_fed_back;
  leave(tensor);
}

/* ---- LoD ---- */

static PD_Status check_lod(const yl_slot *slot, const PD_TwoDimArraySize *lod) {
  if (!lod || (lod->size && !lod->data)) return INVALID("The LoD for input '%s' is NULL.", slot->name);
  for (size_t depth = 0; depth < lod->size; depth++) {
    const PD_OneDimArraySize *level = lod->data[depth], *outer = depth ? lod->data[depth - 1] : NULL;
    int is_ordered = level && level->size && level->data && level->data[0] == 0;
    for (size_t index = 1; is_ordered && index < level->size; index++)
      is_ordered = level->data[index - 1] <= level->data[index];
    if (!is_ordered)
      return INVALID("Input '%s': LoD offsets must start at 0 and never fall, unlike those of level %zu. "
                     "Sequences of lengths 2 and 3 are [0, 2, 5].", slot->name, depth);
    if (outer && outer->data[outer->size - 1] != level->size - 1)
      return INVALID("Input '%s': a LoD level ends at %zu, but the level below it has %zu sequences.", slot->name,
                     outer->data[outer->size - 1], level->size - 1);
  }
  return PD_STATUS_OK;
}

/* One block holds the levels, and then their offsets. */
static void store_lod(yl_value *value, const PD_TwoDimArraySize *lod) {
  size_t bytes = lod->size * sizeof(yl_level);
  for (size_t depth = 0; depth < lod->size; depth++) bytes += lod->data[depth]->size * sizeof(size_t);
  yl_level *levels = yl_zeroed(bytes, 1);
  if (!levels) return;
  size_t *offsets = (size_t *)(levels + lod->size);
  for (size_t depth = 0; depth < lod->size; depth++) {
    const PD_OneDimArraySize *level = lod->data[depth];
    levels[depth] = (yl_level){level->size, memcpy(offsets, level->data, level->size * sizeof(size_t))};
    offsets += level->size;
  }
  free((void *)value->levels);
  value->levels = levels;
  value->level_count = lod->size;
}

void PD_TensorSetLod(PD_Tensor *tensor, PD_TwoDimArraySize *lod) {
  yl_slot *slot = enter(__func__, tensor);
  if (!slot) return;
  if (!check_writable(slot)) {
    if (!check_lod(slot, lod)) store_lod(slot->value, lod);
    remember(&slot->lod_error);
  }
  leave(tensor);
}

PD_TwoDimArraySize *PD_TensorGetLod(PD_Tensor *tensor) {
  yl_slot *slot = enter(__func__, tensor);
  if (!slot) return NULL;
  PD_TwoDimArraySize *lod = yl_new_rows(slot->value->level_count);
  for (size_t depth = 0; lod && depth < lod->size; depth++) {
    const yl_level *level = slot->value->levels + depth;
    if ((lod->data[depth] = yl_new_sizes(level->count))) {
      memcpy(lod->data[depth]->data, level->offsets, level->count * sizeof(size_t));
    } else {
      PD_TwoDimArraySizeDestroy(lod);
      lod = NULL;
    }
  }
  leave(tensor);
  return lod;
}

/* ---- For the predictor ---- */

PD_Status yl_input_check(const yl_slot *slot) {
  const yl_value *value = slot->value;
  const yl_port *port = slot->port;
  if (slot->data_error || slot->lod_error)
    return INVALID("Setting input '%s' failed. %s", slot->name, slot->data_error ? slot->data_error : slot->lod_error);
  if (value->rank < 0) return INVALID("Input '%s' has not been set. Call Reshape and CopyFromCpu.", slot->name);
  if (!has_data(slot))
    return INVALID("Input '%s' has not been set since it was reshaped to %s. Call CopyFromCpu.", slot->name,
                   SHAPE_TEXT(value->rank, value->shape));
  if (port->rank >= 0 && value->rank != port->rank)
    return INVALID("Input '%s' has rank %d (shape %s), but the model takes rank %d (shape %s).", slot->name,
                   (int)value->rank, SHAPE_TEXT(value->rank, value->shape), (int)port->rank,
                   SHAPE_TEXT(port->rank, port->shape));
  return PD_STATUS_OK;
}

PD_Status yl_output_deliver(const yl_slot *slot) {
  if (!slot->shared) return PD_STATUS_OK;
  if (check_dtype(slot, slot->value->dtype, slot->shared_dtype)) return PD_GetLastStatus();
  if (count_of(slot) > slot->shared_count)
    return INVALID("Output '%s' has shape %s, but the memory shared for it holds %zu elements.", slot->name,
                   SHAPE_TEXT(slot->value->rank, slot->value->shape), slot->shared_count);
  if (count_of(slot)) memmove(slot->shared, slot->value->data, bytes_of(slot));
  return PD_STATUS_OK;
}

void yl_slot_free(yl_slot *slot) {
  yl_free(slot->buffer);
  free((void *)slot->value->levels);
  free(slot->data_error);
  free(slot->lod_error);
}
