/* A host that loads the library with dlopen, and checks that its own state is left alone.
 *
 *   host LIBRARY MODEL_FILE PARAMS_FILE
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "paddle/fluid/inference/capi_exp/pd_inference_api.h"

#define CALL(name) (__extension__(__typeof__(name) *) dlsym(library, #name))
#define CHECK(condition) ((condition) ? (void)0 : (printf("Line %d failed.\n", __LINE__), exit(1)))

enum { ROWS = 1 << 16 }; /* enough for the thread pool */
static void *library;
static PD_Predictor *predictor;

static void *create(void *files) {
  PD_Config *config = CALL(PD_ConfigCreate)();
  CALL(PD_ConfigSetModel)(config, ((char **)files)[0], ((char **)files)[1]);
  CALL(PD_ConfigSetCpuMathLibraryNumThreads)(config, 2);
  CHECK(predictor = CALL(PD_PredictorCreate)(config));
  CALL(PD_ConfigDestroy)(config);
  return NULL;
}

static void run(float value) {
  PD_Tensor *input = CALL(PD_PredictorGetInputHandle)(predictor, "x");
  PD_Tensor *output = CALL(PD_PredictorGetOutputHandle)(predictor, "y");
  CALL(PD_TensorReshape)(input, 2, (int32_t[]){ROWS, 4});
  float *data = CALL(PD_TensorMutableDataFloat)(input, PD_PLACE_CPU);
  for (int index = 0; index < ROWS * 4; index++) data[index] = value;
  CHECK(CALL(PD_PredictorRun)(predictor));
  CHECK(CALL(PD_TensorDataFloat)(output, NULL, NULL)[ROWS * 3 - 1] == 6.5f * value);
  CALL(PD_TensorDestroy)(input);
  CALL(PD_TensorDestroy)(output);
}

static void describe(char *text) {
  text += sprintf(text, "%s", setlocale(LC_ALL, NULL));
  for (int number = 1; number < 32; number++) {
    struct sigaction action;
    sigaction(number, NULL, &action);
    text += sprintf(text, " %lx", (unsigned long)action.sa_handler);
  }
  for (char **variable = environ; *variable; variable++) text += sprintf(text, " %s", *variable);
}

int main(int argc, char **argv) {
  static char before[1 << 16], after[1 << 16];
  CHECK(argc == 4);
  describe(before);
  CHECK(library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL));
  create(argv + 2);
  run(1);
  describe(after);
  CHECK(!strcmp(before, after));

  pid_t child = fork();
  if (!child) {
    pthread_t thread;
    run(2);
    pthread_create(&thread, NULL, create, argv + 2);
    pthread_join(thread, NULL);
    run(3);
    exit(0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  run(4);

  CHECK(!dlclose(library));
  CHECK(library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL));
  run(5);
  puts("done");
  return 0;
}
