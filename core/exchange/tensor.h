#pragma once

#include <map>
#include <optional>

#include "core/exchange/archive.h"
#include "core/exchange/pickle.h"

// Arrays of numbers, from the files of NumPy and PyTorch. Errors are InputErrors.
namespace ballast {

struct Tensor {
  std::vector<int64_t> shape;
  std::vector<double> values;  ///< The last dimension changes fastest.
};

/// Counts the numbers that a policy has asked for, and refuses it past the limit.
class WeightBudget {
 public:
  /// Returns the count of numbers in a tensor of this shape.
  int64_t spend(const std::vector<int64_t>& shape);

 private:
  int64_t spent_ = 0;
};

enum class NumberType { Float32, Float64, Int32, Int64 };

/// Packed numbers, with the lowest byte first.
std::vector<double> unpackNumbers(std::string_view bytes, NumberType type);

/// A pickled NumPy array, scalar or plain number, without its shape.
std::vector<double> numpyValues(const Pickled& array);

/// What `torch.save` or `torch.jit.save` wrote, in the zip format or the one before it.
class TorchFile {
 public:
  explicit TorchFile(std::string bytes);

  const Pickled& root() const { return *root_; }
  /// Null for the old format.
  const Archive* archive() const { return archive_ ? &*archive_ : nullptr; }
  const std::string& folder() const { return folder_; }
  /// TorchScript's list of constants.
  const Pickled& constants();

  static bool isTensor(const Pickled& object) {
    return object.text.starts_with("torch._utils._rebuild_");
  }
  /// A tensor of the root, whose numbers are in "data", or of the "constants".
  Tensor tensor(const Pickled& object, const std::string& store = "data");

 private:
  void readOldFormat(std::string bytes);

  std::optional<Archive> archive_;
  std::string folder_;
  std::string oldBytes_;
  Unpickler unpickler_;
  const Pickled* root_ = nullptr;
  const Pickled* constants_ = nullptr;
  std::map<std::string, std::string> stores_;
  WeightBudget budget_;
};

}  // namespace ballast
