#include "core/tabular/problems.h"

#include <fmt/format.h>

namespace ballast {

std::string Problem::actionName(int pair) const {
  return actionNames.empty() ? fmt::format("action {}", mdp.actionId[pair])
                             : actionNames[mdp.actionId[pair]];
}

std::string Problem::stateName(int state) const {
  if (grid)
    return fmt::format("({}, {})", state % grid->width() + 1,
                       grid->height() - state / grid->width());
  return stateNames.empty() ? std::to_string(state) : stateNames[state];
}

Problem gridProblem(const GridWorld& grid) {
  return {grid.mdp(), grid.start(), {"up", "right", "down", "left"}, {}, grid};
}

Problem machineReplacement() {
  constexpr int kBroken = 7;
  constexpr int kQuickRepair = 8;
  constexpr int kLongRepair = 9;
  std::vector<MdpRow> rows;
  const auto add = [&](int state, int action, int next, double probability) {
    const double cost =
        next == kBroken ? 20 : (next == kLongRepair ? 10 : (next == kQuickRepair ? 2 : 0));
    rows.push_back({state, action, next, 0, probability, 0 - cost});
  };
  for (int state = 0; state <= kBroken; ++state) {
    add(state, 0, state, 0.3);
    add(state, 0, std::min(state + 1, kBroken), 0.68);
    add(state, 0, kBroken, 0.02);
    add(state, 1, std::min(state + 1, kBroken), 0.2);
    add(state, 1, kQuickRepair, 0.7);
    add(state, 1, kLongRepair, 0.1);
  }
  add(kQuickRepair, 0, 0, 0.8);
  add(kQuickRepair, 0, kQuickRepair, 0.2);
  add(kLongRepair, 0, kQuickRepair, 0.6);
  add(kLongRepair, 0, kLongRepair, 0.4);
  return {Mdp::fromRows(rows),
          0,
          {"go on", "repair"},
          {"new", "1", "2", "3", "4", "5", "6", "broken", "short", "long"}};
}

Problem riverSwim() {
  constexpr int kLast = 5;
  std::vector<MdpRow> rows;
  for (int state = 0; state <= kLast; ++state) {
    rows.push_back({state, 0, std::max(state - 1, 0), 0, 1, state == 0 ? 1.0 : 0.0});
    rows.push_back({state, 1, std::min(state + 1, kLast), 0, 0.35, state == kLast ? 30.0 : 0.0});
    rows.push_back({state, 1, state, 0, 0.55, 0});
    rows.push_back({state, 1, std::max(state - 1, 0), 0, 0.1, 0});
  }
  return {Mdp::fromRows(rows), 0, {"drift", "swim"}};
}

Problem inventory() {
  constexpr int kRoom = 8;
  constexpr std::array kDemand = {0.1, 0.15, 0.3, 0.3, 0.15};
  Problem problem;
  std::vector<MdpRow> rows;
  for (int stock = 0; stock <= kRoom; ++stock) {
    problem.actionNames.push_back(fmt::format("order {}", stock));
    for (int order = 0; stock + order <= kRoom; ++order) {
      for (int demand = 0; demand < std::ssize(kDemand); ++demand) {
        const int sold = std::min(demand, stock + order);
        const int left = stock + order - sold;
        // Each item sells for 5, costs 2 to buy and 0.5 to keep; a delivery costs 2.
        rows.push_back({stock, order, left, 0, kDemand[demand],
                        5.0 * sold - 2 * order - 0.5 * left - (order > 0 ? 2 : 0)});
      }
    }
  }
  problem.mdp = Mdp::fromRows(rows);
  return problem;
}

Problem singleStep(double success) {
  constexpr std::array<std::array<double, 2>, 3> kRewards = {
      {{100000, -100000}, {5000, -500}, {2000, 0}}};
  std::vector<MdpRow> rows;
  for (int action = 0; action < 3; ++action) {
    rows.push_back({0, action, 1, 0, success, kRewards[action][0]});
    rows.push_back({0, action, 2, 0, 1 - success, kRewards[action][1]});
  }
  return {Mdp::fromRows(rows), 0, {"bold", "middling", "safe"}, {"start", "won", "lost"}};
}

}  // namespace ballast
