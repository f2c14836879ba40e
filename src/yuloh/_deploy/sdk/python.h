/* The Python that runs the models. It is loaded when first needed, and never shut down. */
#ifndef YULOH_PYTHON_H
#define YULOH_PYTHON_H

#include "engine.h"

/* The environment that the library was written for. build.py generates these. */
extern const char yl_python_library[];
extern const char yl_python_executable[];
extern const char yl_python_version[]; /* "3.11." */
extern const char yl_python_script[];  /* sets `serve`, or else `failure` */

/* Mirrored in structures.py. */
typedef struct {
  uint64_t result;
  PD_Status status;
  char message[4096];
} yl_reply;

/* Call a method of bridge.py, from any thread. On failure the error is set and the result is 0. */
uint64_t yl_python_call(const char *method, uint64_t engine, const void *first, const void *second);

/* Whether calls still work. A host that has its own Python may have shut it down. */
int yl_python_is_running(void);

#endif
