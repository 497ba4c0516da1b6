#pragma once

#include "core/tabular/mdp.h"

namespace ballast {

/// A grid that one paints. Each cell is a state, numbered row by row from the top.
struct GridWorld {
  enum Tile : char {
    kFloor = '.',
    kIce = '~',
    kWall = '#',
    kCliff = 'C',
    kGoal = 'G',
    kStart = 'S'
  };
  /// The actions, clockwise, as steps across and down.
  static constexpr std::array<std::array<int, 2>, 4> kMoves = {{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};
  static constexpr int kLargestSide = 60;

  std::vector<std::string> rows = {"..........", "..........", "..........", "..........",
                                   "SCCCCCCCCG"};
  double slip = 0.01;
  double iceSlip = 0.5;
  double stepReward = -1;
  double goalReward = 10;
  double cliffReward = -25;

  int width() const { return static_cast<int>(rows.front().size()); }
  int height() const { return static_cast<int>(rows.size()); }
  char tile(int state) const { return rows[state / width()][state % width()]; }
  int start() const;
  /// Painting the start moves it, and nothing can be painted over it.
  void paint(int state, Tile tile);
  /// Keeps the bottom left corner, and repeats the last column's neighbour, so a cliff stays whole.
  void resize(int width, int height);

  /// A move goes as meant, or with the slip's probability to either side. Walls and edges stop it.
  /// Goals and cliffs end the episode.
  Mdp mdp() const;

  bool operator==(const GridWorld&) const = default;
};
/// All but the rows.
Fields fields(GridWorld& grid);
/// Throws SettingError.
void validate(GridWorld grid);

}  // namespace ballast
