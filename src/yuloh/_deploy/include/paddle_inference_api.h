// yuloh's C++ inference interface. It is C++11, and source-compatible with Paddle 3.3's.
//
// All of it is inline, and calls the C interface. No C++ type reaches the library, so one library serves
// every compiler, standard library and string ABI. A call that fails throws paddle_infer::Error.
#ifndef YULOH_PADDLE_INFERENCE_API_H
#define YULOH_PADDLE_INFERENCE_API_H

#include <cassert>  // Programs written for Paddle get it from this header.

#include "paddle_infer/config.h"
#include "paddle_infer/predictor.h"
#include "paddle_infer/tensor.h"

// Paddle's older names for the same things.
namespace paddle {

using AnalysisConfig = paddle_infer::Config;
using PaddleDType = paddle_infer::DataType;
using PaddlePlace = paddle_infer::PlaceType;
using PaddlePassBuilder = paddle_infer::PassBuilder;
using PassStrategy = paddle_infer::PassBuilder;
using ZeroCopyTensor = paddle_infer::Tensor;
using PaddlePredictor = paddle_infer::Predictor;

template <typename Config = AnalysisConfig>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(const Config &config) {
  return std::unique_ptr<PaddlePredictor>(new PaddlePredictor(config));
}

inline std::string get_version() { return paddle_infer::GetVersion(); }
inline int PaddleDtypeSize(PaddleDType dtype) { return paddle_infer::GetNumBytesOfDataType(dtype); }

}  // namespace paddle

#endif
