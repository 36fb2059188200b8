#include <charconv>
#include <map>
#include <nlohmann/json.hpp>

#include "base/formatted.h"
#include "base/limits.h"
#include "formats/avro/encoding.h"
#include "formats/avro/schema.h"

namespace flatbed::avro {
namespace {

using OrderedJson = nlohmann::ordered_json;

bool IsSame(const Node& one, const Node& other) {
  const auto is_same_type = [](const NodePtr& a, const NodePtr& b) { return a == b || IsSame(*a, *b); };
  const auto is_same_member = [&](const Member& a, const Member& b) {
    return a.name == b.name && a.true_name == b.true_name && is_same_type(a.type, b.type);
  };
  const auto plain_parts = [](const Node& node) {
    return std::tie(node.base, node.logical, node.precision, node.scale, node.name, node.symbols, node.size);
  };
  return plain_parts(one) == plain_parts(other) && is_same_type(one.items, other.items) &&
         std::ranges::equal(one.members, other.members, is_same_member) &&
         std::ranges::equal(one.branches, other.branches, is_same_type);
}

class Printer {
 public:
  OrderedJson Print(const Node& node, bool is_in_namespace) {
    if (node.base == Base::kUnion) {
      OrderedJson branches = OrderedJson::array();
      for (const NodePtr& branch : node.branches) branches.push_back(Print(*branch, is_in_namespace));
      return branches;
    }
    OrderedJson json = {{"type", Spelling(node.base)}};
    if (node.IsNamed()) {
      const auto [name, is_new] = Name(node, is_in_namespace);
      if (!is_new) return name;
      json["name"] = name;
      if (is_in_namespace && !name.contains('.')) json["namespace"] = "";
      if (!node.aliases.empty()) json["aliases"] = node.aliases;
      if (node.base == Base::kRecord) json["fields"] = PrintMembers(node, name.contains('.'));
    }
    if (node.base == Base::kEnum) json["symbols"] = node.symbols;
    if (node.default_symbol) json["default"] = *node.default_symbol;
    if (node.base == Base::kFixed) json["size"] = node.size;
    if (node.items) json[node.base == Base::kMap ? "values" : "items"] = Print(*node.items, is_in_namespace);
    if (node.logical == Logical::kJson) {
      json["sqlType"] = "JSON";
    } else if (node.logical != Logical::kNone) {
      json["logicalType"] = Spelling(node.logical);
    }
    if (node.logical == Logical::kDecimal) {
      json["precision"] = node.precision;
      json["scale"] = node.scale;
    }
    return json.size() == 1 ? json["type"] : json;
  }

 private:
  // And whether it has yet to be defined. From within a namespace, a name without one cannot be referred to.
  std::pair<std::string, bool> Name(const Node& node, bool is_in_namespace) {
    const std::string stem = node.name.empty() ? "row" : node.name;
    for (std::string name = stem;; name = Formatted("{}_{}", stem, ++repeats_[stem] + 1)) {
      const auto [found, is_new] = named_.emplace(name, &node);
      const bool is_in_reach = !is_in_namespace || name.contains('.');
      if (is_new || (is_in_reach && IsSame(*found->second, node))) return {name, is_new};
    }
  }

  OrderedJson PrintMembers(const Node& record, bool is_in_namespace) {
    OrderedJson fields = OrderedJson::array();
    for (const Member& member : record.members) {
      OrderedJson& field = fields.emplace_back();
      field["name"] = member.name;
      field["type"] = Print(*member.type, is_in_namespace);
      if (member.default_json) field["default"] = OrderedJson::parse(*member.default_json);
      if (!member.aliases.empty()) field["aliases"] = member.aliases;
      if (!member.doc.empty()) field["doc"] = member.doc;
      if (member.true_name != member.name) field["flatbed.name"] = member.true_name;
    }
    return fields;
  }

