// Calls of the C interface, with its errors as exceptions and its results in smart pointers.
#ifndef YULOH_PADDLE_INFER_CALLS_H
#define YULOH_PADDLE_INFER_CALLS_H

#include <memory>
#include <stdexcept>
#include <string>

#include "../pd_inference_api.h"

namespace paddle_infer {

class Error : public std::runtime_error {
 public:
  Error(PD_Status status, const std::string &message) : std::runtime_error(message), status_(status) {}
  PD_Status status() const { return status_; }

 private:
  PD_Status status_;
};

namespace detail {

// The exception carries the message, so the library need not print it.
class Checked {
 public:
  Checked() : was_logging_(PD_SetErrorLogging(FALSE)) {}
  ~Checked() { PD_SetErrorLogging(was_logging_); }
  void Finish() const {
    if (PD_GetLastStatus() != PD_STATUS_OK) throw Error(PD_GetLastStatus(), PD_GetLastError());
  }

 private:
  PD_Bool was_logging_;
};

template <typename Function, typename... Arguments>
void Do(Function function, Arguments... arguments) {
  Checked call;
  function(arguments...);
  call.Finish();
}

template <typename Function, typename... Arguments>
auto Get(Function function, Arguments... arguments) -> decltype(function(arguments...)) {
  Checked call;
  auto result = function(arguments...);
  call.Finish();
  return result;
}

struct Destroy {
  void operator()(PD_Config *object) const { PD_ConfigDestroy(object); }
  void operator()(PD_Predictor *object) const { PD_PredictorDestroy(object); }
  void operator()(PD_Tensor *object) const { PD_TensorDestroy(object); }
  void operator()(PD_Cstr *object) const { PD_CstrDestroy(object); }
  void operator()(PD_IOInfos *object) const { PD_IOInfosDestroy(object); }
  void operator()(PD_OneDimArrayCstr *object) const { PD_OneDimArrayCstrDestroy(object); }
  void operator()(PD_OneDimArrayInt32 *object) const { PD_OneDimArrayInt32Destroy(object); }
  void operator()(PD_TwoDimArraySize *object) const { PD_TwoDimArraySizeDestroy(object); }
};

template <typename T>
using Owned = std::unique_ptr<T, Destroy>;

template <typename T, typename... Parameters, typename... Arguments>
Owned<T> Take(T *(*function)(Parameters...), Arguments... arguments) {
  return Owned<T>(Get(function, arguments...));
}

}  // namespace detail
}  // namespace paddle_infer

#endif
