// Predictor: a loaded model, with a handle for each input and output.
#ifndef YULOH_PADDLE_INFER_PREDICTOR_H
#define YULOH_PADDLE_INFER_PREDICTOR_H

#include <functional>
#include <tuple>

#include "config.h"
#include "tensor.h"

namespace paddle_infer {

// It serves one call at a time. Give each thread its own, from Clone or a PredictorPool.
class Predictor {
  using Names = std::vector<std::string>;
  using Shapes = std::map<std::string, std::vector<int64_t>>;
  using Types = std::map<std::string, DataType>;

 public:
  explicit Predictor(const Config &config) : handle_(config.Load()) {}

  Names GetInputNames() const { return NamesOf(*Inputs()); }
  Names GetOutputNames() const { return NamesOf(*Outputs()); }
  // What the model declares, with -1 for an open size.
  Shapes GetInputTensorShape() const { return ShapesOf(*Inputs()); }
  Shapes GetOutputTensorShape() const { return ShapesOf(*Outputs()); }
  Types GetInputTypes() const { return TypesOf(*Inputs()); }
  Types GetOutputTypes() const { return TypesOf(*Outputs()); }

  // A handle may be taken before the first run. The data belongs to the predictor, not to the handle.
  std::unique_ptr<Tensor> GetInputHandle(const std::string &name) {
    return Wrap(detail::Take(PD_PredictorGetInputHandle, get(), name.c_str()), name);
  }
  std::unique_ptr<Tensor> GetOutputHandle(const std::string &name) {
    return Wrap(detail::Take(PD_PredictorGetOutputHandle, get(), name.c_str()), name);
  }

  // Returns true, or throws. After a failure the outputs are empty, and the predictor works as before.
  bool Run() { return detail::Get(PD_PredictorRun, get()) != FALSE; }

  // A clone has its own tensors and shares the weights. It may outlive its original.
  std::unique_ptr<Predictor> Clone(void *stream = nullptr) {
    if (stream) throw Error(PD_STATUS_UNSUPPORTED, "Clone: yuloh runs on streams of its own. Pass no stream.");
    return std::unique_ptr<Predictor>(new Predictor(detail::Take(PD_PredictorClone, get())));
  }

  // Drop the last run's outputs.
  void ClearIntermediateTensor() { detail::Do(PD_PredictorClearIntermediateTensor, get()); }
  // Give back spare memory, and return how many bytes. Tensors keep their data.
  uint64_t TryShrinkMemory() { return detail::Get(PD_PredictorTryShrinkMemory, get()); }
  void *GetExecStream() const { return nullptr; }

 private:
  explicit Predictor(detail::Owned<PD_Predictor> handle) : handle_(std::move(handle)) {}
  PD_Predictor *get() const { return handle_.get(); }
  detail::Owned<PD_IOInfos> Inputs() const { return detail::Take(PD_PredictorGetInputInfos, get()); }
  detail::Owned<PD_IOInfos> Outputs() const { return detail::Take(PD_PredictorGetOutputInfos, get()); }

  static std::unique_ptr<Tensor> Wrap(detail::Owned<PD_Tensor> handle, const std::string &name) {
    return std::unique_ptr<Tensor>(new Tensor(std::move(handle), name));
  }
  static Names NamesOf(const PD_IOInfos &infos) {
    Names names;
    for (size_t index = 0; index < infos.size; index++) names.emplace_back(infos.io_info[index]->name->data);
    return names;
  }
  static Shapes ShapesOf(const PD_IOInfos &infos) {
    Shapes shapes;
    for (size_t index = 0; index < infos.size; index++) {
      const PD_IOInfo &info = *infos.io_info[index];
      shapes[info.name->data].assign(info.shape->data, info.shape->data + info.shape->size);
    }
    return shapes;
  }
  static Types TypesOf(const PD_IOInfos &infos) {
    Types types;
    for (size_t index = 0; index < infos.size; index++)
      types[infos.io_info[index]->name->data] = detail::FromC(infos.io_info[index]->dtype);
    return types;
  }

  detail::Owned<PD_Predictor> handle_;
};

inline std::shared_ptr<Predictor> CreatePredictor(const Config &config) { return std::make_shared<Predictor>(config); }

// The Paddle release that the library follows, as "key: value" lines.
inline std::string GetVersion() { return PD_GetVersion(); }
inline std::tuple<int, int, int> GetTrtCompileVersion() { return std::make_tuple(0, 0, 0); }
inline std::tuple<int, int, int> GetTrtRuntimeVersion() { return std::make_tuple(0, 0, 0); }

namespace services {

// `size` predictors that share one model's weights, for as many threads.
class PredictorPool {
 public:
  explicit PredictorPool(const Config &config, size_t size = 1) {
    if (size < 1) throw Error(PD_STATUS_INVALID_ARGUMENT, "PredictorPool: the size must be 1 or more, not 0.");
    predictors_.push_back(std::unique_ptr<Predictor>(new Predictor(config)));
    while (predictors_.size() < size) predictors_.push_back(predictors_.front()->Clone());
  }

  Predictor *Retrieve(size_t index) {
    if (index < predictors_.size()) return predictors_[index].get();
    throw Error(PD_STATUS_INVALID_ARGUMENT, "PredictorPool: there is no index " + std::to_string(index) +
                                                " in a pool of " + std::to_string(predictors_.size()) + ".");
  }
  Predictor *Retrive(size_t index) { return Retrieve(index); }  // as Paddle 2 spells it

 private:
  std::vector<std::unique_ptr<Predictor>> predictors_;
};

}  // namespace services
}  // namespace paddle_infer

#endif
