#pragma once

#include <QElapsedTimer>

#include "widgets/model/session.h"

namespace ballast {

/// The lab's MDP, solved nominally and robustly.
struct Solved {
  struct Side {
    Solution solution;
    std::vector<double> laterValues;  ///< That the last backup looked ahead to.
  };

  LabSettings settings;
  std::optional<int> iteration;  ///< Of value iteration, if it is being stepped through.
  std::shared_ptr<const Problem> problem;
  Side nominal;
  Side robust;

  Bellman robustBellman() const { return {problem->mdp, settings.ambiguity, settings.gamma}; }
};

/// Keeps a solution in step with the project, off the window's thread.
class LabModel : public QObject {
  Q_OBJECT

 public:
  explicit LabModel(Session& session) : session_(session) {}
  ~LabModel() override { stop_.request_stop(); }

  /// Null until the first solution arrives.
  const std::shared_ptr<const Solved>& solved() const { return solved_; }
  bool isCurrent() const;
  /// Starts solving, unless the solution is current.
  void update();

  std::optional<int> iteration() const { return iteration_; }
  void setIteration(std::optional<int> iteration);

 Q_SIGNALS:
  void changed();
  void failed(const QString& reason);

 private:
  Session& session_;
  std::shared_ptr<const Solved> solved_;
  std::optional<int> iteration_;
  std::stop_source stop_;
  QElapsedTimer solving_;  // valid while a solution is under way
};

}  // namespace ballast
