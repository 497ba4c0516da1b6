#include "core/exchange/sb3.h"

#include <fmt/format.h>

#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/exchange/limits.h"
#include "core/exchange/trace.h"

namespace ballast {
namespace {

using nlohmann::json;
using Operator = Tracer::Operator;

std::string fromBase64(std::string_view text) {
  namespace it = boost::archive::iterators;
  using Decoder = it::transform_width<it::binary_from_base64<const char*>, 8, 6>;
  text = text.substr(0, text.find('='));
  std::string bytes(text.size() * 6 / 8, '\0');
  std::copy_n(Decoder(text.data()), bytes.size(), bytes.begin());
  return bytes;
}

/// "ReLU" from "<class 'torch.nn.modules.activation.ReLU'>". What is no class, such as a
/// functools.partial with other settings, stays as it is, and so matches nothing.
std::string className(const std::string& text) {
  if (!text.starts_with("<class '")) return text;
  const size_t start = text.rfind('.') + 1;
  return text.substr(start, text.rfind('\'') - start);
}

Activation activationNamed(const std::string& name) {
  const std::string wanted = name == "LeakyReLU" ? "leaky-relu" : lowerCase(name);
  Activation activation{};
  try {
    choice(activation).select(wanted);
  } catch (const SettingError&) {
    throw InputError(
        fmt::format("the activation {:.60} is not supported. These are: Tanh, ReLU, LeakyReLU, "
                    "ELU, GELU, SiLU, Sigmoid and Softplus, each at its default settings",
                    name));
  }
  return activation;
}

Traced listOf(std::vector<double> values) {
  const int64_t size = std::ssize(values);
  return Traced::of({{size}, std::move(values)});
}

class ArchiveReader {
 public:
  explicit ArchiveReader(const Archive& archive)
      : folder_(archive.folderOf("policy.pth")),
        data_(json::parse(withoutNonNumbers(archive.read(folder_ + "data")), refuseDeepNesting)),
        options_(data_.value("policy_kwargs", json::object())),
        weights_(archive.read(folder_ + "policy.pth")) {}

  Training read(const Normalizers& normalizers) {
    checkKind();
    const bool onPolicy = has("action_net.weight");
    activation_ =
        activationNamed(className(options_.value("activation_fn", onPolicy ? "Tanh" : "ReLU")));
    Training training = onPolicy ? actorCritic() : offPolicy();
    if (const auto file = chosenFrom(normalizers, training)) {
      normalize(Unpickler().loadAll(readFile(*file, kLargestPolicyFile)), training);
    } else if (wasNormalized(onPolicy)) {
      throw InputError(
          "it was trained behind VecNormalize, and would act wrongly without those "
          "statistics. Put them beside it as NAME.vecnormalize.pkl");
    }
    return training;
  }

 private:
  /// Python writes NaN and Infinity, which JSON does not have.
  static std::string withoutNonNumbers(std::string text) {
    for (const std::string word : {" NaN", " Infinity", " -Infinity"}) {
      for (size_t at = 0; (at = text.find(word, at)) != std::string::npos;)
        text.replace(at, word.size(), std::string(word.size() - 1, ' ') + '0');
    }
    return text;
  }
  static bool refuseDeepNesting(int depth, json::parse_event_t /*event*/, json& /*parsed*/) {
    if (depth > 50) throw InputError("its settings are damaged");
    return true;
  }

  bool has(const std::string& key) const { return weights_.root().find(key) != nullptr; }
  bool hasKeyWith(std::string_view part) const {
    return std::ranges::any_of(weights_.root().items, [&](const Pickled* item) {
      return item->text.find(part) != std::string_view::npos;
    });
  }
  Traced tensor(const std::string& key) {
    return Traced::of(weights_.tensor(weights_.root().at(key)));
  }
  const Pickled& unpickled(const char* key) {
    return unpickler_.loadAll(fromBase64(data_.at(key).at(":serialized:").get<std::string>()));
  }
  std::string spaceType(const char* key) const { return className(data_.at(key).at(":type:")); }

