/* Load and start Python, or join the one that the process already runs.
 *
 * The library is not linked to Python, and declares the little that it uses. So it needs no Python.h, it
 * loads where Python is missing and says so, and it never brings a second interpreter into a process. */
#define _GNU_SOURCE
#include "python.h"

#include <locale.h>
#include <signal.h>

#include "layer.h"

#ifndef _WIN32
#include <dlfcn.h>
#endif
#ifdef __linux__
#include <sys/syscall.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <xlocale.h>
#endif

typedef struct object object;
typedef struct {
  int kind; /* 0 for success */
  const char *function, *message;
  int exit_code;
} python_status;

/* PyPreConfig, with room to grow. */
typedef struct {
  int kind, parse_argv, isolated, use_environment, configure_locale, coerce_c_locale, coerce_c_locale_warn;
#ifdef _WIN32
  int legacy_windows_fs_encoding;
#endif
  int utf8_mode, rest[64];
} pre_config;

#define FUNCTIONS(X)                                                       \
  X(const char *, Py_GetVersion, (void))                                   \
  X(int, Py_IsInitialized, (void))                                         \
  X(void, PyPreConfig_InitIsolatedConfig, (pre_config *))                  \
  X(python_status, Py_PreInitialize, (const pre_config *))                 \
  X(void, PyConfig_InitIsolatedConfig, (void *))                           \
  X(python_status, PyConfig_SetBytesArgv, (void *, ptrdiff_t, const char **)) \
  X(python_status, Py_InitializeFromConfig, (const void *))                \
  X(void, PyConfig_Clear, (void *))                                        \
  X(void *, PyEval_SaveThread, (void))                                     \
  X(int, PyGILState_Ensure, (void))                                        \
  X(void, PyGILState_Release, (int))                                       \
  X(object *, PyImport_ImportModule, (const char *))                       \
  X(object *, PyEval_GetBuiltins, (void))                                  \
  X(object *, Py_BuildValue, (const char *, ...))                          \
  X(object *, PyRun_StringFlags, (const char *, int, object *, object *, void *)) \
  X(object *, PyDict_GetItemString, (object *, const char *))              \
  X(object *, PyObject_CallFunction, (object *, const char *, ...))        \
  X(char *, PyBytes_AsString, (object *))                                  \
  X(void, PyErr_Clear, (void))                                             \
  X(void, Py_IncRef, (object *))                                           \
  X(void, Py_DecRef, (object *))                                           \
  FORK_FUNCTIONS(X)

#ifdef _WIN32
#define FORK_FUNCTIONS(X)
#else
#define FORK_FUNCTIONS(X)                \
  X(int, PyGILState_Check, (void))       \
  X(void, PyOS_BeforeFork, (void))       \
  X(void, PyOS_AfterFork_Parent, (void)) \
  X(void, PyOS_AfterFork_Child, (void))
#endif

#define DECLARE(Result, name, parameters) static Result(*name) parameters;
FUNCTIONS(DECLARE)

enum { FILE_INPUT = 257 };

static const char advice[] = "Run `yuloh sdk` again where Python and yuloh are installed.";
static int is_started, is_ours;
static char start_failure[1024]; /* Python cannot be started twice, so a failure is final. */
static object *serve;            /* guarded by the GIL */

/* ---- What differs between systems ---- */

#ifdef _WIN32

static yl_mutex mutex = SRWLOCK_INIT;

/* Windows knows a loaded library by its file's name, so this finds the host's own Python too. */
static PD_Status open_library(void **library) {
  static wchar_t path[32768];
  MultiByteToWideChar(CP_UTF8, 0, yl_python_library, -1, path, 32768);
  const wchar_t *name = wcsrchr(path, L'\\');
  if ((*library = GetModuleHandleW(name ? name + 1 : path))) return PD_STATUS_OK;
  if ((*library = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH))) return PD_STATUS_OK;
  return yl_fail(PD_STATUS_INTERNAL, "Python's library %s cannot be loaded (error %lu). %s", yl_python_library,
                 GetLastError(), advice);
}

