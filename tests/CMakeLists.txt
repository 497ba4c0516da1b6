find_package(hwy REQUIRED)

add_library(ballast_test_support INTERFACE)
target_link_libraries(ballast_test_support INTERFACE Qt6::Test hwy::hwy)
target_compile_definitions(ballast_test_support INTERFACE
  BALLAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}" BALLAST_CLI="$<TARGET_FILE:ballast-cli>")
# The tests' own code is not worth the time that optimising it takes.
target_compile_options(ballast_test_support INTERFACE -O0)

function(ballast_test path)
  get_filename_component(name ${path} NAME)
  add_executable(${name}_test ${path}_test.cpp)
  set_target_properties(${name}_test PROPERTIES
    AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name}_test PRIVATE ballast_test_support ${ARGN})
  add_dependencies(${name}_test ballast-cli)
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

# Programs look for ballast-torch beside themselves.
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ballast-torch
  ${CMAKE_CURRENT_BINARY_DIR}/ballast-torch SYMBOLIC)

add_library(autograd_oracle STATIC nn/autograd_oracle.cpp)
target_link_libraries(autograd_oracle PRIVATE libtorch)
set_target_properties(autograd_oracle PROPERTIES CXX_STANDARD 17)
target_compile_options(autograd_oracle PRIVATE -O0)

ballast_test(base/base ballast_tasks)
ballast_test(nn/kernel ballast_learn autograd_oracle)
ballast_test(physics/dynamics ballast_rollout)
ballast_test(tasks/conformance ballast_evaluate)
ballast_test(tasks/mechanism_file ballast_tasks)
ballast_test(robust/robust ballast_rollout)
ballast_test(tabular/solver ballast_tabular ballast_tasks)
ballast_test(tabular/learners ballast_tabular ballast_tasks)
ballast_test(tabular/mdp_csv ballast_tabular ballast_tasks)
ballast_test(rollout/rollout ballast_rollout)
ballast_test(learn/ppo ballast_learn)
ballast_test(learn/replay ballast_learn)
ballast_test(learn/defaults ballast_jobs)
ballast_test(evaluate/evaluate ballast_evaluate)
ballast_test(evaluate/debug ballast_evaluate ballast_learn)
ballast_test(exchange/exchange ballast_jobs)
ballast_test(project/project ballast_jobs)
ballast_test(report/report ballast_report)
ballast_test(app/cli ballast_project)
add_dependencies(cli_test ballast)
ballast_test(widgets/figures ballast_widgets)
ballast_test(widgets/window ballast_widgets)
ballast_test(widgets/lab ballast_widgets)
ballast_test(widgets/debug_page ballast_widgets)
set_tests_properties(defaults window lab debug_page PROPERTIES RUN_SERIAL ON)
add_test(NAME layers
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

add_library(benchmark_peak STATIC benchmarks/peak.cpp)
target_link_libraries(benchmark_peak PUBLIC hwy::hwy)
add_executable(core-benchmark benchmarks/core_benchmark.cpp)
target_link_libraries(core-benchmark PRIVATE ballast_jobs benchmark_peak)
add_executable(tabular-benchmark benchmarks/tabular_benchmark.cpp)
target_link_libraries(tabular-benchmark PRIVATE ballast_tabular benchmark_peak)
add_executable(window-benchmark benchmarks/window_benchmark.cpp)
target_link_libraries(window-benchmark PRIVATE ballast_test_support ballast_widgets)
add_dependencies(window-benchmark ballast-cli)

# Every build compiles the fuzzer. Only one that is made for it, with Clang, can link it.
add_library(fuzzer_parts OBJECT fuzz/readers_fuzzer.cpp fuzz/zip_mutator.cpp)
target_link_libraries(fuzzer_parts PUBLIC ballast_exchange)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(readers-fuzzer)
  target_link_libraries(readers-fuzzer PRIVATE fuzzer_parts -fsanitize=fuzzer)
endif()
