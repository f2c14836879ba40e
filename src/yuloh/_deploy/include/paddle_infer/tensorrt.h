// The part of Config that concerns TensorRT. What the C interface cannot carry is refused if the engine is on.
#ifndef YULOH_PADDLE_INFER_TENSORRT_H
#define YULOH_PADDLE_INFER_TENSORRT_H

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "calls.h"

namespace paddle_infer {
namespace detail {

class TensorRtSwitches {
  using Shapes = std::map<std::string, std::vector<int>>;

 public:
  bool tensorrt_engine_enabled() const { return static_cast<bool>(trt_engine_); }
  void SetOptimCacheDir(const std::string &folder) { cache_folder_ = folder; }

  void SetTRTDynamicShapeInfo(const Shapes &least, const Shapes &most, const Shapes &usual, bool = false) {
    least_ = least;
    most_ = most;
    usual_ = usual;
  }
  bool tensorrt_dynamic_shape_enabled() const { return !least_.empty(); }
  void CollectShapeRangeInfo(const std::string &path) {
    collects_ = true;
    collected_path_ = range_path_ = path;
  }
  bool shape_range_info_collected() const { return collects_; }
  void EnableTunedTensorRtDynamicShape(const std::string &path = "", bool allow_build_at_runtime = true) {
    is_tuned_ = true;
    may_rebuild_ = allow_build_at_runtime;
    range_path_ = path;
  }
  bool tuned_tensorrt_dynamic_shape() const { return is_tuned_; }
  bool trt_allow_build_at_runtime() const { return may_rebuild_; }
  const std::string &shape_range_info_path() const { return range_path_; }

  void EnableTensorRtDLA(int core = 0) {
    dla_ = true;
    dla_core_ = core;
  }
  bool tensorrt_dla_enabled() const { return dla_; }
  void EnableTensorRtExplicitQuantization() { explicit_quantization_ = true; }
  bool tensorrt_explicit_quantization_enabled() const { return explicit_quantization_; }
  void Exp_DisableTensorRtOPs(const std::vector<std::string> &ops) {
    excluded_.insert(excluded_.end(), ops.begin(), ops.end());
  }

  void SetTensorRtOptimizationLevel(int level) { trt_refused_["SetTensorRtOptimizationLevel"] = (level_ = level) != 3; }
  int tensorrt_optimization_level() const { return level_; }
  void EnableTensorRtInspector(bool = false) { trt_refused_["EnableTensorRtInspector"] = true; }
  bool tensorrt_inspector_enabled() const { return trt_refused_.count("EnableTensorRtInspector") != 0; }
  void EnableVarseqlen() { trt_refused_["EnableVarseqlen"] = true; }
  bool tensorrt_varseqlen_enabled() const { return trt_refused_.count("EnableVarseqlen") != 0; }
  void EnableTensorRTMemoryOptim(bool on = true, int = 0) { trt_refused_["EnableTensorRTMemoryOptim"] = on; }
  bool trt_engine_memory_sharing() const {
    return trt_refused_.count("EnableTensorRTMemoryOptim") && trt_refused_.at("EnableTensorRTMemoryOptim");
  }
  void TensorRTRefitParamsPath(const std::string &path) { trt_refused_["TensorRTRefitParamsPath"] = !path.empty(); }
  void Exp_SpecifyTensorRTSubgraphPrecision(const std::vector<std::string> &fp16, const std::vector<std::string> &int8,
                                            const std::vector<std::string> &bf16) {
    trt_refused_["Exp_SpecifyTensorRTSubgraphPrecision"] |= fp16.size() + int8.size() + bf16.size() != 0;
  }
  void MarkTrtEngineOutputs(const std::vector<std::string> & = {}) { trt_refused_["MarkTrtEngineOutputs"] = true; }
  void Exp_DisableTensorRtSubgraph(const std::vector<std::string> &names) {
    trt_refused_["Exp_DisableTensorRtSubgraph"] |= !names.empty();
  }
  void Exp_DisableTensorRTDynamicShapeOPs(bool on) { trt_refused_["Exp_DisableTensorRTDynamicShapeOPs"] = on; }

 protected:
  void CheckTensorRt() const {
    for (const auto &entry : trt_refused_)
      if (trt_engine_ && entry.second)
        throw Error(PD_STATUS_UNSUPPORTED, entry.first + ": yuloh cannot pass this to TensorRT. Leave it out.");
  }

  void SetTensorRtOf(PD_Config *config) const {
    if (collects_) Do(PD_ConfigCollectShapeRangeInfo, config, collected_path_.c_str());
    if (!trt_engine_) return;
    trt_engine_(config);
    Do(PD_ConfigSetOptimCacheDir, config, cache_folder_.c_str());
    if (is_tuned_) Do(PD_ConfigEnableTunedTensorRtDynamicShape, config, range_path_.c_str(), PD_Bool(may_rebuild_));
    if (dla_) Do(PD_ConfigEnableTensorRtDla, config, dla_core_);
    std::vector<const char *> ops;
    for (const auto &op : excluded_) ops.push_back(op.c_str());
    Do(PD_ConfigDisableTensorRtOPs, config, ops.size(), ops.data());
    SetShapesOf(config);
  }

  std::function<void(PD_Config *)> trt_engine_;
  std::map<std::string, bool> trt_refused_;  // by switch, whether it asks for something

 private:
  void SetShapesOf(PD_Config *config) const {
    Shapes least = least_, most = most_, usual = usual_;
    std::vector<const char *> names;
    std::vector<size_t> ranks;
    std::vector<int32_t *> lows, highs, middles;
    // A name that the least shapes lack must be refused below too, and not left out.
    for (const Shapes *others : {&most_, &usual_})
      for (const auto &entry : *others) least[entry.first];
    for (auto &entry : least) {
      const std::string &name = entry.first;
      const size_t rank = entry.second.size();
      if (most[name].size() != rank || usual[name].size() != rank)
        throw Error(PD_STATUS_INVALID_ARGUMENT, "SetTRTDynamicShapeInfo: " + name + " needs three shapes of one rank.");
      names.push_back(name.c_str());
      ranks.push_back(rank);
      lows.push_back(entry.second.data());
      highs.push_back(most[name].data());
      middles.push_back(usual[name].data());
    }
    Do(PD_ConfigSetTrtDynamicShapeInfo, config, names.size(), names.data(), ranks.data(), lows.data(), highs.data(),
       middles.data(), PD_Bool(FALSE));
  }

  Shapes least_, most_, usual_;
  std::string cache_folder_, collected_path_, range_path_;
  std::vector<std::string> excluded_;
  bool collects_ = false, is_tuned_ = false, may_rebuild_ = false, dla_ = false, explicit_quantization_ = false;
  int level_ = 3, dla_core_ = 0;
};

}  // namespace detail
}  // namespace paddle_infer

#endif
