cmake_minimum_required(VERSION 3.22)
project(Ballast VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
# A folder's files compile as one, since the libraries' headers are most of the work.
option(CMAKE_UNITY_BUILD "Compile the files of a folder together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(BUILD_TESTING "Build the tests and the benchmarks" ON)
option(BALLAST_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

# Designated initialisers leave members at their defaults on purpose, hence the last flag.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # a false alarm on joining strings (GCC bug 105329)
endif()
if(BALLAST_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
set(BALLAST_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
option(BALLAST_SANITIZE_KERNELS "Also the vector kernels, which slows training twentyfold" OFF)
if(BALLAST_SANITIZE)
  add_compile_options(-fsanitize=${BALLAST_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${BALLAST_SANITIZE})
  add_compile_definitions(BALLAST_SANITIZED)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
endif()
# Qt's `slots` and `emit` macros break LibTorch and TBB.
add_compile_definitions(QT_NO_KEYWORDS)
include_directories(${PROJECT_SOURCE_DIR})

find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts OpenGL Svg Test)

# Torch's own CMake package looks for CUDA and more; Ballast needs only these.
find_library(TORCH_CPU torch_cpu REQUIRED)
find_library(TORCH_C10 c10 REQUIRED)
find_path(TORCH_INCLUDE_DIR ATen/ATen.h REQUIRED)
add_library(libtorch INTERFACE)
target_include_directories(libtorch SYSTEM INTERFACE
  ${TORCH_INCLUDE_DIR} ${TORCH_INCLUDE_DIR}/torch/csrc/api/include)
target_link_libraries(libtorch INTERFACE ${TORCH_CPU} ${TORCH_C10})

add_subdirectory(core)
add_subdirectory(widgets)
add_subdirectory(app)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

include(GNUInstallDirs)
install(TARGETS ballast ballast-cli ballast-torch)
install(FILES resources/ballast.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES resources/ballast.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(DIRECTORY projects DESTINATION ${CMAKE_INSTALL_DATADIR}/ballast)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/ballast)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/ballast)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ballast)
set(CPACK_PACKAGE_CONTACT "The Ballast project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A workbench for robust reinforcement learning")
set(CPACK_PACKAGE_DESCRIPTION "Train a policy, see where it fails when the world changes, and fix it.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is loaded only when the program runs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "qt6-qpa-plugins, libgl1-mesa-dri, libopenblas0-serial, fonts-inter, fonts-stix")
include(CPack)
