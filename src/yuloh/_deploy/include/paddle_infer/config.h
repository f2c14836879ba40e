// Config: which model to run, on which device, and with how many threads.
#ifndef YULOH_PADDLE_INFER_CONFIG_H
#define YULOH_PADDLE_INFER_CONFIG_H

#include "switches.h"
#include "tensorrt.h"

namespace paddle_infer {

class Config : public detail::Switches, public detail::TensorRtSwitches {
 public:
  enum class Precision { kFloat32, kInt8, kHalf, kBf16 };

  Config() = default;
  explicit Config(const std::string &model_dir) { SetModel(model_dir); }
  explicit Config(const std::string &prog_file, const std::string &params_file) {
    SetModel(prog_file, params_file);
  }

  // The last call that names a model decides which one is loaded. Programs pass on flags that may be empty, so
  // empty files' paths leave a folder as it is, and an empty folder's path leaves the files.
  void SetModel(const std::string &model_dir) {
    if (!model_dir.empty() || !model_dir_.empty()) Name(model_dir, "", "");
  }
  void SetModel(const std::string &prog_file, const std::string &params_file) {
    Name(prog_file.empty() ? model_dir_ : "", prog_file, params_file);
  }
  void SetProgFile(const std::string &path) { SetModel(path, params_file_); }
  void SetParamsFile(const std::string &path) { Name(model_dir_, prog_file_, path); }
  // Both buffers are copied.
  void SetModelBuffer(const char *prog_buffer, size_t prog_size, const char *params_buffer, size_t params_size) {
    if (!prog_buffer || (params_size && !params_buffer))
      throw Error(PD_STATUS_INVALID_ARGUMENT, "SetModelBuffer: a buffer is NULL.");
    Name("", "", "");
    program_ = std::make_shared<const std::string>(prog_buffer, prog_size);
    params_ = std::make_shared<const std::string>(params_size ? params_buffer : "", params_size);
    is_from_memory_ = true;
  }
  const std::string &model_dir() const { return model_dir_; }
  const std::string &prog_file() const { return prog_file_; }
  const std::string &params_file() const { return params_file_; }
  bool model_from_memory() const { return is_from_memory_; }
  // Free the copies of the buffers.
  void PartiallyRelease() { program_ = params_ = nullptr; }
  void SetInValid() const { is_valid_ = false; }
  bool is_valid() const { return is_valid_; }

  // Less than 1 means 1. The default is every usable core.
  void SetCpuMathLibraryNumThreads(int threads) { threads_ = threads < 1 ? 1 : threads; }
  int cpu_math_library_num_threads() const {
    return threads_ ? threads_ : detail::Get(PD_ConfigGetCpuMathLibraryNumThreads, Settings().get());
  }

  void EnableProfile() { profile_ = true; }
  bool profile_enabled() const { return profile_; }

  // Memory is taken as needed, whatever the pool's size. Only kFloat32 is served.
  void EnableUseGpu(uint64_t pool_megabytes, int device_id = 0, Precision precision = Precision::kFloat32) {
    gpu_ = true;
    pool_megabytes_ = pool_megabytes;
    gpu_id_ = device_id;
    precision_ = precision;
  }
  void DisableGpu() { gpu_ = false; }
  bool use_gpu() const { return gpu_; }
  int gpu_device_id() const { return gpu_ ? gpu_id_ : 0; }
  int memory_pool_init_size_mb() const { return static_cast<int>(pool_megabytes_); }
  float fraction_of_gpu_memory_for_pool() const { return 0; }

  void EnableTensorRtEngine(int64_t workspace_size = 1 << 30, int max_batch_size = 1, int min_subgraph_size = 3,
                            Precision precision = Precision::kFloat32, bool use_static = false,
                            bool use_calib_mode = true, bool use_cuda_graph = false) {
    trt_engine_ = [=](PD_Config *config) {
      detail::Do(PD_ConfigEnableTensorRtEngine, config, workspace_size, max_batch_size, min_subgraph_size,
                 static_cast<PD_PrecisionType>(precision), PD_Bool(use_static), PD_Bool(use_calib_mode));
    };
    trt_precision_ = precision;
    trt_refused_["use_cuda_graph"] = use_cuda_graph;
  }
  Precision tensorrt_precision_mode() const { return trt_precision_; }

