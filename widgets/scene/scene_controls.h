#pragma once

#include "widgets/model/session.h"
#include "widgets/style/controls.h"

// What the live scene and the debugger's replay both have around their picture.
namespace ballast {

constexpr int kFrameMilliseconds = 30;

ComboBox* makeSpeedChoice();
double speedOf(const ComboBox& choice);

/// Chooses the session's seed.
class SeedChoice : public ComboBox {
 public:
  explicit SeedChoice(Session& session);
  void refresh();

 private:
  Session& session_;
};

/// "Pole mass 5 kg · ODE": what differs from the nominal system.
QString conditionText(const Task& task, const Condition& condition, Engine engine);

}  // namespace ballast
