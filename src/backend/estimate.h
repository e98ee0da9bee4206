// What a way to run a layer costs: cycles, as a sum of named terms, and scratch memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "target/features.h"
#include "target/tuning.h"

namespace ptekit {

// The cycles that one piece of work takes, with no wait states. One core stands for each kind.
// tests/backend/estimate_test.cpp holds their sums to timed steps.
struct Rate {
  std::string_view per;
  double thumb2 = 0;       // on a Cortex-M4, which stands for the host too
  double helium = thumb2;  // on a Cortex-M55
  double thumb1 = thumb2;  // on a Cortex-M0+

  double on(const Features& features) const { return features.mve ? helium : features.thumb1 ? thumb1 : thumb2; }
};

struct Estimate {
  struct Term {
    const Rate* rate = nullptr;
    double count = 0;
  };

  std::vector<Term> terms;
  int64_t scratch = 0;  // in bytes, with any tensor that is neither the layer's input nor its destination

  void add(const Rate& rate, double count) {
    const auto term = std::ranges::find(terms, &rate, &Term::rate);
    (term != terms.end() ? *term : terms.emplace_back(Term{&rate})).count += count;
  }

  // For steps that run before or after the others, and so share their scratch.
  void add(const Estimate& steps, double times = 1) {
    for (const Term& term : steps.terms) add(*term.rate, times * term.count);
    scratch = std::max(scratch, steps.scratch);
  }

  double count_of(const Rate& rate) const {
    const auto term = std::ranges::find(terms, &rate, &Term::rate);
    return term != terms.end() ? term->count : 0;
  }

  double cycles(const Features& features) const {
    double sum = 0;
    for (const Term& term : terms) sum += term.rate->on(features) * term.count;
    return sum;
  }
};

inline constexpr Rate kFlashWait{"cycle of waiting for flash", 1};

// For a table in flash that a kernel reads so many times. One that the cache holds is read once.
inline void add_waits_for_weights(Estimate& estimate, const Tuning& tuning, int64_t bytes, int64_t times) {
  estimate.add(kFlashWait,
               tuning.wait_per_byte * static_cast<double>(bytes * (bytes <= tuning.cache_bytes ? 1 : times)));
}

}  // namespace ptekit
