#include "core/exchange/tensor.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "core/base/error.h"
#include "core/exchange/limits.h"

namespace ballast {
namespace {

static_assert(std::endian::native == std::endian::little);

size_t sizeOf(NumberType type) {
  return type == NumberType::Float32 || type == NumberType::Int32 ? 4 : 8;
}

template <class Number>
double copied(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof(number));
  return static_cast<double>(number);
}

double numberAt(std::string_view bytes, NumberType type, size_t index) {
  if (index >= bytes.size() / sizeOf(type)) throw InputError("a tensor is cut short");
  const char* at = bytes.data() + index * sizeOf(type);
  switch (type) {
    case NumberType::Float32: return copied<float>(at);
    case NumberType::Float64: return copied<double>(at);
    case NumberType::Int32: return copied<int32_t>(at);
    case NumberType::Int64: break;
  }
  return copied<int64_t>(at);
}

/// From NumPy's name for it, or PyTorch's.
NumberType typeNamed(std::string_view name) {
  if (name == "f4" || name == "torch.FloatStorage") return NumberType::Float32;
  if (name == "f8" || name == "torch.DoubleStorage") return NumberType::Float64;
  if (name == "i4" || name == "torch.IntStorage") return NumberType::Int32;
  if (name == "i8" || name == "torch.LongStorage") return NumberType::Int64;
  throw InputError(
      fmt::format("numbers of the type {:.40} are not supported; save them as float32", name));
}

std::vector<int64_t> countsOf(const Pickled& list) {
  constexpr size_t kMostDimensions = 8;
  if (list.items.size() > kMostDimensions) throw InputError("a tensor has too many dimensions");
  std::vector<int64_t> counts;
  counts.reserve(list.items.size());
  for (const Pickled* item : list.items) counts.push_back(item->count());
  return counts;
}

}  // namespace

int64_t WeightBudget::spend(const std::vector<int64_t>& shape) {
  double count = 1;
  for (const int64_t size : shape)
    count *= size < 0 ? kMostWeights + 1.0 : static_cast<double>(size);
  if (!(count <= static_cast<double>(kMostWeights - spent_))) {
    throw InputError(
        fmt::format("the policy needs more than {} numbers, which is the limit", kMostWeights));
  }
  spent_ += static_cast<int64_t>(count);
  return static_cast<int64_t>(count);
}

std::vector<double> unpackNumbers(std::string_view bytes, NumberType type) {
  std::vector<double> values(
      WeightBudget().spend({static_cast<int64_t>(bytes.size() / sizeOf(type))}));
  for (size_t i = 0; i < values.size(); ++i) values[i] = numberAt(bytes, type, i);
  return values;
}

std::vector<double> numpyValues(const Pickled& array) {
  const auto unpack = [](const Pickled& bytes, const Pickled& dtype) {
    if (dtype.state != nullptr && (*dtype.state)[1].text == ">")
      throw InputError("an array is big-endian");
    return unpackNumbers(bytes.text, typeNamed(dtype.argument(0).text));
  };
  if (array.kind == Pickled::Kind::Number) return {array.number};
  if (array.text.ends_with(".scalar")) return unpack(array.argument(1), array.argument(0));
  if (array.text.ends_with("._frombuffer")) return unpack(array.argument(0), array.argument(1));
  if (array.text.ends_with("._reconstruct") && array.state != nullptr)
    return unpack((*array.state)[4], (*array.state)[2]);
  throw InputError("a pickle has something else in place of an array");
}

TorchFile::TorchFile(std::string bytes) {
  if (!Archive::looksLikeOne(bytes)) {
    readOldFormat(std::move(bytes));
    return;
  }
  const Archive& archive = archive_.emplace(std::move(bytes));
  folder_ = archive.folderOf("data.pkl");
  root_ = &unpickler_.loadAll(archive.read(folder_ + "data.pkl"));
}

/// Three pickles about the format, the object, the list of its stores, and then each store with
/// its count of numbers first. Only float32 stores can be told apart this way.
void TorchFile::readOldFormat(std::string bytes) {
  oldBytes_ = std::move(bytes);
  std::string_view rest = oldBytes_;
  for (int i = 0; i < 4; ++i) root_ = &unpickler_.load(rest);
  for (const Pickled* key : unpickler_.load(rest).items) {
    const double size = sizeof(float) * numberAt(rest, NumberType::Int64, 0);
    rest.remove_prefix(sizeof(int64_t));
    if (size < 0 || size > static_cast<double>(rest.size()))
      throw InputError("a tensor is cut short");
    stores_["data/" + std::string(key->text.substr(0, 100))] =
        rest.substr(0, static_cast<size_t>(size));
    rest.remove_prefix(static_cast<size_t>(size));
  }
}

const Pickled& TorchFile::constants() {
  if (!archive_) throw InputError("the file is no TorchScript");
  if (constants_ == nullptr)
    constants_ = &unpickler_.loadAll(archive_->read(folder_ + "constants.pkl"));
  return *constants_;
}

Tensor TorchFile::tensor(const Pickled& object, const std::string& store) {
  const Pickled& plain = object.text.ends_with("_parameter") ? object.argument(0) : object;
  const Pickled& storage = plain.argument(0);  // ("storage", type, key, device, count)
  const NumberType type = typeNamed(storage.argument(1).text);
  if (!archive_ && type != NumberType::Float32)
    throw InputError("only float32 can be read from this old format");
  const std::string name = store + "/" + std::string(storage.argument(2).text.substr(0, 100));
  if (archive_ && !stores_.contains(name)) stores_[name] = archive_->read(folder_ + name);
  const std::string& bytes = stores_[name];

  Tensor result = {countsOf(plain.argument(2))};
  const std::vector<int64_t> strides = countsOf(plain.argument(3));
  if (strides.size() != result.shape.size()) throw InputError("a tensor is damaged");
  result.values.resize(budget_.spend(result.shape));
  const int64_t offset = plain.argument(1).count();
  for (int64_t i = 0; i < std::ssize(result.values); ++i) {
    int64_t index = offset;
    int64_t left = i;
    for (size_t d = strides.size(); d-- > 0; left /= result.shape[d])
      index += left % result.shape[d] * strides[d];
    result.values[i] = numberAt(bytes, type, index);
  }
  return result;
}

}  // namespace ballast