#define find_symbol(library, name) (void *)GetProcAddress(library, name)

static python_status start_quietly(python_status (*start)(void)) {
  void (*handler)(int) = signal(SIGINT, SIG_IGN);
  python_status status = start();
  signal(SIGINT, handler);
  return status;
}

#else

static yl_mutex mutex = PTHREAD_MUTEX_INITIALIZER;

static PD_Status open_library(void **library) {
  *library = RTLD_DEFAULT;
  if (dlsym(RTLD_DEFAULT, "Py_IsInitialized")) return PD_STATUS_OK;
  /* Extension modules look for Python's symbols among the global ones. */
  if ((*library = dlopen(yl_python_library, RTLD_NOW | RTLD_GLOBAL))) return PD_STATUS_OK;
  return yl_fail(PD_STATUS_INTERNAL, "Python's library cannot be loaded: %s. %s", dlerror(), advice);
}

#define find_symbol(library, name) dlsym(library, name)

/* When the host forks, Python must be told, or the child waits for threads and locks that it has lost. */
static __thread struct {
  int is_told, gil;
} forking;

static void before_fork(void) {
  forking.is_told = Py_IsInitialized() && !PyGILState_Check(); /* With the GIL, Python itself is forking. */
  if (!forking.is_told) return;
  forking.gil = PyGILState_Ensure();
  PyOS_BeforeFork();
}

static void after_fork_in_parent(void) {
  if (!forking.is_told) return;
  PyOS_AfterFork_Parent();
  PyGILState_Release(forking.gil);
}

static void after_fork_in_child(void) {
  pthread_mutex_init(&mutex, NULL);
  if (!forking.is_told) return;
  PyOS_AfterFork_Child();
  PyEval_SaveThread(); /* PyGILState_Release could delete the only thread state that is left. */
}

static python_status start_quietly(python_status (*start)(void)) {
  /* Python reads .pth files in the locale's encoding, and a host's is often ASCII. This is for one thread. */
  locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), own = uselocale(utf8);
  struct sigaction interrupt;
  sigaction(SIGINT, NULL, &interrupt);
  python_status status = start();
  if (interrupt.sa_handler == SIG_DFL) sigaction(SIGINT, &interrupt, NULL);
  uselocale(own);
  if (utf8) freelocale(utf8);
  if (!status.kind) pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  return status;
}

#endif

/* ---- Starting ---- */

/* An isolated Python ignores PYTHON* variables, and leaves the locale, stdio and signals alone. */
static python_status start_isolated(void) {
  pre_config pre;
  PyPreConfig_InitIsolatedConfig(&pre);
  pre.utf8_mode = 1;
  python_status status = Py_PreInitialize(&pre);
  if (status.kind) return status;

  /* PyConfig's layout changes with each release, so only functions touch it. Python finds its standard
   * library and its virtual environment from the first argument. */
  static uint64_t config[1024];
  const char *arguments[] = {yl_python_executable};
  PyConfig_InitIsolatedConfig(config);
  status = PyConfig_SetBytesArgv(config, 1, arguments);
  if (!status.kind) status = Py_InitializeFromConfig(config);
  PyConfig_Clear(config);
  if (status.kind) return status;

  /* The first import of this module takes SIGINT, whatever the config says. The caller undoes that. */
  Py_DecRef(PyImport_ImportModule("_signal"));
  PyErr_Clear();
  PyEval_SaveThread();
  return status;
}

