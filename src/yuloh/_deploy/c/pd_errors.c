/* Each thread's last error, and the words that messages use. */
#include <stdarg.h>

#include "layer.h"

static __thread struct {
  PD_Status status;
  PD_Bool is_quiet;
  const char *function;
  char message[4096];
} last;

static const struct {
  const char *name;
  size_t size;
} dtypes[] = {{"float32", 4}, {"int32", 4}, {"int64", 8},   {"uint8", 1},   {"int8", 1},
              {"float16", 2}, {"bool", 1},  {"float64", 8}, {"bfloat16", 2}};

int yl_begin(const char *function, const void *handle, const char *noun) {
  last.status = PD_STATUS_OK;
  last.function = function;
  last.message[0] = '\0';
  if (!handle) yl_fail(PD_STATUS_INVALID_ARGUMENT, "The %s is NULL.", noun);
  return handle != NULL;
}

PD_Status yl_fail(PD_Status status, const char *format, ...) {
  char message[sizeof last.message]; /* An argument may be the last message. */
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  strcpy(last.message, message);
  if (!last.is_quiet) fprintf(stderr, "%s: %s\n", last.function ? last.function : "yuloh", message);
  return last.status = status;
}

PD_Status PD_GetLastStatus(void) { return last.status; }

const char *PD_GetLastError(void) { return last.message; }

PD_Bool PD_SetErrorLogging(PD_Bool on) {
  PD_Bool was_on = !last.is_quiet;
  last.is_quiet = !on;
  return was_on;
}

const char *PD_GetVersion(void) {
  yl_begin(__func__, "", "");
  return "version: " YL_VERSION "\ncommit: " YL_COMMIT "\nbranch: HEAD\n";
}

static int is_dtype(PD_DataType dtype) { return dtype >= 0 && (size_t)dtype < sizeof dtypes / sizeof *dtypes; }

size_t yl_dtype_size(PD_DataType dtype) { return is_dtype(dtype) ? dtypes[dtype].size : 0; }

const char *yl_dtype_name(PD_DataType dtype) { return is_dtype(dtype) ? dtypes[dtype].name : "an unknown type"; }

const char *yl_shape_text(char *text, size_t capacity, int32_t rank, const int64_t *shape) {
  size_t used = (size_t)snprintf(text, capacity, "[");
  for (int32_t axis = 0; axis < rank && used < capacity; axis++)
    used += (size_t)snprintf(text + used, capacity - used, "%s%lld", axis ? ", " : "", (long long)shape[axis]);
  if (used < capacity) snprintf(text + used, capacity - used, "]");
  return text;
}
