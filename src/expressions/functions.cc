#include "expressions/functions.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "expressions/cast.h"
#include "expressions/conversion.h"

namespace flatbed::expressions {
namespace {

const std::map<std::string_view, const Function*>& FunctionsByName() {
  static const auto table = [] {
    std::map<std::string_view, const Function*> by_name;
    for (const auto topic :
         {ArithmeticFunctions, CastFunctions, ComparisonFunctions, DateArithmeticFunctions, DatePartFunctions,
          DateTextFunctions, LikeFunctions, LogicFunctions, MembershipFunctions, RegexpFunctions,
          RoundingFunctions, StringBuildingFunctions, StringPartFunctions}) {
      for (const Function& function : topic()) {
        for (const auto name : std::views::split(function.names, ','))
          by_name[std::string_view(name)] = &function;
      }
    }
    return by_name;
  }();
  return table;
}

struct Parameter {
  char letter;
  std::string_view wanted;
  Type usual;  // what a bare null becomes
  bool (*takes)(const Type& type);
};

constexpr auto kParameters = std::to_array<Parameter>({
    {'s', "a string", kString, [](const Type& type) { return type.IsText(); }},
    {'i', "an integer", kInteger, [](const Type& type) { return IsExact(type) && type.scale == 0; }},
    {'n', "a number", kInteger, [](const Type& type) { return type.IsNumber(); }},
    {'b', "true or false", kBoolean, [](const Type& type) { return type.kind == Kind::kBoolean; }},
    {'d', "a date, datetime or timestamp", kDate, HasDate},
    {'t', "a date or time", kDateTime, [](const Type& type) { return type.IsTemporal(); }},
    {'a', "a value", kString, [](const Type& /*type*/) { return true; }},
});

std::string HowMany(size_t least, size_t most, bool repeats) {
  if (repeats) return "at least " + Counted(least, "argument");
  if (least == most) return least == 0 ? "no arguments" : Counted(least, "argument");
  return Formatted("{} {} {} arguments", least, most == least + 1 ? "or" : "to", most);
}

}  // namespace

Result<const Function*> FindFunction(const Source& source, std::string_view name, Span span) {
  if (const auto found = FunctionsByName().find(name); found != FunctionsByName().end()) return found->second;
  if (name == "line") return source.MistakeAt(span, "line() takes no arguments");
  std::vector<std::string_view> names{"count", "line", "sum"};  // the binder's own
  for (const std::string_view known : std::views::keys(FunctionsByName())) {
    if (known[0] >= 'a' && known[0] <= 'z' && !known.contains(' ')) names.push_back(known);
  }
  return source.MistakeAt(span, "unknown function {}; did you mean {}?", Quoted(name), Nearest(name, names));
}

Result<Term> Apply(const Function& function, Call call) {
  std::string letters(function.parameters);
  const bool repeats = std::erase(letters, '*') > 0;
  const size_t least = std::min(letters.find('?'), letters.size());
  std::erase(letters, '?');
  if (call.size() < least || (call.size() > letters.size() && !repeats)) {
    return call.source().MistakeAt(call.span, "{} takes {}", call.name,
                                   HowMany(least, letters.size(), repeats));
  }
  const std::string user = Quoted(call.name);
  for (size_t i = 0; i < call.size(); ++i) {
    ARROW_ASSIGN_OR_RAISE(call.arguments[i],
                          Admit(call.plan, call[i], letters[std::min(i, letters.size() - 1)], user));
  }
  return function.bind(call);
}

Result<Term> Admit(Plan& plan, const Term& term, char parameter, std::string_view user) {
  if (parameter == 'v') return term;
  if (term.interval) {
    return plan.source().MistakeAt(term.span,
                                   "an interval can only be added to a date or time, or taken from one");
  }
  if (parameter == 'a') return term;
  const bool is_constant = parameter == 'S' || parameter == 'I';
  const Parameter& rule = *std::ranges::find(kParameters, parameter | 0x20, &Parameter::letter);
  Term admitted = term;
  if (term.is_bare_null) {
    admitted = Convert(plan, term, rule.usual);
  } else if (const auto text = plan.KnownText(term); text && rule.usual.IsTemporal()) {
    return ReadLiteral(plan, term, text->contains(':') ? kDateTime : kDate);
  } else if (!rule.takes(term.type)) {
    return plan.source().MistakeAt(term.span, "{} needs {}, and this is {}", user, rule.wanted,
                                   Described(term));
  } else if (rule.letter == 'i') {
    admitted = Convert(plan, term, kInteger);
  }
  if (is_constant && plan.ValueOf(admitted) == nullptr) {
    return plan.source().MistakeAt(term.span, "{} needs {} here that is the same for every row, and not null",
                                   user, rule.wanted);
  }
  return admitted;
}

std::string Described(const Term& term) {
  if (term.interval) return "an interval";
  if (term.is_bare_null) return "null";
  if (term.type.kind == Kind::kBinary || term.type.kind == Kind::kJson) return NameOf(term.type);
  return (term.type.kind == Kind::kInteger ? "an " : "a ") + NameOf(term.type);
}

}  // namespace flatbed::expressions
