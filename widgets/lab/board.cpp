#include "widgets/lab/board.h"

#include <numbers>

#include "widgets/style/controls.h"

namespace ballast {

BoardLayout::BoardLayout(const Board& board, const QRectF& area, int side)
    : states_(board.problem().mdp.stateCount()), columns_(board.isGraph() ? 0 : board.columns()) {
  constexpr double kGap = 18;
  const double half = (area.width() - kColourBar - kGap) / 2;
  const QRectF room(area.left() + side * (half + kGap), area.top() + kHeading, half,
                    area.height() - kHeading - 4);
  if (columns_ == 0) {
    plot = room;
    cell = std::min({0.24 * room.height(), 1.75 * room.height() / states_, 84.0});
    return;
  }
  const int rows = (states_ + columns_ - 1) / columns_;
  cell = std::max(1.0, std::floor(std::min(room.width() / columns_, room.height() / rows)));
  plot = QRectF(0, 0, cell * columns_, cell * rows);
  plot.moveTopLeft((room.center() - plot.center()).toPoint());
}

QRectF BoardLayout::rectOf(int state) const {
  if (columns_ > 0) {
    const int row = state / columns_;
    return {plot.left() + cell * (state % columns_), plot.top() + cell * row, cell, cell};
  }
  // On an ellipse, clockwise from the left.
  const double angle = 2 * std::numbers::pi * state / states_;
  const QPointF centre =
      plot.center() - QPointF(std::cos(angle) * (plot.width() / 2 - cell / 2 - 66),
                              std::sin(angle) * (plot.height() / 2 - cell / 2 - 18));
  return {centre - QPointF(cell, cell) / 2, QSizeF(cell, cell)};
}

Board::Board(std::shared_ptr<const Solved> solution, int selectedState)
    : solved(std::move(solution)), selected(selectedState) {
  const Mdp& mdp = problem().mdp;
  std::optional<Range> seen;
  int changed = 0;
  for (int state = 0; state < mdp.stateCount(); ++state) {
    if (mdp.isTerminal(state)) continue;
    for (const int side : {0, 1}) seen = including(seen, this->solution(side).values[state]);
    changed += actsDifferently(state) ? 1 : 0;
  }
  range = padded(seen.value_or(Range{}), 0);
  title = qt(optionOf(solved->settings.problem).label);
  if (solved->iteration) title += QObject::tr(", iteration %1").arg(*solved->iteration);
  caption =
      changed == 0
          ? QObject::tr("The two policies are the same.")
          : QObject::tr("Red marks the states where the robust policy differs: %1.").arg(changed);
}

bool Board::actsDifferently(int state) const {
  const int pair = likeliestPair(problem().mdp, solution(0).policy, state);
  return pair >= 0 && solution(1).policy[pair] < 0.995;
}

bool Board::isGraph() const {
  constexpr int kMostNodes = 20;
  return !problem().grid && problem().mdp.stateCount() <= kMostNodes;
}

int Board::columns() const {
  const auto& grid = problem().grid;
  return grid ? grid->width()
              : static_cast<int>(std::ceil(std::sqrt(1.5 * problem().mdp.stateCount())));
}

QRectF Board::rectOf(const QRectF& area, int side, int state) const {
  return BoardLayout(*this, area, side).rectOf(state);
}

std::optional<int> Board::stateAt(const QRectF& area, QPointF point) const {
  for (const int side : {0, 1}) {
    const BoardLayout layout(*this, area, side);
    for (int state = 0; layout.plot.contains(point) && state < problem().mdp.stateCount();
         ++state) {
      if (layout.rectOf(state).contains(point)) return state;
    }
  }
  return std::nullopt;
}

void Board::paint(QPainter& painter, const QRectF& area, const Theme& theme) const {
  const Ambiguity& ambiguity = solved->settings.ambiguity;
  QRectF plot;
  for (const int side : {0, 1}) {
    const BoardLayout layout(*this, area, side);
    plot = layout.plot;
    (isGraph() ? paintGraph : paintCells)(*this, side, layout, painter, theme);

    const double half = (area.width() - BoardLayout::kColourBar) / 4 - 6;
    const QRectF line(plot.center().x() - half, plot.top() - BoardLayout::kHeading, 2 * half,
                      BoardLayout::kHeading - 3);
    const QString name =
        side == 0 ? QObject::tr("Nominal")
                  : QObject::tr("Robust, %1 %2")
                        .arg(qt(optionOf(ambiguity.kind).label), numberText(ambiguity.radius));
    painter.setPen(theme.text);
    painter.setFont(figureFont(18, QFont::DemiBold));
    drawLine(painter, line, Qt::AlignHCenter,
             QObject::tr("%1: %2 from the start")
                 .arg(name, scoreText(solution(side).values[problem().start])));
  }
  drawColourBar(painter, {plot.right() + 10, plot.top(), 12, plot.height()}, range,
                sequentialColour, QObject::tr("Value"), theme);
}

Table Board::table() const {
  const Mdp& mdp = problem().mdp;
  Table table = {{"state", "action", "nominal_value", "nominal_probability", "robust_value",
                  "robust_probability"}};
  for (int state = 0; state < mdp.stateCount(); ++state) {
    for (int pair = mdp.firstPair[state]; pair < mdp.firstPair[state + 1]; ++pair) {
      table.rows.push_back({state, mdp.actionId[pair], solution(0).values[state],
                            solution(0).policy[pair], solution(1).values[state],
                            solution(1).policy[pair]});
    }
  }
  return table;
}

QString Board::describe(const QRectF& area, QPointF point) const {
  const auto state = stateAt(area, point);
  if (!state || problem().mdp.isTerminal(*state)) return {};
  QStringList lines = {QObject::tr("State %1").arg(qt(problem().stateName(*state)))};
  for (const int side : {0, 1}) {
    const int pair = likeliestPair(problem().mdp, solution(side).policy, *state);
    lines << (side == 0 ? QObject::tr("Nominal: %1, %2") : QObject::tr("Robust: %1, %2"))
                 .arg(scoreText(solution(side).values[*state]), qt(problem().actionName(pair)));
  }
  return lines.join('\n');
}

}  // namespace ballast