  void checkKind() const {
    if (hasKeyWith("lstm"))
      throw InputError("it is a recurrent policy, and Ballast runs only policies without memory");
    const json& observations = data_.at("observation_space");
    if (hasKeyWith(".cnn.") ||
        observations.value("_shape", observations.value("shape", json())).size() > 2) {
      throw InputError("it is an image policy, and Ballast's tasks are observed as a few numbers");
    }
    if (spaceType("observation_space") != "Box")
      throw InputError(fmt::format("its observations are a {:.60}, not a Box of numbers",
                                   spaceType("observation_space")));
    if (const std::string type = spaceType("action_space"); type != "Box" && type != "Discrete") {
      throw InputError(fmt::format("its actions are {:.60}, not Discrete or a Box", type));
    }
    const std::string module = data_.at("policy_class").value("__module__", "");
    const bool ownCode =
        !module.starts_with("stable_baselines3.") && !module.starts_with("sb3_contrib.");
    if (ownCode || hasKeyWith("features_extractor.") ||
        className(options_.value("features_extractor_class", "FlattenExtractor")) !=
            "FlattenExtractor") {
      throw InputError(
          "it has a policy class or a features extractor of its own, whose code is not in the "
          "file. Export it as ONNX or TorchScript");
    }
  }

  Traced linear(const Traced& x, const std::string& name) {
    const Traced product = Tracer::linear(x, tensor(name + ".weight"));
    return has(name + ".bias") ? tracer_.arithmetic(Operator::Add, product, tensor(name + ".bias"))
                               : product;
  }

  /// A torch.nn.Sequential of linear layers, with the activation between them.
  Traced sequence(Traced x, const std::string& name, bool activatesLast) {
    bool any = false;
    for (size_t i = 0; i <= 4 * kMostLayers; ++i) {
      const std::string layer = fmt::format("{}.{}", name, i);
      if (!hasKeyWith(layer + ".")) continue;
      if (!has(layer + ".weight")) {
        throw InputError(fmt::format(
            "{} is no linear layer. Batch normalisation, as in CrossQ, is not supported", layer));
      }
      x = linear(std::exchange(any, true) ? Tracer::activate(x, activation_) : x, layer);
    }
    return any && activatesLast ? Tracer::activate(x, activation_) : x;
  }

  /// The outputs as actions, the way `predict` makes them.
  MlpPolicy acting(const Traced& outputs, bool squashed) {
    const Pickled& space = unpickled("action_space");
    if (spaceType("action_space") == "Discrete") {
      const Pickled* start = space.find("start");
      if (start != nullptr && numpyValues(*start) != std::vector{0.0})
        throw InputError("its actions do not count from 0");
      return policyOf(Tracer::apply(outputs, TracedStep::Kind::ArgMax, "argmax"));
    }
    const Traced low = listOf(numpyValues(space.at("low")));
    const Traced high = listOf(numpyValues(space.at("high")));
    if (!squashed) return policyOf(Tracer::clip(outputs, low, high));
    const Traced half = tracer_.arithmetic(
        Operator::Divide, tracer_.arithmetic(Operator::Subtract, high, low), Traced::of(2));
    const Traced spread =
        tracer_.arithmetic(Operator::Multiply, Tracer::activate(outputs, Activation::Tanh), half);
    return policyOf(
        tracer_.arithmetic(Operator::Add, spread, tracer_.arithmetic(Operator::Add, low, half)));
  }

  static void setCritic(const Traced& value, int inputs, Training& training) {
    Mlp critic = policyOf(value).network;
    if (critic.sizes().front() == inputs && critic.sizes().back() == 1)
      training.critic = std::move(critic);
  }

