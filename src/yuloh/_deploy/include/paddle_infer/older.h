// The interface of Paddle 1, in the namespace paddle, which Paddle 3 still declares.
#ifndef YULOH_PADDLE_INFER_OLDER_H
#define YULOH_PADDLE_INFER_OLDER_H

#include "predictor.h"

namespace paddle {

using AnalysisConfig = paddle_infer::Config;
using XpuConfig = paddle_infer::XpuConfig;
using PaddleDataLayout = paddle_infer::DataLayout;
using PaddleDType = paddle_infer::DataType;
using PaddlePlace = paddle_infer::PlaceType;
using PaddlePassBuilder = paddle_infer::PassBuilder;
using PassStrategy = paddle_infer::PassBuilder;
using ZeroCopyTensor = paddle_infer::Tensor;

inline std::string get_version() { return paddle_infer::GetVersion(); }
inline int PaddleDtypeSize(PaddleDType dtype) { return paddle_infer::GetNumBytesOfDataType(dtype); }

// Bytes of its own, or the caller's. A copy has its own if the original does.
class PaddleBuf {
 public:
  PaddleBuf() = default;
  explicit PaddleBuf(size_t length) : own_(length) {}
  PaddleBuf(void *data, size_t length) { Reset(data, length); }

  void Reset(void *data, size_t length) {
    own_ = std::vector<char>();
    borrowed_ = data;
    borrowed_length_ = length;
  }
  // It never shrinks. If it grows, the bytes are new and its own.
  void Resize(size_t length) {
    if (length > this->length()) *this = PaddleBuf(length);
  }
  void *data() const { return borrowed_ ? borrowed_ : own_.data(); }
  size_t length() const { return borrowed_ ? borrowed_length_ : own_.size(); }
  bool empty() const { return length() == 0; }

 private:
  mutable std::vector<char> own_;
  void *borrowed_ = nullptr;
  size_t borrowed_length_ = 0;
};

struct PaddleTensor {
  std::string name;
  std::vector<int> shape;
  PaddleBuf data;
  PaddleDType dtype = PaddleDType::FLOAT32;
  std::vector<std::vector<size_t>> lod;
};

struct NativeConfig {
  std::string model_dir, prog_file, param_file;
  bool use_gpu = false, use_xpu = false, specify_input_name = false;
  int device = 0;
  float fraction_of_gpu_memory = -1;  // Memory is taken as needed, whatever this says.

  void SetCpuMathLibraryNumThreads(int threads) { config_.SetCpuMathLibraryNumThreads(threads); }
  int cpu_math_library_num_threads() const { return config_.cpu_math_library_num_threads(); }

  operator AnalysisConfig() const {
    AnalysisConfig config = config_;
    config.SetModel(prog_file, param_file);
    config.SetModel(model_dir);
    config.SwitchSpecifyInputNames(specify_input_name);
    if (use_gpu) config.EnableUseGpu(0, device);
    if (use_xpu) config.EnableXpu();
    return config;
  }

 private:
  AnalysisConfig config_;
};

class PaddlePredictor : public paddle_infer::Predictor {
 public:
  explicit PaddlePredictor(const AnalysisConfig &config) : Predictor(config), by_name_(config.specify_input_name()) {}

  std::unique_ptr<ZeroCopyTensor> GetInputTensor(const std::string &name) { return GetInputHandle(name); }
  std::unique_ptr<ZeroCopyTensor> GetOutputTensor(const std::string &name) { return GetOutputHandle(name); }
  bool ZeroCopyRun(bool /* switch_stream */ = false) { return Predictor::Run(); }

  // Inputs go in the model's order, or by their names if the config specifies input names.
  bool Run(const std::vector<PaddleTensor> &inputs, std::vector<PaddleTensor> *outputs, int /* batch_size */ = -1) {
    const std::vector<std::string> names = GetInputNames();
    std::unordered_set<std::string> unset(names.begin(), names.end());
    for (size_t index = 0; index < inputs.size() && index < names.size(); index++) {
      const std::string &name = by_name_ ? inputs[index].name : names[index];
      Feed(*GetInputHandle(name), inputs[index]);
      unset.erase(name);
    }
    if (inputs.size() != names.size() || !unset.empty() || !outputs)
      Refuse("it needs a list for the outputs, and each of the " + std::to_string(names.size()) + " inputs once.");
    Predictor::Run();
    outputs->clear();
    for (const std::string &name : GetOutputNames()) outputs->push_back(Fetch(*GetOutputHandle(name)));
    return true;
  }

  std::unique_ptr<PaddlePredictor> Clone(void *stream = nullptr) {
    return std::unique_ptr<PaddlePredictor>(new PaddlePredictor(std::move(*Predictor::Clone(stream)), by_name_));
  }

 private:
  PaddlePredictor(Predictor &&predictor, bool by_name) : Predictor(std::move(predictor)), by_name_(by_name) {}

  static void Refuse(const std::string &reason) {
    throw paddle_infer::Error(PD_STATUS_INVALID_ARGUMENT, "Run: " + reason);
  }

  static size_t BytesOf(const PaddleTensor &tensor) {
    size_t bytes = static_cast<size_t>(PaddleDtypeSize(tensor.dtype));
    for (int size : tensor.shape) bytes *= static_cast<size_t>(size);
    return bytes;
  }

  static void Feed(ZeroCopyTensor &handle, const PaddleTensor &tensor) {
    using namespace paddle_infer::detail;
    handle.Reshape(tensor.shape);
    if (tensor.data.length() < BytesOf(tensor))
      Refuse("input '" + handle.name() + "' has " + std::to_string(tensor.data.length()) +
             " bytes, but its shape and dtype take " + std::to_string(BytesOf(tensor)) + ".");
    Do(PD_TensorCopyFromCpu, handle.get(), ToC(tensor.dtype), tensor.data.data());
    handle.SetLoD(tensor.lod);
  }

  static PaddleTensor Fetch(const ZeroCopyTensor &handle) {
    using namespace paddle_infer::detail;
    PaddleTensor tensor;
    tensor.name = handle.name();
    tensor.shape = handle.shape();
    tensor.dtype = handle.type();
    tensor.lod = handle.lod();
    tensor.data.Resize(BytesOf(tensor));
    Do(PD_TensorCopyToCpu, handle.get(), ToC(tensor.dtype), tensor.data.data());
    return tensor;
  }

  bool by_name_;
};

// Each kind gives the same predictor.
enum class PaddleEngineKind { kNative, kAutoMixedTensorRT, kAnalysis, kONNXRuntime };

template <typename Config, PaddleEngineKind = PaddleEngineKind::kAnalysis>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(const Config &config) {
  const AnalysisConfig &analysis = config;
  return std::unique_ptr<PaddlePredictor>(new PaddlePredictor(analysis));
}

}  // namespace paddle

#endif
