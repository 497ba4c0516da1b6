# For systems without Debian's packages. `./dev` creates it in build/env where there is no apt.
channels:
  - conda-forge
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - qt6-main
  - qt6-charts
  - libgl-devel
  - libtorch=*=cpu_generic*
  - bullet-cpp
  - eigen
  - libhwy
  - tbb-devel
  - libboost-headers
  - libboost-devel
  - fmt
  - tomlplusplus
  - cli11
  - nlohmann_json
  - glpk
  - onnx
  - libprotobuf
  - libzip
  - giflib
  - zlib
