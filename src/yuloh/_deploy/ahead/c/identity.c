/* Tells whether a config names the model that is compiled in. identity.py computes the same fingerprints. */
#define _DEFAULT_SOURCE
#define _BSD_SOURCE
#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "program.h"

#define PATH_BYTES 4352
#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct {
  yl_fingerprint sum;    /* whose hash leaves out the last word if that is not whole */
  unsigned char rest[8]; /* that word */
} hasher;

static uint64_t mixed(const void *bytes, uint64_t position) {
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  word += (position + 1) * 0x9E3779B97F4A7C15u;
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9u;
  word = (word ^ word >> 27) * 0x94D049BB133111EBu;
  return word ^ word >> 31;
}

static void feed(hasher *state, const char *data, size_t size) {
  uint64_t at = state->sum.size, hash = state->sum.hash;
  for (const uint64_t end = at + size; at < end;) {
    if (at % 8 == 0 && end - at >= 8) {
      hash += mixed(data, at / 8);
      data += 8, at += 8;
    } else {
      state->rest[at % 8] = (unsigned char)*data++;
      if (++at % 8 == 0) hash += mixed(state->rest, at / 8 - 1);
    }
  }
  state->sum = (yl_fingerprint){at, hash};
}

static int matches(hasher *state, yl_fingerprint wanted) {
  uint64_t size = state->sum.size, hash = state->sum.hash;
  memset(state->rest + size % 8, 0, 8 - size % 8);
  return size == wanted.size && hash + (size % 8 ? mixed(state->rest, size / 8) : 0) == wanted.hash;
}

static PD_Status refuse(const char *noun, const char *path) {
  return yl_fail(PD_STATUS_BAD_MODEL,
                 "This library runs only the model that it was compiled from (%s), and the %s%s%s is not that "
                 "model's. Export the model again, or name no model in the config.",
                 yl_compiled.name, noun, *path ? " " : "", path);
}

static PD_Status check_buffer(const char *data, size_t size, yl_fingerprint wanted, const char *noun) {
  hasher state = {{0, 0}, {0}};
  if (size == wanted.size) feed(&state, data, size);
  return size == wanted.size && matches(&state, wanted) ? PD_STATUS_OK : refuse(noun, "");
}

/* ---- Files ---- */

/* A path that is too long comes out empty, and so names nothing. */
static const char *join(char *path, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (vsnprintf(path, PATH_BYTES, format, arguments) >= PATH_BYTES) *path = '\0';
  va_end(arguments);
  return path;
}

