// Scenarios for the C++ interface, on the model y = x @ [[0, 1, 2], [3, 4, 5], ...] / 4.
//
//   wrapper SCENARIO MODEL_FILE PARAMS_FILE
#include <atomic>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "paddle/include/paddle_inference_api.h"
#include "paddle_analysis_config.h"
#include "pd_config.h"

using namespace paddle_infer;

#define CHECK(condition) Check(condition, __LINE__)
#define THROWS(statement, code, words)                                                      \
  try {                                                                                     \
    statement;                                                                              \
    CHECK(false);                                                                           \
  } catch (const Error &error) {                                                            \
    CHECK(error.status() == code && std::string(error.what()).find(words) != std::string::npos); \
  }

static void Check(bool condition, int line) {
  if (condition) return;
  std::cerr << "Line " << line << " failed.\n";
  std::_Exit(1);
}

static void RunAndCheck(Predictor &predictor, int rows, float value) {
  std::vector<float> data(rows * 4, value), result(rows * 3);
  auto input = predictor.GetInputHandle("x"), output = predictor.GetOutputHandle("y");
  input->Reshape({rows, 4});
  input->CopyFromCpu(data.data());
  CHECK(predictor.Run());
  CHECK(output->shape() == (std::vector<int>{rows, 3}));
  output->CopyToCpu(result.data());
  for (int index = 0; index < rows * 3; index++) CHECK(result[index] == value * (4.5f + index % 3));
}

static void Surface(Config config) {
  Config from_flags("folder");
  from_flags.SetModel("", "");
  config.SetModel("");
  CHECK(from_flags.model_dir() == "folder" && !config.prog_file().empty());
  config.DisableGpu();
  config.EnableMKLDNN();
  config.SetMkldnnCacheCapacity(10);
  config.SetMKLDNNOp({"conv2d", "pool2d"});
  config.SwitchUseFeedFetchOps(false);
  config.SwitchSpecifyInputNames(true);
  config.SwitchIrOptim(false);
  config.EnableMemoryOptim();
  config.DisableGlogInfo();
  config.pass_builder()->AppendPass("a");
  config.pass_builder()->DeletePass("matmul_transpose_reshape_fuse_pass");
  config.SetTRTDynamicShapeInfo({{"x", {1, 4}}}, {{"x", {9, 4}}}, {{"x", {2, 4}}});
  CHECK(config.cpu_math_library_num_threads() >= 1);
  config.SetCpuMathLibraryNumThreads(2);
  CHECK(!config.ir_optim() && config.pass_builder()->AllPasses().size() == 1);
  CHECK(config.Summary().find("cpu_math_thread    2") != std::string::npos);
  CHECK(GetVersion().find("version: 3.3") == 0 && GetNumBytesOfDataType(DataType::INT64) == 8);

  std::shared_ptr<Predictor> predictor = CreatePredictor(config);
  CHECK(predictor->GetInputNames() == std::vector<std::string>{"x"});
  CHECK(predictor->GetInputTensorShape()["x"] == (std::vector<int64_t>{-1, 4}));
  CHECK(predictor->GetOutputTypes()["y"] == DataType::FLOAT32);
  RunAndCheck(*predictor, 2, 1);

  auto input = predictor->GetInputHandle("x"), output = predictor->GetOutputHandle("y");
  input->mutable_data<float>(PlaceType::kCPU)[0] = 9;
  input->SetLoD({{0, 1}, {0, 2}});
  CHECK(input->lod() == (std::vector<std::vector<size_t>>{{0, 1}, {0, 2}}));
  input->SetLoD({});
  predictor->Run();
  PlaceType place = PlaceType::kUNK;
  int count = 0;
  CHECK(output->data<float>(&place, &count)[1] == 7.5f && place == PlaceType::kCPU && count == 6);
  const std::vector<float> shared(8, 2);
  input->ShareExternalData<float>(shared.data(), {2, 4}, PlaceType::kCPU);
  predictor->Run();
  CHECK(output->data<float>(&place, &count)[0] == 9 && output->name() == "y");

  PD_Config *plain = PD_ConfigCreate();
  PD_ConfigEnableMemoryOptim(plain);
  PD_ConfigEnableUseGpu(plain, 100, 1);
  CHECK(PD_ConfigMemoryOptimEnabled(plain) && PD_ConfigGpuDeviceId(plain) == 1);
  PD_ConfigEnableMemoryOptim(plain, FALSE);
  PD_ConfigEnableUseGpu(plain, 100, 2, PD_PRECISION_FLOAT32);
  CHECK(!PD_ConfigMemoryOptimEnabled(plain) && PD_ConfigGpuDeviceId(plain) == 2);
  PD_ConfigDestroy(plain);
}

