// What the tables of options are written with. Each takes the member that an option sets.
#pragma once

#include <limits>
#include <type_traits>

#include "definition/option_values.h"
#include "definition/options.h"

namespace flatbed::option_makers {

namespace read = option_values;

// A member of a member.
template <typename Owner, typename Group, typename Member>
struct Nested {
  Group Owner::* group;
  Member Group::* member;
};

template <typename Owner, typename Group, typename Member, typename Read>
Option<Owner>::Value Into(Nested<Owner, Group, Member> path, Takes takes, const Read& reader) {
  return {.takes = takes,
          .set = [path, read = std::decay_t<Read>(reader)](Owner& owner, const YamlNode& node) -> Status {
            ARROW_ASSIGN_OR_RAISE(owner.*path.group.*path.member, read(node));
            return Status::OK();
          }};
}

template <typename Owner, typename Member, typename Read>
Option<Owner>::Value Into(Member Owner::* member, Takes takes, const Read& reader) {
  return {.takes = takes,
          .set = [member, read = std::decay_t<Read>(reader)](Owner& owner, const YamlNode& node) -> Status {
            ARROW_ASSIGN_OR_RAISE(owner.*member, read(node));
            return Status::OK();
          }};
}

auto Text(auto member) { return Into(member, Takes::kText, read::Text); }
auto Flag(auto member) { return Into(member, Takes::kFlag, read::Flag); }
auto Period(auto member) { return Into(member, Takes::kNumberOrText, read::DurationOf); }
auto Texts(auto member) { return Into(member, Takes::kTextList, read::ChoicesOf); }

auto Number(auto member, int64_t minimum, int64_t maximum = std::numeric_limits<int32_t>::max()) {
  auto value = Into(member, Takes::kNumber,
                    [=](const YamlNode& node) { return read::Number(node, minimum, maximum); });
  value.minimum = minimum;
  return value;
}

// Into an enumeration in the order of `choices`, or into a string.
template <typename Chosen>
auto Choice(auto member, const std::vector<std::string_view>& choices) {
  auto value = Into(member, Takes::kChoice, [=](const YamlNode& node) -> Result<Chosen> {
    ARROW_ASSIGN_OR_RAISE(const size_t index, read::Choice(node, choices));
    if constexpr (std::is_enum_v<Chosen>) {
      return static_cast<Chosen>(index);
    } else {
      return Chosen(choices[index]);
    }
  });
  value.choices = choices;
  return value;
}

}  // namespace flatbed::option_makers
