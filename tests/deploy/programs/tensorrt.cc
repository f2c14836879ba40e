// Runs the linear model from memory with TensorRT, and prints the first result and then an error.
// It is a library, so that it runs in the Python whose ONNX Runtime the test has replaced.
#include <fstream>
#include <iostream>
#include <iterator>

#include "paddle_inference_api.h"

static std::string Read(const char *path) {
  std::ifstream file(path, std::ios::binary);
  return std::string(std::istreambuf_iterator<char>(file), {});
}

extern "C" void Serve(const char *model_file, const char *params_file, const char *cache_folder) {
  const std::string program = Read(model_file), params = Read(params_file);
  paddle_infer::Config config;
  config.SetModelBuffer(program.data(), program.size(), params.data(), params.size());
  config.EnableUseGpu(100, 1);
  config.EnableTensorRtEngine(1LL << 33, 1, 5, paddle_infer::PrecisionType::kHalf, true, false);
  config.SetTRTDynamicShapeInfo({{"x", {1, 4}}, {"y", {1}}}, {{"x", {3, 4}}, {"y", {1}}}, {{"x", {2, 4}}, {"y", {1}}});
  config.SetOptimCacheDir(cache_folder);
  config.EnableTensorRtDLA(1);
  config.Exp_DisableTensorRtOPs({"matmul_v2", "relu"});
  auto predictor = paddle_infer::CreatePredictor(config);
  const std::vector<float> x(16, 1);
  float y[12];
  for (int rows : {3, 4}) {
    auto input = predictor->GetInputHandle("x");
    input->Reshape({rows, 4});
    input->CopyFromCpu(x.data());
    try {
      if (predictor->Run()) predictor->GetOutputHandle("y")->CopyToCpu(y);
      std::cout << y[0] << std::endl;
    } catch (const paddle_infer::Error &error) {
      std::cout << error.what() << std::endl;
    }
  }
}