  /// PPO and A2C.
  Training actorCritic() {
    const Traced shared = sequence(Traced::input(), "mlp_extractor.shared_net", true);
    Training training = {
        acting(linear(sequence(shared, "mlp_extractor.policy_net", true), "action_net"),
               options_.value("squash_output", false))};
    setCritic(linear(sequence(shared, "mlp_extractor.value_net", true), "value_net"),
              training.policy.network.sizes().front(), training);
    return training;
  }

  Training offPolicy() {
    if (has("q_net.q_net.0.weight")) {
      return {.policy = acting(sequence(Traced::input(), "q_net.q_net", false), false),
              .actsByValue = true};
    }
    if (!hasKeyWith("actor.mu."))
      throw InputError("its algorithm is none of PPO, A2C, DQN, SAC, TD3 and DDPG");
    // TD3's and DDPG's `mu` is the whole actor. SAC's is the last layer, and with gSDE it is
    // clipped.
    const Traced latent = sequence(Traced::input(), "actor.latent_pi", true);
    Traced mean =
        has("actor.mu.weight") ? linear(latent, "actor.mu") : sequence(latent, "actor.mu", false);
    if (has("actor.log_std") && !has("actor.mu.weight")) {
      const double limit = options_.value("clip_mean", 2.0);
      mean = Tracer::clip(mean, Traced::of(-limit), Traced::of(limit));
    }
    Training training = {acting(mean, true)};
    if (has("critic.qf0.0.weight") && !training.policy.space.discrete) {
      setCritic(sequence(Traced::input(), "critic.qf0", false),
                training.policy.network.sizes().front() + training.policy.space.size, training);
    }
    return training;
  }

  bool isSet(const char* key) const { return data_.contains(key) && data_[key].is_object(); }

  std::optional<std::filesystem::path> chosenFrom(const Normalizers& normalizers,
                                                  const Training& training) {
    if (normalizers.named || normalizers.others.empty() || !isSet("_last_original_obs"))
      return normalizers.named;
    for (const std::filesystem::path& file : normalizers.others) {
      if (isSet("_last_obs") && reproduces(Unpickler().loadAll(readFile(file, kLargestPolicyFile)),
                                           training, numpyValues(unpickled("_last_obs"))))
        return file;
    }
    throw InputError(
        fmt::format("{} lies beside it, and may or may not be its normalizer. If it is, name it "
                    "NAME.vecnormalize.pkl; if not, move one of the two",
                    normalizers.others[0].filename().string()));
  }

  /// PPO and A2C keep the raw observation only behind VecNormalize. The others always keep one, so
  /// there only a last observation far outside its space gives it away.
  bool wasNormalized(bool onPolicy) {
    if (onPolicy || !isSet("_last_obs") || !isSet("_last_original_obs"))
      return onPolicy && isSet("_last_original_obs");
    const Pickled& space = unpickled("observation_space");
    const std::vector<double> low = numpyValues(space.at("low"));
    const std::vector<double> high = numpyValues(space.at("high"));
    const auto isOutside = [&](const char* key, double margin) {
      const std::vector<double> seen = numpyValues(unpickled(key));
      for (size_t i = 0; i < seen.size() && !low.empty() && low.size() == high.size(); ++i) {
        const Range range = {low[i % low.size()], high[i % low.size()]};
        if (std::max(range.low - seen[i], seen[i] - range.high) > margin * (range.high - range.low))
          return true;
      }
      return false;
    };
    return isOutside("_last_obs", 0.05) && !isOutside("_last_original_obs", 0);
  }

  std::string folder_;
  json data_;
  json options_;
  TorchFile weights_;
  Unpickler unpickler_;
  Tracer tracer_;
  Activation activation_ = Activation::Tanh;
};

}  // namespace

Training readSb3(std::string archive, const Normalizers& normalizers) {
  try {
    return ArchiveReader(Archive(std::move(archive))).read(normalizers);
  } catch (const json::exception&) {
    throw InputError("its settings are damaged, or it is not from Stable-Baselines3");
  } catch (const boost::archive::iterators::dataflow_exception&) {
    throw InputError("its settings are damaged");
  }
}

}  // namespace ballast
