#include "core/project/messages.h"

#include <boost/endian/conversion.hpp>
#include <nlohmann/json.hpp>

#include "core/base/overloaded.h"

namespace ballast {

bool Scope::covers(const Results& results, Piece piece) const {
  const auto has = [](const std::vector<int>& list, int item) {
    return list.empty() || std::ranges::count(list, item) > 0;
  };
  if (!has(repeats, piece.repeat)) return false;
  const int racer = results.setups()[piece.setup].racer;
  if (has(setups, racer < 0 ? piece.setup : racer))
    return piece.isTraining() || has(sweeps, piece.sweep);
  for (int wanted : setups) {
    while (piece.isTraining() && wanted >= 0 && wanted != piece.setup)
      wanted = results.setups()[wanted].parent;
    if (wanted == piece.setup) return true;
  }
  return false;
}

namespace message {

using nlohmann::json;

std::string encode(const Message& message) {
  const json stored = std::visit(
      Overloaded{[](const Start& m) -> json {
                   return {"start",        m.project,       m.cache,   m.scope.setups,
                           m.scope.sweeps, m.scope.repeats, m.trusted, m.provenance};
                 },
                 [](const Cancel& /*m*/) { return json::array({"cancel"}); },
                 [](const Progress& m) -> json {
                   return {"progress", m.share, m.secondsLeft.value_or(-1), m.activity};
                 },
                 [](const Snapshot& m) -> json {
                   return {"snapshot", m.key, json::binary({m.training.begin(), m.training.end()})};
                 },
                 [](const PieceDone& m) -> json {
                   return {"piece", m.key};
                 },
                 [](const Ended& m) -> json {
                   return {"ended", m.error};
                 }},
      message);
  std::string bytes(kHeaderSize, '\0');
  json::to_cbor(stored, bytes);
  boost::endian::store_little_u32(reinterpret_cast<unsigned char*>(bytes.data()),
                                  bytes.size() - kHeaderSize);
  return bytes;
}

size_t bodySize(std::string_view header) {
  return boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(header.data()));
}

Message decode(std::string_view body) {
  const json m = json::from_cbor(body);
  const std::string kind = m.at(0);
  if (kind == "start")
    return Start{m.at(1), m.at(2), {m.at(3), m.at(4), m.at(5)}, m.at(6), m.at(7)};
  if (kind == "cancel") return Cancel{};
  if (kind == "piece") return PieceDone{m.at(1)};
  if (kind == "ended") return Ended{m.at(1)};
  if (kind == "snapshot") {
    const auto& bytes = m.at(2).get_binary();
    return Snapshot{m.at(1), {bytes.begin(), bytes.end()}};
  }
  const double left = m.at(2);
  return Progress{m.at(1), left < 0 ? std::nullopt : std::optional(left), m.at(3)};
}

}  // namespace message
}  // namespace ballast
