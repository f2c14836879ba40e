/* Prints how many threads the process has before, during and after the lives of many predictors.
 *
 * The library was built for an input of 1x3x48x100.
 */
#include <stdio.h>
#include <windows.h>

#include <tlhelp32.h>

#include "pd_inference_api.h"

static int thread_count(void) {
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  THREADENTRY32 entry = {.dwSize = sizeof entry};
  int count = 0;
  for (BOOL more = Thread32First(snapshot, &entry); more; more = Thread32Next(snapshot, &entry))
    count += entry.th32OwnerProcessID == GetCurrentProcessId();
  CloseHandle(snapshot);
  return count;
}

int main(void) {
  int32_t shape[] = {1, 3, 48, 100};
  int before = thread_count(), during = 0;
  for (int cycle = 0; cycle < 20; cycle++) {
    PD_Config *config = PD_ConfigCreate();
    PD_ConfigSetCpuMathLibraryNumThreads(config, 3);
    PD_Predictor *predictor = PD_PredictorCreate(config);
    PD_ConfigDestroy(config);
    PD_Tensor *input = PD_PredictorGetInputHandle(predictor, "x");
    PD_TensorReshape(input, 4, shape);
    ZeroMemory(PD_TensorMutableDataFloat(input, PD_PLACE_CPU), sizeof(float[3][48][100]));
    if (!PD_PredictorRun(predictor)) return 1;
    during = thread_count();
    PD_TensorDestroy(input);
    PD_PredictorDestroy(predictor);
  }
  printf("%d %d %d\n", before, during, thread_count());
  return 0;
}
