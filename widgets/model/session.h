#pragma once

#include "core/project/piece_store.h"
#include "widgets/model/background.h"
#include "widgets/model/document.h"
#include "widgets/model/shown.h"
#include "widgets/model/worker.h"

namespace ballast {

/// What the sidebar has chosen, and what the pages show.
struct Selection {
  enum class Kind { Task, Agent, Sweep, Transfer, Vary };

  Kind kind = Kind::Agent;  ///< Of the item in the inspector.
  int setup = 0;
  int sweep = 0;
  int transfer = 0;
  std::optional<int> cell = {};  ///< Of that sweep, playing in the scene.
  int vary = 0;
  std::vector<int> levels = {};  ///< The variant of the study. It always includes `setup`.
  int repeat = 0;                ///< The seed that is played, debugged and exported.

  bool operator==(const Selection&) const = default;
};

/// The window's model: the document, its results, and the jobs that compute them.
///
/// Finished pieces go to a cache folder under their keys. So an undo, or opening the project again
/// tomorrow, brings its results back without any work.
class Session : public QObject, public ResultSource {
  Q_OBJECT

 public:
  Session(const QString& workerProgram, const std::filesystem::path& cacheFolder);

  Document& document() { return document_; }
  const Project& project() const { return results_->project(); }
  Worker& worker() { return worker_; }

  const Results& results() const override { return *results_; }
  Shown shown(int setup, int sweep) const override;
  const Training* trainingSoFar(int setup, int repeat) const override;

  struct Playable {
    std::shared_ptr<const Policy> policy;  ///< Null if the agent has none yet.
    bool learning = false;
    bool outOfDate = false;
  };
  Playable playable(int setup, int repeat) const;
  /// Null in place of a program that the user has not agreed to run.
  static std::shared_ptr<const Policy> runnable(std::shared_ptr<const Policy> policy);

  const Selection& selection() const { return selection_; }
  /// Changes the selection. The variant follows a new setup.
  void select(const std::function<void(Selection&)>& change);
  /// Selects an agent as it is in a variant.
  void selectAgent(int agent, const std::vector<int>& levels, Selection::Kind kind);

  const PieceStore& cache() const { return cache_; }
  /// Opens results that were computed elsewhere, as an unsaved project. Their keys must be safe in
  /// the cache.
  void openResults(const Results& results);
  /// Computes what is missing. It waits for the jobs before it.
  void run(const QString& title, Scope scope = {}, Worker::Origin origin = Worker::Origin::User);

  Background& background() { return background_; }

 Q_SIGNALS:
  void projectChanged();
  /// Many changes in a short time come as one.
  void resultsChanged();
  void selectionChanged();
  void debuggerWanted();
  /// The user wants that policy in a new project on that task.
  void policyWantsTask(const std::filesystem::path& file, const ballast::TaskSettings& task);
  void failed(const QString& reason);

 private:
  using Names = std::pair<std::string, std::string>;  // of an agent and a sweep
  static Names namesOf(const Results& results, int setup, int sweep);

  void followProject();
  void rememberAsOutOfDate();
  void loadFromCache();
  void trimCache();
  void takePiece(uint64_t key);
  void announceResults();
  Selection clamped(Selection selection) const;

  std::filesystem::path cacheFolder_;
  PieceStore cache_;
  Document document_;
  Worker worker_;
  std::shared_ptr<Results> results_;
  std::map<uint64_t, std::shared_ptr<const Training>> underWay_;
  std::map<Names, Shown> outOfDate_;
  Selection selection_;
  bool resetting_ = false;
  bool loading_ = false;
  bool loadAgain_ = false;
  int jobsEnded_ = 0;
  QTimer announcement_;
  Background background_;
};

}  // namespace ballast
