find_package(hwy REQUIRED)

add_executable(ballast-benchmark benchmarks/core_benchmark.cpp benchmarks/peak.cpp)
target_link_libraries(ballast-benchmark PRIVATE ballast_jobs hwy::hwy)
