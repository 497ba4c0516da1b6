find_package(CLI11 REQUIRED)

add_executable(ballast-torch torch/main.cpp)
target_link_libraries(ballast-torch PRIVATE ballast_exchange libtorch)
set_target_properties(ballast-torch PROPERTIES CXX_STANDARD 17)  # as LibTorch's headers expect

add_executable(ballast-cli
  cli/main.cpp cli/policy_commands.cpp cli/rollout.cpp cli/run.cpp cli/solve.cpp cli/worker.cpp)
add_dependencies(ballast-cli ballast-torch)
target_link_libraries(ballast-cli PRIVATE ballast_jobs ballast_report CLI11::CLI11)

add_executable(ballast window/main.cpp)
target_link_libraries(ballast PRIVATE ballast_widgets)
add_dependencies(ballast ballast-cli)
set_target_properties(ballast ballast-torch PROPERTIES UNITY_BUILD OFF)
