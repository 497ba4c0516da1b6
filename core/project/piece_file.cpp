#include "core/project/piece_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/files.h"
#include "core/base/text.h"

namespace ballast {
namespace {

using nlohmann::json;
constexpr size_t kLargestPiece = 512 * kMegabyte;

void require(bool condition) {
  if (!condition) throw std::invalid_argument("its parts do not fit together");
}

std::vector<float> finiteFloats(const json& list, size_t size) {
  auto values = list.get<std::vector<float>>();
  require(values.size() == size &&
          std::ranges::all_of(values, [](float value) { return std::isfinite(value); }));
  return values;
}

json encode(const Mlp& network) {
  json layers = json::array();
  for (const DenseLayer& layer : network.dense()) {
    layers.push_back({{"weights", layer.weights},
                      {"biases", layer.biases},
                      {"activation", optionOf(layer.activation).name}});
  }
  return {{"sizes", network.sizes()}, {"layers", std::move(layers)}};
}

Mlp decodeNetwork(const json& stored) {
  const auto sizes = stored.at("sizes").get<std::vector<int>>();
  const json& layers = stored.at("layers");
  require(sizes.size() == layers.size() + 1);
  std::vector<DenseLayer> dense;
  for (size_t i = 0; i < layers.size(); ++i) {
    require(sizes[i] > 0 && sizes[i + 1] > 0);
    const json& layer = layers.at(i);
    dense.push_back({finiteFloats(layer.at("weights"), int64_t{sizes[i]} * sizes[i + 1]),
                     finiteFloats(layer.at("biases"), sizes[i + 1])});
    choice(dense.back().activation).select(layer.value("activation", "tanh"));
  }
  return Mlp(dense);
}

json encode(const Training& training) {
  const MlpPolicy& policy = training.policy;
  json stored = {{"kind", "policy"},
                 {"discrete", policy.space.discrete},
                 {"centre", policy.scaling.centre},
                 {"factor", policy.scaling.factor},
                 {"actor", encode(policy.network)},
                 {"squashes", policy.squashes},
                 {"acts_by_value", training.actsByValue},
                 {"log_deviation", training.logDeviation},
                 {"curve", json::array()}};
  if (std::isfinite(policy.scaling.limit)) stored["limit"] = policy.scaling.limit;
  for (const Range& unit : policy.units) stored["units"].push_back({unit.low, unit.high});
  if (training.critic) stored["critic"] = encode(*training.critic);
  for (const CurvePoint& point : training.curve) {
    stored["curve"].push_back(
        {point.steps, point.seconds, point.score ? json(*point.score) : json()});
  }
  return stored;
}

Training decodeTraining(const json& stored) {
  Mlp actor = decodeNetwork(stored.at("actor"));
  const int inputs = actor.sizes().front();
  const ActionSpace space = {stored.at("discrete"), actor.sizes().back()};
  Scaling scaling = {finiteFloats(stored.at("centre"), inputs),
                     finiteFloats(stored.at("factor"), inputs)};
  scaling.limit = stored.value("limit", scaling.limit);
  require(scaling.limit > 0);
  Training training = {{std::move(scaling), std::move(actor), space}};
  training.policy.squashes = stored.value("squashes", false);
  for (const json& unit : stored.value("units", json::array()))
    training.policy.units.push_back({unit.at(0), unit.at(1)});
  require(training.policy.units.empty() || std::ssize(training.policy.units) == space.size);
  training.actsByValue = stored.value("acts_by_value", false);
  if (const json& spread = stored.at("log_deviation"); !spread.empty())
    training.logDeviation = finiteFloats(spread, space.size);
  if (stored.contains("critic")) {
    const std::vector<int>& sizes =
        training.critic.emplace(decodeNetwork(stored["critic"])).sizes();
    const bool takesAction = !space.discrete && sizes.front() == inputs + space.size;
    require((sizes.front() == inputs || takesAction) && sizes.back() == 1);
  }
  for (const json& point : stored.at("curve")) {
    training.curve.push_back({point.at(0), point.at(1)});
    if (!point.at(2).is_null()) training.curve.back().score = point[2].get<double>();
  }
  return training;
}

json encode(const Scores& scores) {
  json means = json::array();
  json diverged = json::array();
  for (const CellScore& cell : scores) {
    means.push_back(cell.mean);
    diverged.push_back(cell.diverged);
  }
  return {{"kind", "scores"}, {"means", std::move(means)}, {"diverged", std::move(diverged)}};
}

json encode(const Failure& failure) { return {{"kind", "failure"}, {"reason", failure.reason}}; }

Scores decodeScores(const json& stored) {
  const json& means = stored.at("means");
  const json& diverged = stored.at("diverged");
  Scores scores;
  for (size_t i = 0; i < means.size(); ++i) scores.push_back({means.at(i), diverged.at(i)});
  return scores;
}

}  // namespace

std::string encodePiece(const PieceContent& content) {
  json stored = std::visit([](const auto& value) { return encode(value); }, content);
  stored["format"] = kPieceFormat;
  std::string bytes;
  json::to_cbor(stored, bytes);
  return bytes;
}

PieceContent decodePiece(std::string_view bytes, const std::string& source) {
  try {
    // Ours starts with a small map. Anything else is refused before the parser can recurse on it.
    constexpr unsigned kSmallMap = 0xa0;
    if (bytes.empty() || (static_cast<unsigned char>(bytes[0]) & 0xf0U) != kSmallMap) {
      throw std::invalid_argument("it has another format");
    }
    const json stored = json::from_cbor(bytes);
    if (const int format = stored.at("format"); format > kPieceFormat) {
      throw InputError(
          fmt::format("{} has format {}, from a newer Ballast; this one reads up to "
                      "format {}",
                      source, format, kPieceFormat));
    }
    if (stored.at("kind") == "scores") return decodeScores(stored);
    if (stored.at("kind") == "failure") return Failure{stored.at("reason")};
    return decodeTraining(stored);
  } catch (const json::exception&) {
    throw DamagedFile(source + " is cut short or damaged");
  } catch (const std::logic_error& error) {
    throw DamagedFile(fmt::format("{} is not a file from Ballast: {}", source, error.what()));
  }
}

PieceContent loadPiece(const std::filesystem::path& file) {
  return decodePiece(readFile(file, kLargestPiece), file.string());
}

Training loadPolicy(const std::filesystem::path& file) {
  PieceContent content = loadPiece(file);
  if (auto* training = std::get_if<Training>(&content)) return std::move(*training);
  if (const auto* failure = std::get_if<Failure>(&content)) {
    throw InputError(file.string() + " is of a training that failed: " + failure->reason);
  }
  throw InputError(file.string() + " holds scores, not a policy");
}

std::string policyChecksum(const std::filesystem::path& file) {
  return fmt::format("{:016x}", stableHash(readFile(file, kLargestPiece)));
}

}  // namespace ballast
