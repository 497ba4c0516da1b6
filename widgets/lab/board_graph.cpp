// One side of a board, as a graph. The edges are where the policy leads, as thick as they are
// likely: by the nominal model on the nominal side, and by nature's choice on the robust one.
#include <QPainterPath>

#include "widgets/lab/board.h"
#include "widgets/style/controls.h"

namespace ballast {
namespace {

QPointF unit(QPointF v) { return v / std::max(std::hypot(v.x(), v.y()), 1e-9); }

std::map<int, double> successorsOf(const Board& board, int side, int state) {
  const Mdp& mdp = board.problem().mdp;
  const TabularPolicy& policy = board.solution(side).policy;
  const int first = mdp.firstOutcomeOfState(state);
  std::vector<double> chances(mdp.probability.begin() + first,
                              mdp.probability.begin() + mdp.firstOutcomeOfState(state + 1));
  if (side == 1)
    board.solved->robustBellman().answer(state, board.solved->robust.laterValues, policy, chances);
  std::map<int, double> successors;
  for (int pair = mdp.firstPair[state]; pair < mdp.firstPair[state + 1]; ++pair) {
    for (int i = mdp.firstOutcome[pair]; i < mdp.firstOutcome[pair + 1]; ++i)
      successors[mdp.next[i]] += policy[pair] * chances[i - first];
  }
  return successors;
}

void paintEdge(QPainter& painter, const BoardLayout& layout, int from, int to, double chance,
               const QColor& colour) {
  const QPointF start = layout.rectOf(from).center();
  const QPointF end = layout.rectOf(to).center();
  const double radius = layout.cell / 2;
  const double width = 1 + 5 * chance;
  painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::FlatCap));
  painter.setBrush(Qt::NoBrush);
  if (from == to) {
    painter.drawEllipse(start + unit(layout.plot.center() - start) * radius * 1.1, radius * 0.4,
                        radius * 0.4);
    return;
  }
  // Bent to its right, so that the way there and the way back are apart.
  const QPointF bend = (start + end) / 2 + QPointF(start.y() - end.y(), end.x() - start.x()) * 0.17;
  const QPointF arriving = unit(end - bend);
  const QPointF tip = end - arriving * (radius + 1);
  const double head = 6 + 1.3 * width;
  QPainterPath path(start + unit(bend - start) * radius);
  path.quadTo(bend, tip - arriving * head);
  painter.drawPath(path);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  const QPointF across = QPointF(-arriving.y(), arriving.x()) * head / 2;
  painter.drawPolygon(
      QPolygonF({tip, tip - arriving * head + across, tip - arriving * head - across}));
}

QString actionText(const Board& board, int side, int state) {
  const int pair = likeliestPair(board.problem().mdp, board.solution(side).policy, state);
  const double probability = board.solution(side).policy[pair];
  return qt(board.problem().actionName(pair)) +
         (probability < 0.995 ? QString(" %1 %").arg(qRound(100 * probability)) : "");
}

void paintNode(const Board& board, int side, int state, const BoardLayout& layout,
               QPainter& painter, const Theme& theme) {
  const bool terminal = board.problem().mdp.isTerminal(state);
  const double value = board.solution(side).values[state];
  const QColor colour = terminal ? theme.grid : board.colourOf(value);
  const QRectF node = layout.rectOf(state);
  painter.setPen(state == board.selected ? QPen(QColor(kSelectedColour), 4)
                                         : QPen(theme.card, 1.5));
  painter.setBrush(colour);
  painter.drawEllipse(node);
  const int size = std::clamp(static_cast<int>(0.28 * layout.cell), 8, 18);
  painter.setPen(inkOn(colour));
  painter.setFont(figureFont(size));
  painter.drawText(node.translated(0, terminal ? 0 : -0.55 * size),
                   Qt::AlignCenter | Qt::TextDontClip, qt(board.problem().stateName(state)));
  if (terminal) return;
  painter.setFont(figureFont(size, QFont::DemiBold));
  painter.drawText(node.translated(0, 0.55 * size), Qt::AlignCenter | Qt::TextDontClip,
                   scoreText(value));
  if (!board.hasPolicy()) return;

  // The action stands outside the ring, where no edge runs.
  const bool changed = side == 1 && board.actsDifferently(state);
  const QString action = actionText(board, side, state);
  painter.setFont(figureFont(14, changed ? QFont::Bold : QFont::Normal));
  painter.setPen(changed ? QColor(kChangedColour) : theme.text);
  const QPointF away = node.center() - layout.plot.center();
  const QPointF outward = unit({away.x() / layout.plot.width(), away.y() / layout.plot.height()});
  const QPointF reach(layout.cell / 2 + 5 + textWidth(painter.font(), action) / 2,
                      layout.cell / 2 + 10);
  painter.drawText(node.translated(outward.x() * reach.x(), outward.y() * reach.y()),
                   Qt::AlignCenter | Qt::TextDontClip, action);
}

}  // namespace

void paintGraph(const Board& board, int side, const BoardLayout& layout, QPainter& painter,
                const Theme& theme) {
  const Mdp& mdp = board.problem().mdp;
  for (int state = 0; state < mdp.stateCount() && board.hasPolicy(); ++state) {
    if (mdp.isTerminal(state)) continue;
    for (const auto& [next, chance] : successorsOf(board, side, state)) {
      if (chance < 0.01) continue;
      paintEdge(painter, layout, state, next, chance,
                state == board.selected ? QColor(kSelectedColour) : faded(theme.muted, 0.45));
    }
  }
  for (int state = 0; state < mdp.stateCount(); ++state)
    paintNode(board, side, state, layout, painter, theme);
}

}  // namespace ballast
