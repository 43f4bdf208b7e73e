// How the launchers of a job connect to its leader, and show that they belong to it.
//
// The leader's card has its addresses and two random secrets, and travels only through MPI. A member says the first
// secret and its rank, and the leader answers with the second.
#pragma once

#include <vector>

#include "run/ranks/link.h"

namespace causal::run {

struct Card {
  std::string greeting, answer;
  std::vector<sockaddr_in> addresses;

  // It fits protocol::JobCard.
  std::string text() const;
  static std::optional<Card> in(const std::string& text);
};

// The leader's side.
class Reception {
 public:
  // Listens on loopback alone if the whole job is on this host. Throws Error if it cannot listen.
  explicit Reception(bool is_on_one_host);

  const Card& card() const { return card_; }
  void add_events(std::vector<pollfd>& events) const;

  // Moves each member that has greeted to its place, unless that is taken. Once all are, it stops listening.
  void admit(std::vector<Link>& links, Instant now);

 private:
  struct Stranger {
    Link link;
    Instant since;
  };

  Descriptor listener_;
  Card card_;
  std::vector<Stranger> strangers_;
};

// A member's side. It tries all the leader's addresses at once.
class Approach {
 public:
  Approach(Card card, int rank) : card_(std::move(card)), rank_(rank) {}

  // Call it often, until it gives the connection.
  std::optional<Link> advance(Instant now);

 private:
  Card card_;
  int rank_;
  std::vector<Link> tries_;
  Instant next_try_;
};

}  // namespace causal::run
