#include "replication/postgresql/text_rows.h"

#include <bit>

namespace flatbed::replication {
namespace {

// The first tab, line feed or backslash, or else a place past `end`. It reads into the margin.
const char* FindSpecial(const char* at, const char* end) {
  constexpr uint64_t kEach = 0x0101010101010101;
  const auto zeros = [](uint64_t word) { return (word - kEach) & ~word; };
  for (; at < end; at += sizeof kEach) {
    const auto word = LoadAs<uint64_t>(at);
    const uint64_t found =
        (zeros(word ^ (kEach * '\t')) | zeros(word ^ (kEach * '\n')) | zeros(word ^ (kEach * '\\'))) &
        (kEach * 0x80);
    if (found != 0) return at + std::countr_zero(found) / 8;
  }
  return at;
}

char Unescaped(char letter) {
  const size_t index = std::string_view("bfnrtv").find(letter);
  return index != std::string_view::npos ? "\b\f\n\r\t\v"[index] : letter;
}

class CopyTextDecoder final : public RowDecoder {
 public:
  explicit CopyTextDecoder(const Table& table) : columns_(table.columns.begin(), table.columns.end()) {}

  Result<TypedRows> Decode(std::string_view& lines, int64_t wanted) override {
    TypedRows rows;
    const char* at = lines.data();
    const char* const end = at + lines.size();
    for (; at < end && rows.count < wanted; ++rows.count) {
      for (TextColumn& column : columns_) {
        at = AppendValue(at, end, column);
        if (at >= end || *at != (&column == &columns_.back() ? '\n' : '\t'))
          return Status::IOError("PostgreSQL sent a row that does not fit its columns");
        ++at;
      }
    }
    lines = {at, end};
    for (TextColumn& column : columns_) rows.columns.push_back(column.Finish(rows.count));
    return rows;
  }

 private:
  // Returns the value's end.
  const char* AppendValue(const char* at, const char* end, TextColumn& column) {
    const char* special = FindSpecial(at, end);
    if (special >= end) return end;
    if (*special != '\\') {
      column.Append({at, special});
    } else if (special == at && at[1] == 'N') {
      column.AppendNull();
      special += 2;
    } else {
      for (plain_.Clear(); special < end && *special == '\\'; special = FindSpecial(at, end)) {
        plain_.Append({at, special});
        plain_.Push(Unescaped(special[1]));
        at = special + 2;
      }
      if (special >= end) return end;
      plain_.Append({at, special});
      column.Append(plain_.bytes());
    }
    return special;
  }

  std::vector<TextColumn> columns_;
  Pile<char> plain_;
};

}  // namespace

TextColumn::TextColumn(const Column& column) {
  if (column.type == "BOOLEAN") spelling_ = Spelling::kBoolean;
  if (column.type == "BLOB") spelling_ = Spelling::kBytes;
  if (column.type == "DATETIME" && column.sql_type.ends_with("with time zone"))
    spelling_ = Spelling::kInstant;
}

std::string_view TextColumn::Respelled(std::string_view text) {
  constexpr std::string_view kOffset = "+00";
  if (spelling_ == Spelling::kInstant && text.ends_with(kOffset))
    return text.substr(0, text.size() - kOffset.size());
  respelled_.Clear();
  if (spelling_ == Spelling::kBoolean) {
    respelled_.Append(text == "t" ? "true" : "false");
  } else if (spelling_ == Spelling::kBytes) {
    if (text.starts_with("\\x")) text.remove_prefix(2);
    respelled_.AdvanceTo(std::ranges::transform(text, respelled_.Room(text.size()), [](char digit) {
                           return static_cast<char>(digit >= 'a' ? digit - 'a' + 'A' : digit);
                         }).out);
  } else if (const size_t offset = text.find(kOffset); offset != text.npos) {  // before " BC"
    respelled_.Append(text.substr(0, offset));
    respelled_.Append(text.substr(offset + kOffset.size()));
  } else {
    return text;
  }
  return respelled_.bytes();
}

std::string Respelled(const Column& column, std::string_view text) {
  Pile<char> with_margin;
  with_margin.Append(text);
  TextColumn values(column);
  values.Append(with_margin.bytes());
  return std::string(BytesAt(*values.Finish(1), 0));
}

std::unique_ptr<RowDecoder> MakeCopyTextDecoder(const Table& table) {
  return std::make_unique<CopyTextDecoder>(table);
}

}  // namespace flatbed::replication
