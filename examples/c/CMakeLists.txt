# cmake -S examples/c -B build -DCMAKE_PREFIX_PATH=DIR, where `yuloh sdk` or `yuloh export --to c` wrote DIR.
cmake_minimum_required(VERSION 3.10)
project(yuloh_examples C CXX)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)
find_package(paddle_inference_c REQUIRED)

add_executable(infer_c infer.c)
target_link_libraries(infer_c paddle_inference_c::paddle_inference_c)

add_executable(infer_cpp infer.cc)
target_link_libraries(infer_cpp paddle_inference_c::paddle_inference_c)