static void Older(const Config &config) {
  std::vector<float> shared(8, 2);
  PlaceType place;
  int count;
  paddle::AnalysisConfig old_config(config);
  std::unique_ptr<paddle::PaddlePredictor> old = paddle::CreatePaddlePredictor(old_config);
  std::unique_ptr<paddle::ZeroCopyTensor> old_input = old->GetInputTensor("x");
  old_input->Reshape({2, 4});
  old_input->copy_from_cpu(shared.data());
  CHECK(old->ZeroCopyRun() && old->GetOutputTensor("y")->data<float>(&place, &count)[2] == 13);

  paddle::NativeConfig native;
  native.prog_file = config.prog_file();
  native.param_file = config.params_file();
  native.specify_input_name = true;
  auto clone = paddle::CreatePaddlePredictor<paddle::NativeConfig, paddle::PaddleEngineKind::kNative>(native)->Clone();
  paddle::PaddleTensor x;
  x.shape = {2, 4};
  x.data.Reset(shared.data(), 8 * sizeof(float));
  std::vector<paddle::PaddleTensor> results;
  CHECK(old->Run({x}, &results) && results.size() == 1 && results[0].name == "y");
  THROWS(clone->Run({x}, &results), PD_STATUS_INVALID_ARGUMENT, "no input named ''")
  x.name = "x";
  shared[0] = 6;
  CHECK(clone->Run({x}, &results, 2) && results.size() == 1 && results[0].shape == (std::vector<int>{2, 3}));
  CHECK(results[0].data.length() == 6 * sizeof(float) && static_cast<float *>(results[0].data.data())[2] == 15);
  THROWS(old->Run({}, &results), PD_STATUS_INVALID_ARGUMENT, "each of the 1 inputs")
  x.dtype = paddle::PaddleDType::INT32;
  THROWS(old->Run({x}, &results), PD_STATUS_INVALID_ARGUMENT, "the call is for int32")
  x.shape = {3, 4};
  THROWS(old->Run({x}, &results), PD_STATUS_INVALID_ARGUMENT, "has 32 bytes, but its shape and dtype take 48")
}

