#include "definition/load.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <memory>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "definition/apply.h"
#include "definition/confinement.h"
#include "definition/secrets.h"

namespace flatbed {

Result<Definition> ParseDefinition(std::string_view yaml, std::string_view name) {
  ARROW_ASSIGN_OR_RAISE(const auto root, ParseYaml(yaml, name, /*with_lines=*/true));
  Definition definition;
  ARROW_RETURN_NOT_OK(ApplyMap(*root, definition));
  return definition;
}

Result<std::shared_ptr<const YamlNode>> LoadYaml(const std::string& path, std::string_view what) {
  ARROW_RETURN_NOT_OK(CheckMayTouch(path));
  std::ifstream file(path, std::ios::binary);
  constexpr size_t kEnoughToRefuse = kMaxDefinitionBytes + 1;
  const auto text = std::make_unique_for_overwrite<char[]>(kEnoughToRefuse);
  file.read(text.get(), kEnoughToRefuse);
  if (!file.is_open() || file.bad()) {
    return MistakeWithMessage(SystemFailure(Formatted("read {}", what), Printable(path)).message());
  }
  return ParseYaml({text.get(), static_cast<size_t>(file.gcount())}, Printable(path), /*with_lines=*/true);
}

Result<std::shared_ptr<const YamlNode>> WithVariablesExpanded(const YamlNode& node) {
  auto expanded = std::make_shared<YamlNode>(node);
  ARROW_RETURN_NOT_OK(At(node.place, ExpandVariables(node.text).Value(&expanded->text)));
  for (auto& item : expanded->items) {
    ARROW_ASSIGN_OR_RAISE(item, WithVariablesExpanded(*item));
  }
  return expanded;
}

Result<Definition> LoadDefinition(const std::string& path) {
  ARROW_ASSIGN_OR_RAISE(const auto root, LoadYaml(path, "the definition"));
  Definition definition{.folder = std::filesystem::path(path).parent_path()};
  ARROW_RETURN_NOT_OK(ApplyMap(*root, definition));
  std::string& passphrase = definition.openpgp.passphrase;
  ARROW_RETURN_NOT_OK(At(definition.PlaceOf("passphrase"), ExpandVariables(passphrase).Value(&passphrase)));
  AnchorKeyFiles(definition.folder, definition.openpgp);
  return definition;
}

void AnchorKeyFiles(const std::string& folder, OpenPgpKeys& keys) {
  const auto anchor = [&](std::string& file) {
    std::error_code ignored;
    if (!file.empty()) file = std::filesystem::absolute(std::filesystem::path(folder) / file, ignored);
  };
  for (std::string* file : {&keys.decrypt_with, &keys.verify_with, &keys.sign_with}) anchor(*file);
  std::ranges::for_each(keys.encrypt_to, anchor);
}

Status ApplySetting(std::string_view flag, std::string_view setting, Definition& definition) {
  const size_t equals = setting.find('=');
  if (equals == std::string_view::npos)
    return Mistake("{}: expected KEY=VALUE, not {}", flag, Quoted(setting));
  const std::string key(setting.substr(0, equals));
  const std::string text(setting.substr(equals + 1));
  const auto option = FindOption(key);
  ARROW_RETURN_NOT_OK(At(flag, option.status()));

  const std::string place(flag);
  auto value = std::make_shared<const YamlNode>(YamlNode{.text = text, .place = place});
  const Takes takes = (*option)->value.takes;
  if (takes >= Takes::kTextList && text.starts_with('[')) {
    ARROW_ASSIGN_OR_RAISE(value, ParseYaml(text, place, /*with_lines=*/false));
  }
  const auto name = std::make_shared<const YamlNode>(YamlNode{.text = key, .place = place});
  return ApplyKeys({.shape = YamlNode::Shape::kMap, .items = {name, value}}, definition);
}

Status ApplyKeys(const YamlNode& keys, Definition& definition) {
  // The two say the same thing, so either replaces both.
  for (size_t i = 0; i < keys.items.size(); i += 2) {
    if (keys.items[i]->text == "header") definition.header_line.reset();
    if (keys.items[i]->text == "header_line") definition.header.reset();
  }
  return ApplyMap(keys, definition);
}

void HandOn(const Definition& source, Definition& target) {
  for (const auto& option : DefinitionOptions()) {
    if (option.hand_on && source.places.contains(option.key) && !target.places.contains(option.key)) {
      option.hand_on(source, target);
      target.places.emplace(option.key, source.PlaceOf(option.key));
    }
  }
}

}  // namespace flatbed
