#include "core/tabular/grid_world.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"

namespace ballast {

Fields fields(GridWorld& grid) {
  constexpr Range kRewards = {-1e6, 1e6};
  return {{"slip",
           "Slip",
           &grid.slip,
           {0, 1},
           "",
           "The chance that a move goes to one side or the other."},
          {"ice_slip",
           "Slip on ice",
           &grid.iceSlip,
           {0, 1},
           "",
           "The same, for a move that starts on ice."},
          {"step_reward", "Step reward", &grid.stepReward, kRewards, "",
           "For a move that does not end the episode."},
          {"goal_reward", "Goal reward", &grid.goalReward, kRewards, "", "For reaching a goal."},
          {"cliff_reward", "Cliff reward", &grid.cliffReward, kRewards, "",
           "For falling off a cliff."}};
}

void validate(GridWorld grid) {
  validate(fields(grid));
  if (grid.rows.empty() || std::max(grid.width(), grid.height()) > GridWorld::kLargestSide) {
    throw SettingError(
        "rows", fmt::format("a grid has from 1 to {} rows and columns", GridWorld::kLargestSide));
  }
  ptrdiff_t starts = 0;
  for (size_t i = 0; i < grid.rows.size(); ++i) {
    const std::string& row = grid.rows[i];
    if (std::ssize(row) != grid.width() || row.find_first_not_of(".~#CGS") != std::string::npos) {
      throw SettingError(
          "rows",
          fmt::format("row {} must be as long as the first, and made of . ~ # C G S", i + 1));
    }
    starts += std::ranges::count(row, GridWorld::kStart);
  }
  if (starts != 1) throw SettingError("rows", "a grid has exactly one start, S");
}

int GridWorld::start() const {
  int state = 0;
  while (tile(state) != kStart) ++state;
  return state;
}

void GridWorld::paint(int state, Tile newTile) {
  const int old = start();
  if (state == old) return;
  if (newTile == kStart) rows[old / width()][old % width()] = kFloor;
  rows[state / width()][state % width()] = newTile;
}

void GridWorld::resize(int newWidth, int newHeight) {
  for (std::string& row : rows) {
    const char last = row.back();
    row.pop_back();
    row.resize(newWidth - 1, row.empty() || row.back() == kStart ? char{kFloor} : row.back());
    row += last;
  }
  std::ranges::reverse(rows);
  rows.resize(newHeight, std::string(newWidth, kFloor));
  std::ranges::reverse(rows);
  const auto hasStart = [](const std::string& row) {
    return row.find(kStart) != std::string::npos;
  };
  if (std::ranges::none_of(rows, hasStart)) rows.back().front() = kStart;
}

Mdp GridWorld::mdp() const {
  const auto destination = [&](int state, int move) {
    const int x = state % width() + kMoves[move][0];
    const int y = state / width() + kMoves[move][1];
    return x < 0 || y < 0 || x >= width() || y >= height() || rows[y][x] == kWall ? state
                                                                                  : y * width() + x;
  };
  std::vector<MdpRow> table;
  for (int state = 0; state < width() * height(); ++state) {
    if (tile(state) == kWall || tile(state) == kCliff || tile(state) == kGoal) continue;
    const double sideways = tile(state) == kIce ? iceSlip : slip;
    for (int action = 0; action < 4; ++action) {
      for (const int turn : {0, 1, 3}) {
        const int next = destination(state, (action + turn) % 4);
        const double reward =
            tile(next) == kGoal ? goalReward : (tile(next) == kCliff ? cliffReward : stepReward);
        table.push_back({state, action, next, 0, turn == 0 ? 1 - sideways : sideways / 2, reward});
      }
    }
  }
  return Mdp::fromRows(std::move(table), width() * height());
}

}  // namespace ballast