static int is_folder(const char *path) {
  struct stat status;
  return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static int is_file(const char *path) {
  struct stat status;
  return !stat(path, &status) && S_ISREG(status.st_mode);
}

/* Stops once more than `limit` bytes have been fed. Returns 0, or else errno. */
static int feed_file(hasher *state, const char *path, uint64_t limit) {
  char chunk[16384];
  FILE *file = fopen(path, "rb");
  if (!file) return errno;
  for (size_t size; state->sum.size <= limit && (size = fread(chunk, 1, sizeof chunk, file));) feed(state, chunk, size);
  int error = ferror(file) ? errno : 0;
  fclose(file);
  return error;
}

static PD_Status unreadable(const char *noun, const char *path, int error) {
  return yl_fail(PD_STATUS_BAD_MODEL, "The %s %s cannot be read: %s.", noun, path, strerror(error));
}

static PD_Status check_file(const char *path, yl_fingerprint wanted, const char *noun) {
  hasher state = {{0, 0}, {0}};
  int error = feed_file(&state, path, wanted.size);
  if (error) return unreadable(noun, path, error);
  return matches(&state, wanted) ? PD_STATUS_OK : refuse(noun, path);
}

static int is_program(const char *path) {
  hasher state = {{0, 0}, {0}};
  return is_file(path) && !feed_file(&state, path, yl_compiled.program.size) && matches(&state, yl_compiled.program);
}

/* Check the program that a file, a prefix or a folder stands for, and write its path to `found`. */
static PD_Status find_program(const char *given, char *found) {
  static const char *const suffixes[] = {".json", ".pdmodel"};
  if (is_file(given)) return check_file(join(found, "%s", given), yl_compiled.program, "model file");
  for (size_t index = 0; index < COUNT(suffixes); index++)
    if (is_program(join(found, "%s%s", given, suffixes[index]))) return PD_STATUS_OK;
  for (size_t index = 0; !is_folder(given) && index < COUNT(suffixes); index++)
    if (is_file(join(found, "%s%s", given, suffixes[index])))
      return check_file(found, yl_compiled.program, "model file");
  DIR *folder = opendir(given);
  if (!folder) return unreadable("model", given, errno);
  struct dirent *entry;
  while ((entry = readdir(folder)) && !is_program(join(found, "%s/%s", given, entry->d_name))) continue;
  PD_Status status = entry ? PD_STATUS_OK : refuse("folder", given);
  closedir(folder);
  return status;
}

/* Check the parameters that lie beside a program, in one file or in a file each. */
static PD_Status check_params_beside(const char *program) {
  static const struct {
    enum { FOLDER, STEM, WHOLE } start;
    const char *end;
  } places[] = {{STEM, ".pdiparams"}, {WHOLE, ".pdiparams"}, {FOLDER, "__params__"}, {FOLDER, "params"},
                {STEM, ".pdparams"}};
  int lengths[3] = {0};
  for (int at = 0; program[at]; lengths[WHOLE] = ++at) {
#ifdef _WIN32
    if (program[at] == '\\') lengths[FOLDER] = at + 1;
#endif
    if (program[at] == '/') lengths[FOLDER] = at + 1;
    if (program[at] == '.') lengths[STEM] = at;
  }
  if (lengths[STEM] <= lengths[FOLDER]) lengths[STEM] = lengths[WHOLE];
  char path[PATH_BYTES];
  for (size_t index = 0; index < COUNT(places); index++)
    if (is_file(join(path, "%.*s%s", lengths[places[index].start], program, places[index].end)))
      return check_file(path, yl_compiled.params, "params file");
  if (yl_compiled.params.size && !yl_compiled.parameter_file_count)
    return unreadable("params file", join(path, "%.*s.pdiparams", lengths[STEM], program), ENOENT);
  hasher state = {{0, 0}, {0}};
  for (size_t index = 0; index < yl_compiled.parameter_file_count; index++) {
    join(path, "%.*s%s", lengths[FOLDER], program, yl_compiled.parameter_files[index]);
    int error = feed_file(&state, path, yl_compiled.params.size);
    if (error) return unreadable("parameter file", path, error);
  }
  return matches(&state, yl_compiled.params) ? PD_STATUS_OK : refuse("set of parameter files beside", program);
}

PD_Status yl_check_identity(const yl_options *options) {
  PD_Status status = PD_STATUS_OK;
  if (options->prog_buffer) {
    status = check_buffer(options->prog_buffer, options->prog_size, yl_compiled.program, "model buffer");
    if (status) return status;
    return check_buffer(options->params_buffer, options->params_size, yl_compiled.params, "params buffer");
  }
  const char *model = options->model_dir ? options->model_dir : options->prog_file;
  const char *params = options->params_file;
  char prefix[PATH_BYTES], program[PATH_BYTES];
  if (options->prog_file && params && is_folder(model) && !is_file(params)) { /* a folder, and a prefix in it */
    model = join(prefix, "%s/%s", model, params);
    params = NULL;
  }
  if (model && (status = find_program(model, program))) return status;
  if (!params) return model ? check_params_beside(program) : PD_STATUS_OK;
  if (!yl_compiled.params.size && !is_file(params)) return PD_STATUS_OK; /* A model without any needs no file. */
  return check_file(params, yl_compiled.params, "params file");
}
