// yuloh's C++ inference interface. It is C++11, and source-compatible with Paddle 3.3's.
//
// All of it is inline, and calls the C interface. No C++ type reaches the library, so one library serves
// every compiler, standard library and string ABI. A call that fails throws paddle_infer::Error.
#ifndef YULOH_PADDLE_INFERENCE_API_H
#define YULOH_PADDLE_INFERENCE_API_H

// Programs written for Paddle get these from this header.
#include <cassert>
#include <unordered_map>

#include "paddle_infer/config.h"
#include "paddle_infer/older.h"
#include "paddle_infer/predictor.h"
#include "paddle_infer/tensor.h"

#endif
