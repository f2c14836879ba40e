/* Memory, and the arrays that the interface hands out. */
#include "layer.h"

void *yl_zeroed(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) yl_fail(PD_STATUS_OUT_OF_MEMORY, "There is no memory for %zu items of %zu bytes.", count, size);
  return memory;
}

/* The byte before the aligned address says how far back the block starts. A spare line follows the data. */
void *yl_allocate(size_t bytes) {
  unsigned char *block = bytes < SIZE_MAX / 2 ? malloc(bytes + 2 * YL_ALIGNMENT) : NULL;
  if (!block) {
    yl_fail(PD_STATUS_OUT_OF_MEMORY, "There is no memory for %zu bytes.", bytes);
    return NULL;
  }
  size_t gap = YL_ALIGNMENT - (uintptr_t)block % YL_ALIGNMENT;
  block[gap - 1] = (unsigned char)gap;
  return block + gap;
}

void yl_free(void *memory) {
  unsigned char *start = memory;
  if (start) free(start - start[-1]);
}

char *yl_copy_text(const char *text) {
  char *copy = yl_zeroed(strlen(text) + 1, 1);
  return copy ? strcpy(copy, text) : NULL;
}

static void free_nothing(int64_t element) { (void)element; }

#define ARRAY(Type, field, constructor, free_element)                                     \
  Type *constructor(size_t size) {                                                        \
    Type *array = yl_zeroed(1, sizeof *array);                                            \
    if (array && (array->field = yl_zeroed(size, sizeof *array->field))) {                \
      array->size = size;                                                                 \
      return array;                                                                       \
    }                                                                                     \
    free(array);                                                                          \
    return NULL;                                                                          \
  }                                                                                       \
  void Type##Destroy(Type *array) {                                                       \
    if (!array) return;                                                                   \
    for (size_t index = 0; index < array->size; index++) free_element(array->field[index]); \
    free(array->field);                                                                   \
    free(array);                                                                          \
  }

ARRAY(PD_OneDimArrayInt32, data, yl_new_int32s, free_nothing)
ARRAY(PD_OneDimArrayInt64, data, yl_new_int64s, free_nothing)
ARRAY(PD_OneDimArraySize, data, yl_new_sizes, free_nothing)
ARRAY(PD_OneDimArrayCstr, data, yl_new_texts, free)
ARRAY(PD_TwoDimArraySize, data, yl_new_rows, PD_OneDimArraySizeDestroy)
ARRAY(PD_IOInfos, io_info, yl_new_infos, PD_IOInfoDestroy)

PD_Cstr *yl_new_cstr(const char *text) {
  PD_Cstr *result = yl_zeroed(1, sizeof *result);
  if (result && (result->data = yl_copy_text(text))) {
    result->size = strlen(text) + 1;
    return result;
  }
  free(result);
  return NULL;
}

void PD_CstrDestroy(PD_Cstr *text) {
  if (text) free(text->data);
  free(text);
}

void PD_IOInfoDestroy(PD_IOInfo *info) {
  if (!info) return;
  PD_CstrDestroy(info->name);
  PD_OneDimArrayInt64Destroy(info->shape);
  free(info);
}
