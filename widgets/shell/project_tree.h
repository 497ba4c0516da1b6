#pragma once

#include <QTreeWidget>

#include "widgets/model/session.h"

namespace ballast {

/// The project's task, agents, sweeps and transfers, with how much of each is computed.
class ProjectTree : public QTreeWidget {
  Q_OBJECT

 public:
  explicit ProjectTree(Session& session);

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  QTreeWidgetItem* addGroup(const QString& title, const QString& action, QMenu* menu);
  QMenu* makeAgentMenu();
  void refresh();
  void showSelection();
  void choose(QTreeWidgetItem* item);
  QString agentStatus(int agent) const;

  Session& session_;
  QTreeWidgetItem* task_;
  QTreeWidgetItem* agents_;
  QTreeWidgetItem* sweeps_;
  QTreeWidgetItem* transfers_;
  QTreeWidgetItem* study_;
};

}  // namespace ballast