  // These would change the device or the results, so CreatePredictor refuses a config that has one.
  void EnableXpu(int = 0xfffc00, bool = false, bool = false, const std::string & = "", const std::string & = "int16",
                 bool = false, bool = false) {
    xpu_ = true;
  }
  bool use_xpu() const { return xpu_; }
  void EnableIpu(int = 1, int = 1, bool = false, int = 1) { ipu_ = true; }
  void LoadIpuConfig(const std::string &) { ipu_ = true; }
  bool use_ipu() const { return ipu_; }
  void EnableCustomDevice(const std::string &type, int device_id = 0, Precision = Precision::kFloat32) {
    custom_device_ = true;
    custom_device_type_ = type;
    custom_device_id_ = device_id;
  }
  bool use_custom_device() const { return custom_device_; }
  int custom_device_id() const { return custom_device_id_; }
  std::string custom_device_type() const { return custom_device_type_; }
  void SetExecStream(void *stream) { stream_ = stream; }
  void *GetExecStream() const { return stream_; }
  bool external_stream_enabled() const { return stream_ != nullptr; }
  void EnableOpenVINOEngine(Precision = Precision::kFloat32) { openvino_ = true; }
  bool openvino_engine_enabled() const { return openvino_; }
  void EnableOnednnBfloat16() { bfloat16_ = true; }
  void EnableMkldnnBfloat16() { bfloat16_ = true; }
  bool onednn_bfloat16_enabled() const { return bfloat16_; }
  bool mkldnn_bfloat16_enabled() const { return bfloat16_; }
  void EnableOnednnInt8(const std::unordered_set<std::string> & = {}) { int8_ = true; }
  void EnableMkldnnInt8(const std::unordered_set<std::string> & = {}) { int8_ = true; }
  bool onednn_int8_enabled() const { return int8_; }
  bool mkldnn_int8_enabled() const { return int8_; }
  void EnableMkldnnQuantizer() { quantizer_ = true; }
  bool mkldnn_quantizer_enabled() const { return quantizer_; }
  void EnableLowPrecisionIO(bool on = true) { low_precision_io_ = on; }

  // The settings that take effect, one to a line.
  std::string Summary() const { return detail::Take(PD_ConfigSummary, Settings().get())->data; }

 private:
  friend class Predictor;

  void Name(std::string model_dir, std::string prog_file, std::string params_file) {
    model_dir_.swap(model_dir);
    prog_file_.swap(prog_file);
    params_file_.swap(params_file);
    PartiallyRelease();
    is_from_memory_ = false;
  }

  detail::Owned<PD_Config> Settings() const {
    using detail::Do;
    auto owned = detail::Take(PD_ConfigCreate);
    PD_Config *config = owned.get();
    if (!model_dir_.empty()) Do(PD_ConfigSetModelDir, config, model_dir_.c_str());
    if (!prog_file_.empty()) Do(PD_ConfigSetProgFile, config, prog_file_.c_str());
    if (!params_file_.empty()) Do(PD_ConfigSetParamsFile, config, params_file_.c_str());
    if (is_from_memory_) Do(PD_ConfigSetModelBuffer, config, "", size_t(0), "", size_t(0));
    if (threads_) PD_ConfigSetCpuMathLibraryNumThreads(config, threads_);
    if (profile_) PD_ConfigEnableProfile(config);
    if (gpu_) PD_ConfigEnableUseGpu(config, pool_megabytes_, gpu_id_, static_cast<PD_PrecisionType>(precision_));
    if (xpu_) PD_ConfigEnableXpu(config, 0, FALSE, FALSE, "", "", FALSE, FALSE);
    if (custom_device_) Do(PD_ConfigEnableCustomDevice, config, custom_device_type_.c_str(), custom_device_id_);
    if (stream_) PD_ConfigSetExecStream(config, stream_);
    SetTensorRtOf(config);
    if (bfloat16_) PD_ConfigEnableMkldnnBfloat16(config);
    if (int8_) PD_ConfigEnableMkldnnInt8(config);
    if (quantizer_) PD_ConfigEnableMkldnnQuantizer(config);
    if (!is_valid_) PD_ConfigSetInvalid(config);
    return owned;
  }

  // The C interface lacks these switches, so the library cannot refuse them itself.
  const char *Refusal() const {
    if (ipu_) return "EnableIpu: yuloh has no IPU back end";
    if (openvino_) return "EnableOpenVINOEngine: yuloh has no OpenVINO back end";
    if (low_precision_io_) return "EnableLowPrecisionIO: yuloh keeps the dtypes that the model declares";
    return nullptr;
  }

  detail::Owned<PD_Predictor> Load() const {
    if (Refusal()) throw Error(PD_STATUS_UNSUPPORTED, std::string(Refusal()) + ". The model runs without this call.");
    CheckTensorRt();
    auto config = Settings();
    if (program_)
      detail::Do(PD_ConfigSetModelBuffer, config.get(), program_->data(), program_->size(), params_->data(),
                 params_->size());
    else if (is_from_memory_)
      PD_ConfigPartiallyRelease(config.get());
    return detail::Take(PD_PredictorCreate, config.get());
  }

  std::string model_dir_, prog_file_, params_file_, custom_device_type_;
  std::shared_ptr<const std::string> program_, params_;  // shared by copies of the config
  bool is_from_memory_ = false, profile_ = false, gpu_ = false;
  mutable bool is_valid_ = true;
  int threads_ = 0, gpu_id_ = 0, custom_device_id_ = 0;
  uint64_t pool_megabytes_ = 100;
  Precision precision_ = Precision::kFloat32, trt_precision_ = Precision::kFloat32;
  void *stream_ = nullptr;
  bool xpu_ = false, ipu_ = false, custom_device_ = false;
  bool openvino_ = false, bfloat16_ = false, int8_ = false, quantizer_ = false, low_precision_io_ = false;
};

using PrecisionType = Config::Precision;

}  // namespace paddle_infer

#endif
