# One library for each layer. A layer links, and includes, only the layers below it.
find_package(Boost 1.74 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
# find_package(Bullet) would give the single-precision build.
pkg_check_modules(BULLET REQUIRED IMPORTED_TARGET bullet-float64)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
# ONNX's package needs Protobuf's targets, from Protobuf's own CMake files unless, as on Debian,
# there are none.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()

find_package(ONNX REQUIRED)
if(NOT TARGET ONNX::onnx_proto)  # as Debian names it
  add_library(ONNX::onnx_proto ALIAS onnx_proto)
endif()
find_library(GLPK_LIBRARY glpk REQUIRED)

function(ballast_layer name)
  cmake_parse_arguments(ARG "" "" "EXCLUDE;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${name}/*.cpp)
  list(REMOVE_ITEM sources ${ARG_EXCLUDE} "")
  add_library(ballast_${name} STATIC ${sources})

  target_link_libraries(ballast_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

ballast_layer(base PUBLIC Boost::headers fmt::fmt tomlplusplus::tomlplusplus PRIVATE TBB::tbb)
set_source_files_properties(base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS BALLAST_VERSION="${PROJECT_VERSION}")

ballast_layer(nn PUBLIC ballast_base PRIVATE Eigen3::Eigen hwy::hwy)
ballast_layer(physics EXCLUDE physics/ode_simulator.cpp
  PUBLIC ballast_base PRIVATE PkgConfig::BULLET hwy::hwy)
ballast_layer(tasks PUBLIC ballast_physics)
ballast_layer(robust PUBLIC ballast_base PRIVATE Eigen3::Eigen ${GLPK_LIBRARY})
ballast_layer(tabular PUBLIC ballast_robust PRIVATE Eigen3::Eigen)
ballast_layer(rollout PUBLIC ballast_tasks ballast_robust ballast_nn PRIVATE Eigen3::Eigen)
ballast_layer(learn PUBLIC ballast_rollout PRIVATE Eigen3::Eigen hwy::hwy)
ballast_layer(evaluate PUBLIC ballast_rollout)
ballast_layer(exchange PUBLIC ballast_rollout
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::ZIP ONNX::onnx_proto protobuf::libprotobuf
    ${CMAKE_DL_LIBS})
ballast_layer(project PUBLIC ballast_evaluate ballast_exchange ballast_tabular PRIVATE nlohmann_json::nlohmann_json)
ballast_layer(report PUBLIC ballast_project)
ballast_layer(jobs PUBLIC ballast_project ballast_learn)

if(BALLAST_SANITIZE AND NOT BALLAST_SANITIZE_KERNELS)
  set_source_files_properties(nn/mlp_kernel.cpp nn/adam.cpp learn/ppo_loss.cpp physics/ode_simulator.cpp
    PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-O3")
endif()

# Eigen fixes its vector width when it is compiled, so the ODE simulator is compiled once for each
# width, and chosen at run time. Renaming Eigen's namespace keeps the linker from mixing the copies.
function(ballast_ode_variant variant)
  add_library(ballast_ode_${variant} OBJECT physics/ode_simulator.cpp)
  target_compile_definitions(ballast_ode_${variant} PRIVATE
    ODE_VARIANT=ode${variant} NEW_ODE_SIMULATOR=newOdeSimulator${variant} Eigen=Eigen${variant})
  # Without contraction every lane rounds alike, wherever an episode sits in its batch.
  target_compile_options(ballast_ode_${variant} PRIVATE -O2 -ffp-contract=off ${ARGN})
  target_link_libraries(ballast_ode_${variant} PRIVATE Eigen3::Eigen hwy::hwy)
  target_sources(ballast_physics PRIVATE $<TARGET_OBJECTS:ballast_ode_${variant}>)
endfunction()

ballast_ode_variant(Baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mfma -mbmi -mbmi2 -mf16c -maes -mpclmul)
  ballast_ode_variant(Avx2 ${avx2})
  # GCC 12 warns about the deliberately undefined vectors in its own AVX-512 header.
  ballast_ode_variant(Avx512 ${avx2} -mavx512f -mavx512cd -mavx512vl -mavx512dq -mavx512bw
    -Wno-uninitialized $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()

# Highway compiles these several times over, each by itself.
set_source_files_properties(nn/adam.cpp nn/mlp_kernel.cpp physics/ode_choice.cpp learn/ppo_loss.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The tasks' files use the same private names, so that one can be copied to start another.
set_target_properties(ballast_tasks PROPERTIES UNITY_BUILD OFF)
