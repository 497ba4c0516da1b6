// One side of a board, as cells.
#include "widgets/lab/board.h"

namespace ballast {
namespace {

QColor tileColour(char tile, const Theme& theme) {
  if (tile == GridWorld::kCliff) return 0x6e1b17;
  if (tile == GridWorld::kGoal) return 0xffffff;
  return tile == GridWorld::kWall ? QColor(0x39414d) : theme.grid;
}

class CellPainting {
 public:
  CellPainting(const Board& board, int side, const BoardLayout& layout, QPainter& painter,
               const Theme& theme)
      : board_(board),
        mdp_(board.problem().mdp),
        grid_(board.problem().grid),
        solution_(board.solution(side)),
        side_(side),
        layout_(layout),
        painter_(painter),
        theme_(theme),
        roomy_(layout.cell >= 38) {}

  void paint() {
    painter_.setRenderHint(QPainter::Antialiasing, false);
    for (int state = 0; state < mdp_.stateCount(); ++state) fill(state);
    painter_.setRenderHint(QPainter::Antialiasing);
    if (grid_ && board_.hasPolicy()) {
      paintRoute(*grid_);
      paintArrows();
    }
    for (int state = 0; state < mdp_.stateCount(); ++state) label(state);
    painter_.setBrush(Qt::NoBrush);
    painter_.setPen(theme_.border);
    painter_.drawRect(layout_.plot);
    painter_.setPen(QPen(QColor(kSelectedColour), std::clamp(layout_.cell / 10, 2.0, 4.0)));
    painter_.drawRect(layout_.rectOf(board_.selected));
  }

 private:
  char tile(int state) const { return grid_ ? grid_->tile(state) : char{GridWorld::kFloor}; }
  bool isMarked(int state) const { return side_ == 1 && board_.actsDifferently(state); }
  QColor background(int state) const {
    return mdp_.isTerminal(state) ? tileColour(tile(state), theme_)
                                  : board_.colourOf(solution_.values[state]);
  }

  void fill(int state) {
    const QRectF box = layout_.rectOf(state);
    painter_.fillRect(layout_.cell >= 20 ? box.adjusted(0, 0, -1, -1) : box, background(state));
    if (tile(state) == GridWorld::kIce)
      painter_.fillRect(box, QBrush(faded(Qt::white, 0.75), Qt::BDiagPattern));
  }

  /// Where the arrow goes: above the value if there is room for both.
  QPointF anchor(int state) const {
    return layout_.rectOf(state).center() - QPointF(0, roomy_ ? 0.14 * layout_.cell : 0);
  }

  /// The way from the start, if no move slips.
  void paintRoute(const GridWorld& grid) {
    QPolygonF route = {anchor(grid.start())};
    std::vector<bool> visited(mdp_.stateCount());
    for (int state = grid.start(); !mdp_.isTerminal(state) && !visited[state];
         route << anchor(state)) {
      visited[state] = true;
      const int pair = likeliestPair(mdp_, solution_.policy, state);
      const Numbers chances = mdp_.probabilitiesOf(pair);
      state = mdp_.next[mdp_.firstOutcome[pair] +
                        (std::ranges::max_element(chances) - chances.begin())];
    }
    painter_.setPen(QPen(faded(Qt::white, 0.85), 0.17 * layout_.cell, Qt::SolidLine, Qt::RoundCap,
                         Qt::RoundJoin));
    painter_.drawPolyline(route);
  }

  /// An arrow for each action that is played, as large as its probability.
  void paintArrows() {
    for (int state = 0; state < mdp_.stateCount(); ++state) {
      const QColor ink = isMarked(state) ? QColor(kChangedColour) : inkOn(background(state));
      painter_.setBrush(ink);
      // An outline costs more than the arrow, which tells on a large grid.
      painter_.setPen(layout_.cell >= 20
                          ? QPen(isMarked(state) ? QColor(Qt::white) : background(state), 1.4)
                          : QPen(Qt::NoPen));
      for (int pair = mdp_.firstPair[state]; pair < mdp_.firstPair[state + 1]; ++pair) {
        const double probability = solution_.policy[pair];
        if (probability < 0.02) continue;
        const auto& move = GridWorld::kMoves[mdp_.actionId[pair]];
        const QPointF ahead = QPointF(move[0], move[1]) * layout_.cell * (roomy_ ? 0.21 : 0.32) *
                              std::sqrt(probability);
        const QPointF across(-ahead.y(), ahead.x());
        const QPointF centre = anchor(state) + (probability < 0.98 ? ahead : QPointF());
        const std::array corners = {centre + ahead, centre - 0.8 * ahead + 0.85 * across,
                                    centre - 0.8 * ahead - 0.85 * across};
        painter_.drawConvexPolygon(corners.data(), corners.size());
      }
    }
  }

  void label(int state) {
    const QRectF box = layout_.rectOf(state);
    const auto write = [&](const QString& text, double share, const QRectF& where, int alignment) {
      painter_.setFont(
          figureFont(std::clamp(static_cast<int>(share * layout_.cell), 7, 26), QFont::DemiBold));
      painter_.setPen(inkOn(background(state)));
      painter_.drawText(where, alignment | Qt::TextDontClip, text);
    };
    if (tile(state) == GridWorld::kGoal)
      write(roomy_ ? QObject::tr("goal") : "G", roomy_ ? 0.32 : 0.7, box, Qt::AlignCenter);
    if (!roomy_) {
      if (!grid_ && isMarked(state))
        painter_.fillRect(QRectF(box.topLeft(), box.size() / 3), QColor(kChangedColour));
      return;
    }
    if (tile(state) == GridWorld::kCliff) write(QObject::tr("cliff"), 0.28, box, Qt::AlignCenter);
    if (mdp_.isTerminal(state)) return;
    if (state == board_.problem().start && grid_)
      write("S", 0.26, box.adjusted(3, 0, 0, 0), Qt::AlignLeft | Qt::AlignTop);
    // The value stands on its own colour, in front of the route.
    if (tile(state) != GridWorld::kIce)
      painter_.fillRect(
          box.adjusted(0.3 * layout_.cell, 0.66 * layout_.cell, -0.3 * layout_.cell, -3),
          background(state));
    write(scoreText(solution_.values[state]), 0.27, box.adjusted(0, 0, 0, -2),
          Qt::AlignHCenter | Qt::AlignBottom);
    if (grid_ || !board_.hasPolicy()) return;
    const int action = mdp_.actionId[likeliestPair(mdp_, solution_.policy, state)];
    if (isMarked(state))
      painter_.fillRect(QRectF(box.topLeft(), QSizeF(box.width() - 1, 4)), QColor(kChangedColour));
    write(QString("%1: a%2").arg(state).arg(action), 0.24, box.adjusted(0, 5, 0, 0),
          Qt::AlignHCenter | Qt::AlignTop);
  }

  const Board& board_;
  const Mdp& mdp_;
  const std::optional<GridWorld>& grid_;
  const Solution& solution_;
  int side_;
  const BoardLayout& layout_;
  QPainter& painter_;
  const Theme& theme_;
  bool roomy_;
};

}  // namespace

void paintCells(const Board& board, int side, const BoardLayout& layout, QPainter& painter,
                const Theme& theme) {
  CellPainting(board, side, layout, painter, theme).paint();
}

}  // namespace ballast
