#include "core/project/piece_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/files.h"

namespace ballast {
namespace {

using nlohmann::json;
constexpr size_t kLargestPiece = 512 * kMegabyte;

/// The parser recurses, so a first pass refuses what is nested more deeply than any piece.
struct DepthCheck final : json::json_sax_t {
  bool start_object(size_t /*size*/) override { return ++depth < 20; }
  bool start_array(size_t /*size*/) override { return ++depth < 20; }
  bool end_object() override { return --depth >= 0; }
  bool end_array() override { return --depth >= 0; }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(string_t& /*value*/) override { return true; }
  bool parse_error(size_t /*at*/, const std::string& /*token*/,
                   const json::exception& /*error*/) override {
    return false;
  }

  int depth = 0;
};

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
  if (std::isfinite(policy.squashLimit)) stored["squash_limit"] = policy.squashLimit;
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
  training.policy.squashLimit = stored.value("squash_limit", training.policy.squashLimit);
  require(training.policy.squashLimit > 0);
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
  json stored = {{"kind", "scores"}};
  const auto column = [&](const char* name, auto member) {
    json& list = stored[name] = json::array();
    for (const CellScore& cell : scores) list.push_back(std::invoke(member, cell));
  };
  column("means", &CellScore::mean);
  column("diverged", &CellScore::diverged);
  if (scores.empty() || !scores[0].successes) return stored;
  column("successes", [](const CellScore& cell) { return cell.successes.value_or(0); });
  column("worst_episodes", &CellScore::worstEpisode);
  column("worst", &CellScore::worst);
  return stored;
}

Scores decodeScores(const json& stored) {
  Scores scores(stored.at("means").size());
  const auto column = [&](const char* name, auto assign) {
    const json& list = stored.at(name);
    for (size_t i = 0; i < scores.size(); ++i) assign(scores[i], list.at(i));
  };
  column("means", [](CellScore& cell, double value) { cell.mean = value; });
  column("diverged", [](CellScore& cell, int value) { cell.diverged = value; });
  if (!stored.contains("successes")) return scores;
  column("successes", [](CellScore& cell, int value) { cell.successes = value; });
  column("worst_episodes", [](CellScore& cell, int value) { cell.worstEpisode = value; });
  column("worst", [](CellScore& cell, double value) { cell.worst = value; });
  return scores;
}

json encode(const Failure& failure) { return {{"kind", "failure"}, {"reason", failure.reason}}; }

json encode(const TorchProgram& program) {
  return {{"kind", "program"},
          {"bytes", json::binary({program.bytes().begin(), program.bytes().end()})},
          {"reason", program.reason()},
          {"discrete", program.space.discrete},
          {"actions", program.space.size},
          {"unit", program.actionUnit}};
}

TorchProgram decodeProgram(const json& stored) {
  const auto& bytes = stored.at("bytes").get_binary();
  TorchProgram program({bytes.begin(), bytes.end()}, stored.at("reason"));
  program.space = {stored.at("discrete"), stored.at("actions")};
  program.actionUnit = stored.at("unit");
  return program;
}

json encode(const BreakingPoints& found) {
  json stored = {
      {"kind", "breaking points"}, {"nominal", found.nominalSuccess}, {"points", json::array()}};
  for (const BreakingPoint& point : found.points) {
    stored["points"].push_back({point.parameter, point.upward, point.end,
                                point.value ? json(*point.value) : json(), point.interval.low,
                                point.interval.high, point.recovers});
  }
  if (const auto& nearest = found.nearest)
    stored["nearest"] = {nearest->values, nearest->factor, nearest->success};
  return stored;
}

BreakingPoints decodeBreakingPoints(const json& stored) {
  BreakingPoints found = {stored.at("nominal")};
  for (const json& point : stored.at("points")) {
    found.points.push_back(
        {point.at(0), point.at(1), point.at(2), {}, {point.at(4), point.at(5)}, point.at(6)});
    if (!point[3].is_null()) found.points.back().value = point[3].get<double>();
  }
  if (stored.contains("nearest")) {
    const json& nearest = stored["nearest"];
    found.nearest = {nearest.at(0), nearest.at(1), nearest.at(2)};
  }
  return found;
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
    // Ours starts with a small map.
    constexpr unsigned kSmallMap = 0xa0;
    if (bytes.empty() || (static_cast<unsigned char>(bytes[0]) & 0xf0U) != kSmallMap) {
      throw std::invalid_argument("it has another format");
    }
    if (DepthCheck check; !json::sax_parse(bytes, &check, json::input_format_t::cbor))
      throw DamagedFile(source + " is cut short or damaged");
    const json stored = json::from_cbor(bytes);
    if (const int format = stored.at("format"); format > kPieceFormat) {
      throw InputError(
          fmt::format("{} has format {}, from a newer Ballast; this one reads up to "
                      "format {}",
                      source, format, kPieceFormat));
    }
    if (stored.at("kind") == "scores") return decodeScores(stored);
    if (stored.at("kind") == "failure") return Failure{stored.at("reason")};
    if (stored.at("kind") == "program") return decodeProgram(stored);
    if (stored.at("kind") == "breaking points") return decodeBreakingPoints(stored);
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

}  // namespace ballast
