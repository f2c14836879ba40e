/* Unpacks tables of kernel calls, and hands them to the generated runner. */
#include <stdlib.h>

#include "program.h"

static uint64_t read_number(const unsigned char **cursor) {
  uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    unsigned char byte = *(*cursor)++;
    number |= (uint64_t)(byte & 0x7F) << shift;
    if (byte < 0x80) return number;
  }
}

static void apply(int64_t *words, size_t count, yl_span patch) {
  const unsigned char *cursor = yl_blob + patch.start, *end = cursor + patch.size;
  for (size_t position = 0; cursor < end && (position += read_number(&cursor)) < count; position++)
    words[position] ^= (int64_t)read_number(&cursor);
}

int64_t *yl_table_load(const yl_table *list, size_t index) {
  const yl_table *table = list + index;
  size_t count = table->words + 2 * table->segments;
  int64_t *words = calloc(count + 1, sizeof *words);
  if (!words) {
    yl_fail(PD_STATUS_OUT_OF_MEMORY, "There is no memory for the model's table of calls.");
    return NULL;
  }
  for (; list <= table; list++) apply(words, count, list->patch);
  for (int64_t *call = words; call < words + table->words; call += YL_HEADER_WORDS + call[YL_ARGUMENT_COUNT])
    call[YL_FUNCTION] = (int64_t)(intptr_t)yl_compiled.kernels[call[YL_FUNCTION]];
  return words;
}

void yl_table_run(const yl_table *table, const int64_t *words, const int64_t *bases, int64_t *team) {
  typedef void run_alone(const int64_t *, const int64_t *, const int64_t *);
  typedef void lead(const int64_t *, const int64_t *, const int64_t *, int64_t *);
  const int64_t *segment = words + table->words;
  for (size_t index = 0; index < table->segments; index++, segment += 2) {
    if (team)
      ((lead *)yl_compiled.runner.lead)(words + segment[0], words + segment[1], bases, team);
    else
      ((run_alone *)yl_compiled.runner.run_alone)(words + segment[0], words + segment[1], bases);
  }
}
