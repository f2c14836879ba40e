/* Exit slowly, while another thread is in its first run, compiling kernels.
 *
 *   impatient MODEL_FILE PARAMS_FILE
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "pd_inference_api.h"

static void *run(void *predictor) {
  PD_PredictorRun(predictor);
  return NULL;
}

/* This runs after LLVM's destructors, and gives the other thread time to trip over what they leave. */
static void linger(void) { usleep(500 * 1000); }

int main(int argc, char **argv) {
  static float image[3 * 48 * 192];
  if (argc != 3) return 2;
  atexit(linger);
  PD_Config *config = PD_ConfigCreate();
  PD_ConfigSetModel(config, argv[1], argv[2]);
  PD_Predictor *predictor = PD_PredictorCreate(config);
  PD_Tensor *input = PD_PredictorGetInputHandle(predictor, "x");
  PD_TensorReshape(input, 4, (int32_t[]){1, 3, 48, 192});
  PD_TensorCopyFromCpuFloat(input, image);
  pthread_t thread;
  pthread_create(&thread, NULL, run, predictor);
  usleep(500 * 1000);
  return 0;
}
