// Load a model from memory, and run it on one float32 input.
//
//   infer_cpp MODEL_FILE PARAMS_FILE 1,3,48,320 [INPUT.bin [OUTPUT.bin]]
//
// The .bin files hold raw float32 values. Without one, the input is all ones.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

#include "paddle_inference_api.h"

static std::string ReadFile(const char *path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::string("Cannot read ") + path + ".");
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

static std::vector<int> ParseShape(const char *text) {
  std::vector<int> shape;
  std::istringstream words(text);
  for (std::string word; std::getline(words, word, ',');) shape.push_back(std::stoi(word));
  return shape;
}

static size_t Count(const std::vector<int> &shape) {
  size_t count = 1;
  for (int size : shape) count *= size;
  return count;
}

static void Infer(int argc, char **argv) {
  std::string program = ReadFile(argv[1]), params = ReadFile(argv[2]);
  paddle_infer::Config config;
  config.SetModelBuffer(program.data(), program.size(), params.data(), params.size());
  auto predictor = paddle_infer::CreatePredictor(config);

  std::vector<int> shape = ParseShape(argv[3]);
  auto input = predictor->GetInputHandle(predictor->GetInputNames().at(0));
  input->Reshape(shape);
  std::vector<float> values(Count(shape), 1.0f);
  if (argc > 4) {
    std::string bytes = ReadFile(argv[4]);
    if (bytes.size() != values.size() * sizeof(float)) throw std::runtime_error("The input does not fit the shape.");
    bytes.copy(reinterpret_cast<char *>(values.data()), bytes.size());
  }
  input->CopyFromCpu(values.data());

  predictor->Run();

  auto output = predictor->GetOutputHandle(predictor->GetOutputNames().at(0));
  std::vector<float> result(Count(output->shape()));
  output->CopyToCpu(result.data());

  std::cout << output->name() << " has shape";
  for (int size : output->shape()) std::cout << " " << size;
  std::cout << "\nIts largest value is at " << std::max_element(result.begin(), result.end()) - result.begin() << "\n";
  if (argc > 5) {
    std::ofstream file(argv[5], std::ios::binary);
    file.write(reinterpret_cast<const char *>(result.data()), result.size() * sizeof(float));
    if (!file.flush()) throw std::runtime_error(std::string("Cannot write ") + argv[5] + ".");
  }
}

int main(int argc, char **argv) {
  if (argc < 4) {
    std::cerr << "Usage: " << argv[0] << " MODEL_FILE PARAMS_FILE SHAPE [INPUT.bin [OUTPUT.bin]]\n";
    return 2;
  }
  try {
    Infer(argc, argv);
  } catch (const std::exception &error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
  return 0;
}
