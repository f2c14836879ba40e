/* Notes of the calls that only Python's Config can make sense of. */
#include <stdio.h>

#include "layer.h"

void yl_note(yl_notes *notes, char kind, const char *text) {
  if (!text) {
    yl_fail(PD_STATUS_INVALID_ARGUMENT, "A name is NULL.");
    return;
  }
  size_t size = notes->size + strlen(text) + 2;
  char *words = realloc(notes->words, size);
  if (!words) {
    yl_fail(PD_STATUS_OUT_OF_MEMORY, "There is no memory for %zu bytes.", size);
    return;
  }
  words[notes->size] = kind;
  strcpy(words + notes->size + 1, text);
  *notes = (yl_notes){words, size};
}

void yl_note_integer(yl_notes *notes, int64_t number) {
  char text[24];
  snprintf(text, sizeof text, "%lld", (long long)number);
  yl_note(notes, 'i', text);
}

void yl_note_shape(yl_notes *notes, size_t rank, const int32_t *shape) {
  if (rank > YL_MAX_RANK || (rank && !shape)) {
    yl_fail(PD_STATUS_INVALID_ARGUMENT, "A shape is NULL, or has more than %d axes.", YL_MAX_RANK);
    return;
  }
  char text[12 * YL_MAX_RANK + 1] = "", *end = text;
  for (size_t axis = 0; axis < rank; axis++) end += sprintf(end, " %d", (int)shape[axis]);
  yl_note(notes, 's', text);
}
