#pragma once

#include "widgets/figures/figure.h"
#include "widgets/lab/lab_model.h"

namespace ballast {

/// Values as colours and the policy as arrows: nominal on the left, robust on the right. A grid
/// world is drawn as itself, a small MDP as a graph, and a larger one as a table of its states.
struct Board final : Figure {
  Board(std::shared_ptr<const Solved> solution, int selectedState);

  void paint(QPainter& painter, const QRectF& area, const Theme& theme) const override;
  Table table() const override;
  QString describe(const QRectF& area, QPointF point) const override;
  QSizeF naturalSize() const override { return {1100, 420}; }

  std::optional<int> stateAt(const QRectF& area, QPointF point) const;
  /// Side 0 is the nominal one, and side 1 the robust one.
  QRectF rectOf(const QRectF& area, int side, int state) const;

  const Problem& problem() const { return *solved->problem; }
  const Solution& solution(int side) const {
    return (side == 0 ? solved->nominal : solved->robust).solution;
  }
  bool hasPolicy() const { return solved->iteration != 0; }
  bool actsDifferently(int state) const;
  bool isGraph() const;
  /// Of the cells, where it is no graph.
  int columns() const;
  QColor colourOf(double value) const {
    return sequentialColour((value - range.low) / (range.high - range.low));
  }

  std::shared_ptr<const Solved> solved;
  int selected;
  Range range;  ///< Of both sides' values.
};

/// Where one side's states are.
class BoardLayout {
 public:
  BoardLayout(const Board& board, const QRectF& area, int side);

  QRectF rectOf(int state) const;

  static constexpr double kHeading = 30;
  static constexpr double kColourBar = 70;
  QRectF plot;
  double cell = 0;  ///< A cell's side, or a node's diameter.

 private:
  int states_;
  int columns_;  // 0 for a graph
};

/// Marks where the robust policy differs from the nominal one.
constexpr QRgb kChangedColour = 0xe8283c;
constexpr QRgb kSelectedColour = 0xff8c1a;

void paintCells(const Board& board, int side, const BoardLayout& layout, QPainter& painter,
                const Theme& theme);
void paintGraph(const Board& board, int side, const BoardLayout& layout, QPainter& painter,
                const Theme& theme);

}  // namespace ballast