static PD_Status start(void) {
  if (*start_failure) return yl_fail(PD_STATUS_INTERNAL, "%s", start_failure);
  void *library;
  if (open_library(&library)) return PD_STATUS_INTERNAL;
#define FIND(Result, name, parameters)                  \
  if (!(*(void **)&name = find_symbol(library, #name))) \
    return yl_fail(PD_STATUS_INTERNAL, "The Python in this process lacks %s.", #name);
  FUNCTIONS(FIND)
  if (Py_IsInitialized()) return PD_STATUS_OK;
  if (strncmp(Py_GetVersion(), yl_python_version, strlen(yl_python_version)))
    return yl_fail(PD_STATUS_INTERNAL, "This process has loaded Python %s, but the library is for %sx. %s",
                   Py_GetVersion(), yl_python_version, advice);
  python_status status = start_quietly(start_isolated);
  if ((is_ours = !status.kind)) return PD_STATUS_OK;
  snprintf(start_failure, sizeof start_failure, "The Python at %s did not start: %s. %s", yl_python_executable,
           status.message ? status.message : "it gave no reason", advice);
  return yl_fail(PD_STATUS_INTERNAL, "%s", start_failure);
}

/* This runs under the GIL and not the mutex, which a thread that holds the GIL may be waiting for. */
static PD_Status import_bridge(void) {
  object *names = Py_BuildValue("{sOsi}", "__builtins__", PyEval_GetBuiltins(), "is_ours", is_ours);
  if (names) Py_DecRef(PyRun_StringFlags(yl_python_script, FILE_INPUT, names, names, NULL));
  PyErr_Clear();
  object *function = names ? PyDict_GetItemString(names, "serve") : NULL;
  if (function) {
    Py_IncRef(function);
    __atomic_store_n(&serve, function, __ATOMIC_RELEASE);
  } else {
    object *failure = names ? PyDict_GetItemString(names, "failure") : NULL;
    yl_fail(PD_STATUS_INTERNAL, "Python cannot load yuloh: %s. %s",
            failure ? PyBytes_AsString(failure) : "it was interrupted", advice);
  }
  Py_DecRef(names);
  return function ? PD_STATUS_OK : PD_STATUS_INTERNAL;
}

/* ---- Calling ---- */

int yl_python_is_running(void) { return Py_IsInitialized(); }

uint64_t yl_python_call(const char *method, uint64_t engine, const void *first, const void *second) {
  yl_mutex_lock(&mutex);
  int is_ready = is_started || (is_started = start() == PD_STATUS_OK);
  yl_mutex_unlock(&mutex);
  if (!is_ready) return 0;
  if (!yl_python_is_running()) {
    yl_fail(PD_STATUS_INTERNAL, "The program has shut its Python down.");
    return 0;
  }
  yl_reply reply;
  reply.result = 0;
  reply.status = PD_STATUS_INTERNAL;
  strcpy(reply.message, "Python was interrupted.");
  int gil = PyGILState_Ensure();
  if (serve || import_bridge() == PD_STATUS_OK) {
    typedef unsigned long long word;
    Py_DecRef(PyObject_CallFunction(serve, "KsKKK", (word)(uintptr_t)&reply, method, (word)engine,
                                    (word)(uintptr_t)first, (word)(uintptr_t)second));
    PyErr_Clear();
    if (reply.status) yl_fail(reply.status, "%s", reply.message);
  }
  PyGILState_Release(gil);
  return reply.status ? 0 : reply.result;
}

/* ---- Exit ---- */

#ifdef __linux__

static void before_exit(void *unused) {
  (void)unused;
  if (__atomic_load_n(&serve, __ATOMIC_ACQUIRE) && is_ours) yl_python_call("pause_compiling", 0, NULL, NULL);
}

/* exit runs LLVM's destructors, which must not happen while another thread compiles a kernel. LLVM adds more
 * of them as it works, so atexit would be too late. Only the exiting thread's own destructors run earlier. */
__attribute__((constructor)) static void watch_for_exit(void) {
  int (*at_thread_exit)(void (*)(void *), void *, void *);
  *(void **)&at_thread_exit = dlsym(RTLD_DEFAULT, "__cxa_thread_atexit_impl");
  if (at_thread_exit && syscall(SYS_gettid) == getpid()) at_thread_exit(before_exit, NULL, &serve);
}

#endif