static void Errors(const Config &config) {
  const PD_Status invalid = PD_STATUS_INVALID_ARGUMENT, unsupported = PD_STATUS_UNSUPPORTED;
  auto predictor = CreatePredictor(config);
  auto input = predictor->GetInputHandle("x");
  const long long integers[8] = {};
  THROWS(predictor->GetInputHandle("z"), invalid, "no input named 'z'")
  THROWS(predictor->Run(), invalid, "has not been set")
  THROWS(input->mutable_data<float>(PlaceType::kCPU), invalid, "Reshape first")
  input->Reshape({2, 4});
  THROWS(input->CopyFromCpu(integers), invalid, "the call is for int64")
  THROWS(input->mutable_data<float>(PlaceType::kGPU), unsupported, "CPU's memory")
  THROWS(predictor->Clone(&predictor), unsupported, "stream")
  THROWS(services::PredictorPool(config, 0), invalid, "1 or more")
  THROWS(services::PredictorPool(config, 2).Retrieve(2), invalid, "no index 2 in a pool of 2")
  RunAndCheck(*predictor, 2, 3);
  predictor.reset();
  THROWS(input->shape(), invalid, "destroyed")

  const std::map<std::string, std::function<void(Config &)>> refused = {
      {"TensorRT", [](Config &c) { c.EnableTensorRtEngine(1 << 20, 1, 3, PrecisionType::kHalf, false, false); }},
      {"use_cuda_graph", [](Config &c) { c.EnableTensorRtEngine(1, 1, 3, PrecisionType::kHalf, false, false, true); }},
      {"XPU", [](Config &c) { c.EnableXpu(10 << 20), c.SetXpuConfig(XpuConfig()); }},
      {"IPU", [](Config &c) { c.EnableIpu(); }},
      {"custom", [](Config &c) { c.EnableCustomDevice("npu"); }},
      {"OpenVINO", [](Config &c) { c.EnableOpenVINOEngine(Config::Precision::kFloat32); }},
      {"bfloat16", [](Config &c) { c.EnableMkldnnBfloat16(); }},
      {"Int8", [](Config &c) { c.EnableMkldnnInt8(); }},
      {"Quantizer", [](Config &c) { c.EnableMkldnnQuantizer(); }},
      {"LowPrecisionIO", [](Config &c) { c.EnableLowPrecisionIO(); }},
      {"precision", [](Config &c) { c.EnableUseGpu(100, 0, PrecisionType::kBf16); }}};
  for (const auto &entry : refused) {
    Config changed = config;
    entry.second(changed);
    THROWS(CreatePredictor(changed), unsupported, entry.first)
  }
  Config ranged = config;
  ranged.EnableTensorRtEngine(1 << 20, 1, 3, PrecisionType::kHalf, false, false);
  ranged.SetTRTDynamicShapeInfo({}, {{"x", {9, 4}}}, {{"x", {2, 4}}});
  THROWS(CreatePredictor(ranged), invalid, "x needs three shapes")
  Config damaged;
  damaged.SetModelBuffer("nonsense", 8, nullptr, 0);
  THROWS(CreatePredictor(damaged), PD_STATUS_BAD_MODEL, "")
  damaged.PartiallyRelease();
  THROWS(CreatePredictor(damaged), invalid, "PartiallyRelease")
}

static void InThreads(int count, std::function<void(int)> work) {
  std::vector<std::thread> threads;
  for (int index = 0; index < count; index++) threads.emplace_back(work, index);
  for (auto &thread : threads) thread.join();
}

// The library's first calls race, on threads that then end.
static void Threads(const Config &config) {
  std::shared_ptr<Predictor> made[4];
  InThreads(4, [&](int index) { RunAndCheck(*(made[index] = CreatePredictor(config)), 2, index); });
  services::PredictorPool pool(config, 6);
  InThreads(6, [&](int index) {
    auto clone = made[0]->Clone();
    for (int run = 0; run < 100; run++)
      RunAndCheck(run % 2 ? *clone : *pool.Retrieve(index), 2 + run / 2 % 2, 100 * index + run);
  });
}

// The process ends with one predictor in a global, one leaked, and others at work on other threads.
static std::shared_ptr<Predictor> global;
static std::atomic<int> runs(0);

static void Exit(const Config &config) {
  global = CreatePredictor(config);
  RunAndCheck(*global->Clone().release(), 2, 1);
  for (int index = 0; index < 2; index++) {
    Predictor *clone = global->Clone().release();
    std::thread([clone] {
      for (;; runs++) RunAndCheck(*clone, 3, 2);
    }).detach();
  }
  while (runs < 20) std::this_thread::yield();
}

int main(int, char **argv) {
  const std::map<std::string, std::function<void(const Config &)>> scenarios = {
      {"surface", Surface}, {"older", Older}, {"errors", Errors}, {"threads", Threads}, {"exit", Exit}};
  scenarios.at(argv[1])(Config(argv[2], argv[3]));
  std::cout << "done\n";
}
