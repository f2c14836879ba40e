// The part of Config that changes nothing. These switches tune Paddle's passes, libraries, logs and caches.
// yuloh has one optimised path, so it accepts them and, where Paddle has a getter, remembers them.
#ifndef YULOH_PADDLE_INFER_SWITCHES_H
#define YULOH_PADDLE_INFER_SWITCHES_H

#include <algorithm>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "calls.h"

namespace paddle_infer {

// A list of pass names that can be edited. It starts empty, and none of them is run.
class PassBuilder {
 public:
  const std::vector<std::string> &AllPasses() const { return passes_; }
  void SetPasses(const std::vector<std::string> &passes) { passes_ = passes; }
  void ClearPasses() { passes_.clear(); }
  void AppendPass(const std::string &name) { passes_.push_back(name); }
  // Positions count Paddle's own passes, which are not here, so any position is accepted.
  void InsertPass(size_t index, const std::string &name) {
    passes_.insert(index < passes_.size() ? At(index) : passes_.end(), name);
  }
  void DeletePass(size_t index) {
    if (index < passes_.size()) passes_.erase(At(index));
  }
  void DeletePass(const std::string &name) {
    passes_.erase(std::remove(passes_.begin(), passes_.end(), std::string(name)), passes_.end());
  }
  // Returns size_t(-1) for a name that is not in the list.
  size_t GetPassIndex(const std::string &name) const {
    auto found = std::find(passes_.begin(), passes_.end(), name);
    return static_cast<size_t>(found == passes_.end() ? -1 : found - passes_.begin());
  }
  std::vector<std::string> AnalysisPasses() const { return analysis_passes_; }
  void AppendAnalysisPass(const std::string &name) { analysis_passes_.push_back(name); }
  std::string DebugString() const {
    std::string text;
    for (const std::string &name : passes_) text += name + "\n";
    return text;
  }
  void TurnOnDebug() {}

 private:
  std::vector<std::string>::iterator At(size_t index) { return passes_.begin() + static_cast<ptrdiff_t>(index); }

  std::vector<std::string> passes_, analysis_passes_;
};

// Programs fill it in whether or not they enable an XPU, which is refused.
struct XpuConfig {
  int device_id = 0, context_gm_size = -1, conv_autotune_level = 0, fc_autotune_level = 0;
  size_t l3_size = 0, l3_autotune_size = 0;
  void *l3_ptr = nullptr, *context = nullptr, *stream = nullptr;
  std::string conv_autotune_file, fc_autotune_file;
  bool conv_autotune_file_writeback = false, fc_autotune_file_writeback = false;
  int gemm_compute_precision = 1, transformer_softmax_optimize_level = 0;
  bool transformer_encoder_adaptive_seqlen = true;
  float quant_post_static_gelu_out_threshold = 10;
  int quant_post_dynamic_activation_method = 0, quant_post_dynamic_weight_precision = 1;
  std::vector<std::string> quant_post_dynamic_op_types;
  std::map<std::string, int> quant_post_dynamic_weight_methods;
};

namespace detail {

class Switches {
  using Names = std::vector<std::string>;
  using NameSet = std::unordered_set<std::string>;

 public:
  // Passes and executors
  void SwitchIrOptim(int on = true) { ir_optim_ = on != 0; }
  bool ir_optim() const { return ir_optim_; }
  void EnableMemoryOptim(bool on = true) { memory_optim_ = on; }
  bool enable_memory_optim() const { return memory_optim_; }
  void EnableNewIR(bool on = true) { new_ir_ = on; }
  bool new_ir_enabled() const { return new_ir_; }
  void EnableNewExecutor(bool on = true) { new_executor_ = on; }
  bool new_executor_enabled() const { return new_executor_; }
  // The exception: PaddlePredictor::Run reads this one.
  void SwitchSpecifyInputNames(bool on = true) { specify_input_names_ = on; }
  bool specify_input_name() const { return specify_input_names_; }
  void SwitchUseFeedFetchOps(int = true) {}
  bool use_feed_fetch_ops_enabled() const { return false; }
  void DisableFCPadding() { fc_padding_ = false; }
  bool use_fc_padding() const { return fc_padding_; }
  void EnableCINN() { cinn_ = true; }
  bool cinn_enabled() const { return cinn_; }
  void SetOptimizationLevel(int) {}
  void EnableCustomPasses(const Names &, bool = false) {}
  PassBuilder *pass_builder() const { return &pass_builder_; }
  void DeletePass(const std::string &name) { pass_builder_.DeletePass(name); }

  // Logs, dumps and caches
  void DisableGlogInfo() { glog_disabled_ = true; }
  bool glog_info_disabled() const { return glog_disabled_; }
  void SwitchIrDebug(int = true, const Names & = {}) {}
  void EnableSaveOptimModel(bool) {}
  void UseOptimizedModel(bool = true) {}

  // oneDNN, under both of its names
  void EnableONEDNN() { onednn_ = true; }
  void EnableMKLDNN() { onednn_ = true; }
  void DisableONEDNN() { onednn_ = false; }
  void DisableMKLDNN() { onednn_ = false; }
  bool onednn_enabled() const { return onednn_; }
  bool mkldnn_enabled() const { return onednn_; }
  void SetOnednnCacheCapacity(int) {}
  void SetMkldnnCacheCapacity(int) {}
  void SetONEDNNOp(const NameSet &) {}
  void SetMKLDNNOp(const NameSet &) {}
  void DisableOnednnFcPasses() { fc_passes_disabled_ = true; }
  void DisableMkldnnFcPasses() { fc_passes_disabled_ = true; }
  bool onednn_fc_passes_disabled() const { return fc_passes_disabled_; }
  bool mkldnn_fc_passes_disabled() const { return fc_passes_disabled_; }

  // ONNX Runtime
  void EnableONNXRuntime() {}
  void DisableONNXRuntime() {}
  void EnableORTOptimization() {}
  bool use_onnxruntime() const { return false; }
  bool ort_optimization_enabled() const { return false; }

  // GPU libraries
  void EnableCUDNN() { cudnn_ = true; }
  bool cudnn_enabled() const { return cudnn_; }
  void EnableGpuMultiStream() { multi_stream_ = true; }
  bool thread_local_stream_enabled() const { return multi_stream_; }
  void Exp_EnableUseCutlass() {}

  // Details of modes that are refused. Programs often set them whether or not they use the mode.
  void SetBfloat16Op(const NameSet &) {}
  void Exp_EnableMixedPrecisionOps(const NameSet &) {}
  void Exp_DisableMixedPrecisionOps(const NameSet &) {}
  void SetXpuDeviceId(int device_id = 0) { xpu_config_.device_id = device_id; }
  int xpu_device_id() const { return xpu_config_.device_id; }
  void SetXpuConfig(const XpuConfig &config) { xpu_config_ = config; }
  XpuConfig xpu_config() const { return xpu_config_; }
  void SetIpuConfig(bool = false, int = 1, float = 1.0f, bool = false, bool = false) {}
  void SetIpuCustomInfo(const std::vector<Names> & = {}, const std::map<std::string, bool> & = {}) {}

 private:
  mutable PassBuilder pass_builder_;
  bool ir_optim_ = true, onednn_ = true, fc_padding_ = true;
  bool memory_optim_ = false, new_ir_ = false, new_executor_ = false, specify_input_names_ = false;
  bool cinn_ = false, glog_disabled_ = false, fc_passes_disabled_ = false, cudnn_ = false, multi_stream_ = false;
  XpuConfig xpu_config_;
};

}  // namespace detail
}  // namespace paddle_infer

#endif
