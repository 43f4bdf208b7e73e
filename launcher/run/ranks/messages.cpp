#include "run/ranks/messages.h"

#include <stdexcept>
#include <tuple>

#include "base/json/json.h"

namespace causal::run {
namespace {

using Report = RankReport;

// Each message is an array of its fields, in the order of these lists.
template <class T>
auto fields_of(T& it) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, Order>) {
    return std::tie(it.kind, it.slice, it.doses, it.lead_in, it.window, it.wire, it.chosen);
  } else if constexpr (std::is_same_v<Plain, Report>) {
    return std::tie(it.slice, it.has_ended, it.new_targets, it.revealed, it.fixed, it.new_frames, it.new_stacks,
                    it.before, it.during, it.waits, it.points, it.length, it.slowed_time, it.mark, it.notes,
                    it.binaries);
  } else if constexpr (std::is_same_v<Plain, Report::Stack>) {
    return std::tie(it.frames, it.targets, it.waited, it.whereabouts);
  } else if constexpr (std::is_same_v<Plain, Report::Count>) {
    return std::tie(it.stack, it.samples, it.time);
  } else if constexpr (std::is_same_v<Plain, Report::Waiting>) {
    return std::tie(it.thread, it.line, it.call, it.time);
  } else if constexpr (std::is_same_v<Plain, Report::Point>) {
    return std::tie(it.name, it.interval, it.visits, it.span);
  } else if constexpr (std::is_same_v<Plain, profile::Target>) {
    return std::tie(it.kind, it.location, it.function);
  } else if constexpr (std::is_same_v<Plain, profile::Frame>) {
    return std::tie(it.role, it.function, it.file, it.line, it.binary, it.inlined);
  } else if constexpr (std::is_same_v<Plain, profile::Unattributed>) {
    return std::tie(it.process, it.binary, it.function, it.reason);
  } else if constexpr (std::is_same_v<Plain, profile::Note>) {
    return std::tie(it.id, it.cause, it.remedy);
  } else if constexpr (std::is_same_v<Plain, profile::Binary>) {
    return std::tie(it.path, it.build_id);
  } else {
    return std::tie(it.first, it.second);
  }
}

constexpr auto last_of(Order::Kind) { return Order::Kind::kEndProgram; }
constexpr auto last_of(profile::Mark) { return profile::Mark::kRankMissing; }
constexpr auto last_of(profile::TargetKind) { return profile::TargetKind::kGroup; }
constexpr auto last_of(profile::Frame::Role) { return profile::Frame::Role::kProcess; }
constexpr auto last_of(profile::Unattributed::Reason) { return profile::Unattributed::Reason::kUnknownPlace; }

template <class T>
concept Optional = requires(T value) {
  value.has_value();
};
template <class T>
concept Simple = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string>;

template <class T>
Json spelled(const T& value) {
  if constexpr (Simple<T>) {
    return value;
  } else if constexpr (std::is_same_v<T, Duration>) {
    return std::clamp<Duration>(value, 0ns, 24h).count();
  } else if constexpr (Optional<T>) {
    return value ? spelled(*value) : Json();
  } else {
    Json array = Json::array();
    if constexpr (std::ranges::range<T>) {
      for (const auto& item : value) array.push_back(spelled(item));
    } else {
      std::apply([&](const auto&... fields) { (array.push_back(spelled(fields)), ...); }, fields_of(value));
    }
    return array;
  }
}

double number_within(const Json& json, double least, double most) {
  const auto number = json.get<double>();
  if (!(number >= least && number <= most)) throw std::range_error("a number is out of range");
  return number;
}

template <class T>
void read_into(T& value, const Json& json) {
  if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(static_cast<int>(number_within(json, 0, static_cast<int>(last_of(value)))));
  } else if constexpr (std::is_same_v<T, std::uint32_t>) {
    value = static_cast<T>(number_within(json, 0, UINT32_MAX));
  } else if constexpr (std::is_same_v<T, double>) {
    value = number_within(json, -10, 0);  // Only real slowdowns are ordered.
  } else if constexpr (std::is_same_v<T, Duration>) {
    value = scaled(1ns, number_within(json, 0, ratio(24h, 1ns)));
  } else if constexpr (Simple<T>) {
    json.get_to(value);
  } else if constexpr (Optional<T>) {
    if (!json.is_null()) read_into(value.emplace(), json);
  } else if constexpr (std::ranges::range<T>) {
    for (const Json& item : json.get_ref<const Json::array_t&>()) read_into(value.emplace_back(), item);
  } else {
    std::size_t next = 0;
    std::apply([&](auto&... fields) { (read_into(fields, json.at(next++)), ...); }, fields_of(value));
  }
}

template <class Message>
std::optional<Message> message_in(const std::string& text) try {
  Message message;
  read_into(message, Json::parse(text));
  return message;
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace

std::string text_of(const Order& order) { return compact_json(spelled(order)); }
std::string text_of(const RankReport& report) { return compact_json(spelled(report)); }
std::optional<Order> order_in(const std::string& text) { return message_in<Order>(text); }
std::optional<RankReport> report_in(const std::string& text) { return message_in<RankReport>(text); }

}  // namespace causal::run
