/* Creates, runs, clones and destroys a predictor again and again, and says what the process then holds.
 *
 *   cycles MODEL_FILE PARAMS_FILE COUNT THREADS SIZE...
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pd_inference_api.h"

#define CHECK(condition) ((condition) ? (void)0 : (printf("Line %d failed.\n", __LINE__), exit(1)))

static int32_t shape[8];
static size_t rank, count = 1;

/* Return a sum of the first output, which makes valgrind see any element that was never written. */
static double run(PD_Predictor *predictor) {
  PD_OneDimArrayCstr *inputs = PD_PredictorGetInputNames(predictor);
  PD_OneDimArrayCstr *outputs = PD_PredictorGetOutputNames(predictor);
  PD_Tensor *input = PD_PredictorGetInputHandle(predictor, inputs->data[0]);
  PD_Tensor *output = PD_PredictorGetOutputHandle(predictor, outputs->data[0]);
  PD_TensorReshape(input, rank, shape);
  float *values = PD_TensorMutableDataFloat(input, PD_PLACE_CPU);
  for (size_t index = 0; index < count; index++) values[index] = (float)(index % 17) / 17;
  CHECK(PD_PredictorRun(predictor));
  int32_t size;
  const float *results = PD_TensorDataFloat(output, NULL, &size);
  double sum = 0;
  for (int32_t index = 0; index < size; index++) sum += results[index] * (index % 5 + 1);
  PD_TensorDestroy(input);
  PD_TensorDestroy(output);
  PD_OneDimArrayCstrDestroy(inputs);
  PD_OneDimArrayCstrDestroy(outputs);
  return sum;
}

static long status_field(const char *name) {
  char line[256];
  long value = -1;
  FILE *file = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, file))
    if (!strncmp(line, name, strlen(name))) value = atol(line + strlen(name));
  fclose(file);
  return value;
}

int main(int argc, char **argv) {
  CHECK(argc > 5 && argc <= 13);
  for (; rank + 5 < (size_t)argc; rank++) count *= shape[rank] = atoi(argv[rank + 5]);
  int cycles = atoi(argv[3]);
  double expected = 0;
  for (int cycle = 1; cycle <= cycles; cycle++) {
    PD_Config *config = PD_ConfigCreate();
    PD_ConfigSetModel(config, argv[1], argv[2]);
    PD_ConfigSetCpuMathLibraryNumThreads(config, atoi(argv[4]));
    PD_Predictor *predictor = PD_PredictorCreate(config);
    PD_ConfigDestroy(config);
    CHECK(predictor);
    double sum = run(predictor);
    if (cycle == 1) expected = sum;
    CHECK(sum == expected);
    PD_Predictor *clone = cycle % 10 == 1 ? PD_PredictorClone(predictor) : NULL;
    PD_PredictorDestroy(predictor);
    CHECK(!clone || run(clone) == expected);
    PD_PredictorDestroy(clone);
    if (cycle == cycles / 10 || cycle == cycles)
      printf("%ld %ld\n", status_field("VmSize:"), status_field("VmRSS:"));
  }
  return 0;
}
