// The ellipsoid set, by an active-set method. With some outcomes held at probability zero, the
// worst case has a closed form. Nature walks towards it until another outcome reaches zero, and
// frees an outcome again when that would pay.
#include <Eigen/Cholesky>

#include "core/robust/ambiguity_set.h"

namespace ballast {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

class Search {
 public:
  Search(Numbers nominal, Numbers values, const std::vector<double>& matrix)
      : nominal_(nominal),
        values_(Eigen::Map<const VectorXd>(values.data(), std::ssize(values))),
        matrix_(Eigen::Map<const MatrixXd>(matrix.data(), values_.size(), values_.size())),
        change_(VectorXd::Zero(values_.size())) {
    // Too little to matter, but it keeps a singular matrix solvable.
    matrix_.diagonal().array() += 1e-10;
    const Range range = rangeOnSupport(nominal, values);
    values_ = (values_.array() - range.low) / std::max(range.high - range.low, 1e-300);
    for (int i = 0; i < values_.size(); ++i) {
      if (nominal[i] > 0) free_.push_back(i);
    }
  }

  /// The worst distribution, less the nominal one.
  const VectorXd& solve() {
    for (int step = 0; step < 20 * values_.size() + 20; ++step) {
      if (walk(stepToWorst()) && !freeOne()) break;
    }
    return change_;
  }

 private:
  /// The step for the free outcomes. The last of them takes up what the others lose.
  VectorXd stepToWorst() {
    const auto count = std::ssize(free_) - 1;
    MatrixXd basis(count + 1, count);
    basis << MatrixXd::Identity(count, count), -MatrixXd::Ones(1, count);
    const VectorXd slope = basis.transpose() * values_(free_);
    price_ = 0;
    if (count == 0 || slope.lpNorm<Eigen::Infinity>() < 1e-15) return VectorXd::Zero(count + 1);

    const VectorXd pull = matrix_ * change_;
    const Eigen::LDLT<MatrixXd> shape(basis.transpose() * matrix_(free_, free_) * basis);
    const VectorXd offset = basis.transpose() * pull(free_);
    const VectorXd toCentre = -shape.solve(offset);
    const VectorXd downhill = -shape.solve(slope);
    const double room = std::sqrt(std::max(1 - change_.dot(pull) - offset.dot(toCentre), 1e-30));
    price_ = std::sqrt(-slope.dot(downhill)) / room;
    return basis * (toCentre + downhill / price_);
  }

  /// Returns false if an outcome reached zero on the way, and is now held there.
  bool walk(const VectorXd& step) {
    double share = 1;
    std::optional<int> blocked;
    for (int k = 0; k < step.size(); ++k) {
      const double probability = std::max(0.0, nominal_[free_[k]] + change_[free_[k]]);
      if (probability + share * step[k] >= 0) continue;
      share = probability / -step[k];
      blocked = k;
    }
    change_(free_) += share * step;
    if (!blocked) return true;
    held_.push_back(free_[*blocked]);
    free_.erase(free_.begin() + *blocked);
    return false;
  }

  /// Frees the held outcome that would lower the value most, if any would.
  bool freeOne() {
    const VectorXd cost = values_ + price_ * matrix_ * change_;
    const auto cheapest = std::ranges::min_element(held_, {}, [&](int i) { return cost[i]; });
    if (cheapest == held_.end() || cost[*cheapest] > cost(free_).mean() - 1e-11) return false;
    free_.push_back(*cheapest);
    held_.erase(cheapest);
    return true;
  }

  Numbers nominal_;
  VectorXd values_;  // scaled to [0, 1]
  MatrixXd matrix_;
  VectorXd change_;
  std::vector<int> free_;
  std::vector<int> held_;
  double price_ = 0;  // the Lagrange multiplier of the ellipsoid
};

class EllipsoidSet final : public AmbiguitySet {
 public:
  explicit EllipsoidSet(MatrixFor matrix) : matrix_(std::move(matrix)) {}

  double worstCase(Numbers nominal, Numbers values, std::span<double> worst) const override {
    Search search(nominal, values, matrix_(nominal));
    const VectorXd& change = search.solve();
    for (int i = 0; i < change.size(); ++i) worst[i] = std::max(0.0, nominal[i] + change[i]);
    return dot(worst, values);
  }

 private:
  MatrixFor matrix_;
};

}  // namespace

SetPointer makeEllipsoidSet(MatrixFor matrix) {
  return std::make_unique<EllipsoidSet>(std::move(matrix));
}

}  // namespace ballast
