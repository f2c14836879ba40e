// Tensor: a handle on one input or output of a predictor.
#ifndef YULOH_PADDLE_INFER_TENSOR_H
#define YULOH_PADDLE_INFER_TENSOR_H

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "calls.h"

namespace paddle {
class PaddlePredictor;
}

namespace paddle_infer {

// The numbers are Paddle's, and differ from PD_DataType's in the order of INT64 and INT32.
enum DataType { FLOAT32, INT64, INT32, UINT8, INT8, FLOAT16, BOOL, FLOAT64, BFLOAT16 };
enum class PlaceType { kUNK = -1, kCPU, kGPU, kXPU, kIPU, kCUSTOM };
enum class DataLayout { kUNK = -1, kAny, kNHWC, kNCHW };

// The bits of 16-bit floats, to copy in and out. They have no arithmetic.
struct float16 {
  uint16_t x;
};
struct bfloat16 {
  uint16_t x;
};

typedef void (*CallbackFunc)(void *);

inline int GetNumBytesOfDataType(DataType dtype) {
  return dtype == INT64 || dtype == FLOAT64      ? 8
         : dtype == FLOAT32 || dtype == INT32    ? 4
         : dtype == FLOAT16 || dtype == BFLOAT16 ? 2
                                                 : 1;
}

namespace detail {

template <typename T>
constexpr bool IsSigned(size_t bytes) {
  return std::is_integral<T>::value && std::is_signed<T>::value && sizeof(T) == bytes;
}

template <typename Qualified>
struct Element {
  using T = typename std::remove_cv<Qualified>::type;
  enum {
    kType = std::is_same<T, float>::value      ? PD_DATA_FLOAT32
            : std::is_same<T, double>::value   ? PD_DATA_FLOAT64
            : std::is_same<T, float16>::value  ? PD_DATA_FLOAT16
            : std::is_same<T, bfloat16>::value ? PD_DATA_BFLOAT16
            : std::is_same<T, bool>::value     ? PD_DATA_BOOL
            : std::is_same<T, uint8_t>::value  ? PD_DATA_UINT8
            : IsSigned<T>(1)                   ? PD_DATA_INT8
            : IsSigned<T>(4)                   ? PD_DATA_INT32
            : IsSigned<T>(8)                   ? PD_DATA_INT64
                                               : PD_DATA_UNK
  };
  static_assert(kType >= 0, "No DataType has elements of this type.");
};

template <typename T>
PD_DataType TypeOf() {
  return Element<T>::kType;
}

// A tensor with no type yet counts as FLOAT32, as in Paddle.
inline DataType FromC(PD_DataType dtype) {
  if (dtype == PD_DATA_INT32) return INT32;
  if (dtype == PD_DATA_INT64) return INT64;
  return dtype == PD_DATA_UNK ? FLOAT32 : static_cast<DataType>(dtype);
}

inline PD_DataType ToC(DataType dtype) {
  if (dtype == INT32) return PD_DATA_INT32;
  if (dtype == INT64) return PD_DATA_INT64;
  return static_cast<PD_DataType>(dtype);
}

}  // namespace detail

class Tensor {
 public:
  // An input needs its shape before its data.
  void Reshape(const std::vector<int> &shape) { detail::Do(PD_TensorReshape, get(), shape.size(), shape.data()); }

  // T must be the tensor's element type. Nothing is converted.
  template <typename T>
  void CopyFromCpu(const T *data) {
    detail::Do(PD_TensorCopyFromCpu, get(), detail::TypeOf<T>(), data);
  }
  template <typename T>
  void CopyToCpu(T *data) const {
    detail::Do(PD_TensorCopyToCpu, get(), detail::TypeOf<T>(), data);
  }
  // The copy is complete when these return.
  template <typename T>
  void CopyToCpuAsync(T *data, void * /* stream */) const {
    CopyToCpu(data);
  }
  template <typename T>
  void CopyToCpuAsync(T *data, CallbackFunc callback, void *argument) const {
    CopyToCpu(data);
    if (callback) callback(argument);
  }

  // An input's memory, to fill in place. It moves only when the input grows.
  template <typename T>
  T *mutable_data(PlaceType place) {
    return static_cast<T *>(detail::Get(PD_TensorMutableData, get(), detail::TypeOf<T>(), ToC(place)));
  }
  // The data, to read in place until the next run, and its number of elements.
  template <typename T>
  T *data(PlaceType *place, int *count) const {
    if (place) *place = PlaceType::kCPU;
    return static_cast<T *>(detail::Get(PD_TensorData, get(), detail::TypeOf<T>(), nullptr, count));
  }
  // Have each run read an input from `data`, without a copy, or write an output to it. It is row-major in
  // `shape`, whatever the layout is called.
  template <typename T>
  void ShareExternalData(const T *data, const std::vector<int> &shape, PlaceType place,
                         DataLayout = DataLayout::kNCHW) {
    detail::Do(PD_TensorShareExternalData, get(), detail::TypeOf<T>(), data, shape.size(), shape.data(), ToC(place));
  }

  // Divide an input's rows into sequences, with a list of offsets for each level.
  void SetLoD(const std::vector<std::vector<size_t>> &lod) {
    std::vector<PD_OneDimArraySize> levels;
    std::vector<PD_OneDimArraySize *> pointers;
    for (const auto &level : lod) levels.push_back({level.size(), const_cast<size_t *>(level.data())});
    for (auto &level : levels) pointers.push_back(&level);
    PD_TwoDimArraySize array = {pointers.size(), pointers.data()};
    detail::Do(PD_TensorSetLod, get(), &array);
  }
  std::vector<std::vector<size_t>> lod() const {
    auto array = detail::Take(PD_TensorGetLod, get());
    std::vector<std::vector<size_t>> levels;
    for (size_t depth = 0; depth < array->size; depth++)
      levels.emplace_back(array->data[depth]->data, array->data[depth]->data + array->data[depth]->size);
    return levels;
  }

  std::vector<int> shape() const {
    auto array = detail::Take(PD_TensorGetShape, get());
    return std::vector<int>(array->data, array->data + array->size);
  }
  DataType type() const { return detail::FromC(detail::Get(PD_TensorGetDataType, get())); }
  const std::string &name() const { return name_; }
  PlaceType place() const { return PlaceType::kCPU; }

  // ZeroCopyTensor's names
  template <typename T>
  void copy_from_cpu(const T *data) {
    CopyFromCpu(data);
  }
  template <typename T>
  void copy_to_cpu(T *data) const {
    CopyToCpu(data);
  }

 private:
  friend class Predictor;
  friend class paddle::PaddlePredictor;

  Tensor(detail::Owned<PD_Tensor> handle, const std::string &name) : handle_(std::move(handle)), name_(name) {}
  PD_Tensor *get() const { return handle_.get(); }
  static PD_PlaceType ToC(PlaceType place) { return static_cast<PD_PlaceType>(place); }

  std::shared_ptr<PD_Tensor> handle_;
  std::string name_;
};

}  // namespace paddle_infer

#endif
