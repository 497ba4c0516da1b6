// libFuzzer's entry for the readers of other people's files. BALLAST_FUZZ names the reader; see
// "Checks" in docs/architecture.md. Refusing an input is right, and anything else is a finding.
#include <cstdlib>

#include "core/base/error.h"
#include "core/exchange/onnx.h"
#include "core/exchange/sb3.h"
#include "core/exchange/tensor.h"
#include "core/exchange/torchscript.h"

namespace ballast {
namespace {

void tryOut(const MlpPolicy& policy) {
  Rows<float> actions;
  policy.actInUnits(Rows<float>(1, policy.network.sizes().front()), actions);
}

void readPickle(const std::string& bytes) {
  Unpickler unpickler;
  const Pickled& root = unpickler.loadAll(bytes);
  if (root.find("obs_rms") != nullptr) {
    numpyValues(root.at("obs_rms").at("mean"));
    numpyValues(root.at("ret_rms").at("var"));
    return;
  }
  TorchFile file(bytes);
  for (const Pickled* item : file.root().items) {
    if (TorchFile::isTensor(*item)) file.tensor(*item);
  }
}

void readZip(const std::string& bytes) {
  if (Archive(bytes).hasAtTop("policy.pth")) return tryOut(readSb3(bytes, {}).policy);
  const auto script = readTorchScript(bytes);
  if (const auto* plain = std::get_if<MlpPolicy>(&script)) tryOut(*plain);
}

}  // namespace
}  // namespace ballast

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ballast;
  static const std::string kReader = std::getenv("BALLAST_FUZZ");
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  try {
    if (kReader == "pickle") readPickle(bytes);
    if (kReader == "zip") readZip(bytes);
    if (kReader == "onnx") tryOut(readOnnx(bytes, "."));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
