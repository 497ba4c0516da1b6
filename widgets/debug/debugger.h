#pragma once

#include <QColor>

#include "core/evaluate/recording.h"
#include "widgets/model/session.h"

namespace ballast {

/// The Debug page's model: one recorded episode of the selected agent, what the user has done to
/// it, a second one to compare with, and the time cursor.
class Debugger : public QObject {
  Q_OBJECT

 public:
  /// What plays beside the episode. Values from `Agent` on stand for the listed setups in turn.
  enum class Ghost { Original, None, OtherEngine, Agent };

  explicit Debugger(Session& session);
  Debugger(const Debugger&) = delete;
  Debugger& operator=(const Debugger&) = delete;
  ~Debugger() override { listing_.request_stop(); }

  /// Takes up the session's agent, seed and cell, unless they are those that it has.
  void follow();
  /// Plays the selected agent on this model, until the selection changes.
  void visit(const ParameterValues& values);

  /// Null without a policy to play.
  const Recording* recording() const { return recording_.get(); }
  const Recording* ghost() const { return ghost_.get(); }
  const QString& ghostName() const { return ghostName_; }
  /// Why there is no recording, if its policy failed.
  const QString& problem() const { return problem_; }
  /// The networks behind the policy, and the agent. Null for a baseline or a program.
  const Training* training() const { return training_; }
  const Setup& setup() const { return setup_; }
  QColor colour() const { return colour_; }

  /// The condition's episodes, worst first; empty while they are being played.
  const std::vector<ScoredEpisode>& episodes() const { return episodes_; }
  void showEpisode(int number);

  /// In steps. It may lie between two, for smooth motion.
  double cursor() const { return cursor_; }
  int step() const { return static_cast<int>(cursor_); }
  void moveCursor(double steps);

  /// Each branches from the cursor, and drops what the user had done after it.
  void changeParameter(int parameter, double value);
  void shove(int link, Vec2 force);
  bool isChanged() const;
  void undoChanges();
  void chooseGhost(int ghost);

  /// The two state variables that the plots show.
  std::array<int, 2> variables() const { return variables_; }
  void chooseVariables(std::array<int, 2> variables);

 Q_SIGNALS:
  void episodeStarted();
  void recordingChanged();
  void episodesListed();
  void cursorMoved();

 private:
  using Subject = std::tuple<uint64_t, std::optional<int>, bool, bool, TaskSettings>;

  void start(const Sweep& sweep, const Condition& condition, std::optional<int> worst);
  void listEpisodes(const Sweep& sweep, bool showsWorst);
  void forgetTheFuture();
  void record();
  void recordGhost();

  Session& session_;
  std::optional<Subject> subject_;
  Setup setup_;
  QColor colour_;
  std::shared_ptr<const PieceContent> content_;
  const Training* training_ = nullptr;
  Script script_;
  std::unique_ptr<Recording> recording_;
  std::unique_ptr<Recording> ghost_;
  int ghostChoice_ = 0;
  QString ghostName_;
  QString problem_;
  std::vector<ScoredEpisode> episodes_;
  std::stop_source listing_;
  double cursor_ = 0;
  std::array<int, 2> variables_ = {0, 0};
};

}  // namespace ballast