  std::map<std::string, const Node*> named_;
  std::map<std::string, int> repeats_;
};

bool Encode(const OrderedJson& value, const Node& type, Pile<char>& out);

// In a default, each of the characters up to U+00FF stands for a byte.
bool EncodeBytes(const std::string& text, const Node& type, Pile<char>& out) {
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto first = static_cast<uint8_t>(text[at]);
    if (first > 0xC3) return false;
    bytes += static_cast<char>(first < 0x80 ? first : first << 6 | (text[++at] & 0x3F));
  }
  if (type.base == Base::kBytes) PutLong(std::ssize(bytes), out);
  out.Append(bytes);
  return type.base == Base::kBytes || bytes.size() == type.size;
}

bool EncodeFloat(const OrderedJson& value, const Node& type, Pile<char>& out) {
  double number = 0;
  if (value.is_number()) {
    number = value.get<double>();
  } else if (value == "NaN" || value == "Infinity" || value == "-Infinity") {
    const auto& word = value.get_ref<const std::string&>();
    std::from_chars(word.data(), word.data() + word.size(), number);
  } else {
    return false;
  }
  type.base == Base::kFloat ? PutRaw(static_cast<float>(number), out) : PutRaw(number, out);
  return true;
}

bool EncodeItems(const OrderedJson& value, const Node& type, Pile<char>& out) {
  if (!value.empty()) PutLong(std::ssize(value), out);
  for (const auto& item : value.items()) {
    if (type.base == Base::kMap) PutBytes(item.key(), out);
    if (!Encode(item.value(), *type.items, out)) return false;
  }
  PutLong(0, out);
  return true;
}

// As the first branch that fits.
bool EncodeUnion(const OrderedJson& value, const Node& type, Pile<char>& out) {
  const size_t start = out.size();
  for (int64_t index = 0; const NodePtr& branch : type.branches) {
    PutLong(index++, out);
    if (Encode(value, *branch, out)) return true;
    out.Truncate(start);
  }
  return false;
}

bool Encode(const OrderedJson& value, const Node& type, Pile<char>& out) {
  if (out.size() > kMaxRecordBytes) return false;  // defaults within defaults multiply
  switch (type.base) {
    case Base::kNull:
      return value.is_null();
    case Base::kBoolean:
      out.Push(value == true ? 1 : 0);
      return value.is_boolean();
    case Base::kInt:
    case Base::kLong: {
      if (!value.is_number_integer()) return false;
      const auto number = value.get<int64_t>();
      PutLong(number, out);
      return (number >= 0 || !value.is_number_unsigned()) &&
             (type.base == Base::kLong || std::in_range<int32_t>(number));
    }
    case Base::kFloat:
    case Base::kDouble:
      return EncodeFloat(value, type, out);
    case Base::kBytes:
    case Base::kFixed:
      return value.is_string() && EncodeBytes(value.get<std::string>(), type, out);
    case Base::kString:
      if (value.is_string()) PutBytes(value.get<std::string>(), out);
      return value.is_string();
    case Base::kEnum: {
      if (!value.is_string()) return false;
      const auto symbol = std::ranges::find(type.symbols, value.get<std::string>());
      PutLong(symbol - type.symbols.begin(), out);
      return symbol != type.symbols.end();
    }
    case Base::kRecord:
      return value.is_object() && std::ranges::all_of(type.members, [&](const Member& member) {
               if (value.contains(member.name)) return Encode(value.at(member.name), *member.type, out);
               return member.default_json &&
                      Encode(OrderedJson::parse(*member.default_json), *member.type, out);
             });
    case Base::kArray:
      return value.is_array() && EncodeItems(value, type, out);
    case Base::kMap:
      return value.is_object() && EncodeItems(value, type, out);
    case Base::kUnion:
      return EncodeUnion(value, type, out);
  }
  std::unreachable();
}

}  // namespace

std::string SchemaJson(const Node& node) {
  return Printer()
      .Print(node, /*is_in_namespace=*/false)
      .dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

std::optional<std::string> EncodedDefault(const Member& member) {
  Pile<char> out;
  if (!member.default_json || !Encode(OrderedJson::parse(*member.default_json), *member.type, out))
    return std::nullopt;
  return std::string(out.bytes());
}

}  // namespace flatbed::avro
