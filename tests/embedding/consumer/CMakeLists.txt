cmake_minimum_required(VERSION 3.16)
project(consumer C CXX)
find_package(hsmrpl 0.1 REQUIRED)

add_executable(worker worker.c)
target_link_libraries(worker hsmrpl::static)

add_executable(version version.cpp)
target_compile_features(version PRIVATE cxx_std_17)
target_link_libraries(version hsmrpl::hsmrpl)
