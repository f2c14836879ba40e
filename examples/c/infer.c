/* Load a model from its files, and run it on one float32 input.
 *
 *   infer_c MODEL_FILE PARAMS_FILE 1,3,48,320 [INPUT.bin [OUTPUT.bin]]
 *
 * The .bin files hold raw float32 values. Without one, the input is all ones.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pd_inference_api.h"

static void require(int condition, const char *complaint) {
  if (condition) return;
  fprintf(stderr, "%s\n", complaint);
  exit(1);
}

static void check(void) { require(PD_GetLastStatus() == PD_STATUS_OK, PD_GetLastError()); }

static void feed(PD_Predictor *predictor, char *shape_text, const char *path) {
  int32_t shape[8];
  size_t rank = 0, count = 1;
  for (char *word = strtok(shape_text, ","); word; word = strtok(NULL, ",")) {
    require(rank < 8, "The shape has too many sizes.");
    count *= shape[rank++] = atoi(word);
  }
  PD_OneDimArrayCstr *names = PD_PredictorGetInputNames(predictor);
  require(names && names->size == 1, "The model must have one input.");
  PD_Tensor *input = PD_PredictorGetInputHandle(predictor, names->data[0]);
  PD_TensorReshape(input, rank, shape);
  check();
  float *values = PD_TensorMutableDataFloat(input, PD_PLACE_CPU);
  check();
  for (size_t index = 0; index < count; index++) values[index] = 1;
  if (path) {
    FILE *file = fopen(path, "rb");
    require(file != NULL, "Cannot read the input.");
    require(fread(values, sizeof *values, count, file) == count && getc(file) == EOF,
            "The input does not fit the shape.");
    fclose(file);
  }
  PD_TensorDestroy(input);
  PD_OneDimArrayCstrDestroy(names);
}

static void report(PD_Predictor *predictor, const char *path) {
  PD_OneDimArrayCstr *names = PD_PredictorGetOutputNames(predictor);
  require(names && names->size > 0, "The model has no output.");
  PD_Tensor *output = PD_PredictorGetOutputHandle(predictor, names->data[0]);
  int32_t count, largest = 0;
  const float *values = PD_TensorDataFloat(output, NULL, &count);
  check();
  PD_OneDimArrayInt32 *shape = PD_TensorGetShape(output);
  check();
  printf("%s has shape", names->data[0]);
  for (size_t axis = 0; axis < shape->size; axis++) printf(" %d", (int)shape->data[axis]);
  for (int32_t index = 0; index < count; index++)
    if (values[index] > values[largest]) largest = index;
  printf("\nIts largest value is at %d\n", (int)largest);
  if (path) {
    FILE *file = fopen(path, "wb");
    require(file && fwrite(values, sizeof *values, count, file) == (size_t)count && fclose(file) == 0,
            "Cannot write the output.");
  }
  PD_OneDimArrayInt32Destroy(shape);
  PD_TensorDestroy(output);
  PD_OneDimArrayCstrDestroy(names);
}

int main(int argc, char **argv) {
  if (argc < 4) {
    fprintf(stderr, "Usage: %s MODEL_FILE PARAMS_FILE SHAPE [INPUT.bin [OUTPUT.bin]]\n", argv[0]);
    return 2;
  }
  PD_SetErrorLogging(FALSE); /* This program prints errors itself. */
  PD_Config *config = PD_ConfigCreate();
  PD_ConfigSetModel(config, argv[1], argv[2]);
  PD_Predictor *predictor = PD_PredictorCreate(config);
  PD_ConfigDestroy(config);
  check();

  feed(predictor, argv[3], argc > 4 ? argv[4] : NULL);
  PD_PredictorRun(predictor);
  check();
  report(predictor, argc > 5 ? argv[5] : NULL);

  PD_PredictorDestroy(predictor);
  return 0;
}
