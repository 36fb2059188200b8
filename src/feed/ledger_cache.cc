#include "feed/ledger_cache.h"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>

#include "base/formatted.h"
#include "base/text.h"
#include "feed/state.h"
#include "stores/local/descriptor.h"
#include "stores/local/local_store.h"

namespace flatbed {
namespace {

constexpr std::string_view kTitle = "flatbed ledger ";
// The tags of lines.
constexpr char kReceipt = 'R', kVersion = 'V', kOwed = 'O', kNothingOwed = 'N';

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

// A line is its tag and its cells, each after a tab.
struct LineWriter {
  void Cell(const std::string& text) {
    line += '\t';
    for (const char c : text) {
      if (c == '\t' || c == '\n' || c == '%') {
        line += Formatted("%{:02X}", c);
      } else {
        line += c;
      }
    }
  }
  void Cell(Number auto number) { line += '\t' + std::to_string(static_cast<int64_t>(number)); }
  void Size(const auto& items) { Cell(items.size()); }
  void Presence(const auto& item) { Cell(item.has_value()); }

  std::string& line;
};

struct LineReader {
  std::string_view Next() {
    is_sound &= !rest.empty();
    const std::string_view cell = rest.empty() ? rest : rest.substr(1, rest.find('\t', 1) - 1);
    rest.remove_prefix(std::min(rest.size(), cell.size() + 1));
    return cell;
  }
  void Cell(std::string& text) {
    text = Next();
    for (size_t at = text.find('%'); at != std::string::npos; at = text.find('%', at + 1))
      text.replace(at, 3, DecodeHex(text.substr(at + 1, 2)).value_or("?"));
  }
  template <Number T>
  void Cell(T& number) {
    const std::string_view cell = Next();
    int64_t value = 0;
    is_sound &= !cell.empty() && std::from_chars(cell.begin(), cell.end(), value).ptr == cell.end();
    number = static_cast<T>(value);
  }
  void Size(auto& items) {
    size_t size = 0;
    Cell(size);
    items.resize(std::min(size, rest.size()));
  }
  void Presence(auto& item) {
    bool is_present = false;
    Cell(is_present);
    if (is_present) item.emplace();
  }
  bool IsDone() const { return is_sound && rest.empty(); }

  std::string_view rest;
  bool is_sound = true;
};

// These give the order of the cells, to the writer and the reader alike.
void VisitCells(auto& line, auto&... members) { (line.Cell(members), ...); }

void IdentityCells(auto& line, auto& identity) {
  VisitCells(line, identity.feed, identity.source, identity.target);
}

void FileCells(auto& line, auto& file) {
  VisitCells(line, file.name, file.size, file.version, file.modified, file.content_size, file.xxh128);
}

void ReceiptCells(auto& line, auto& receipt) {
  VisitCells(line, receipt.number, receipt.id, receipt.event, receipt.at, receipt.mode, receipt.lines,
             receipt.is_continued, receipt.is_to_go, receipt.counts.rows_read, receipt.counts.rows_written,
             receipt.counts.rows_rejected, receipt.rows_before, receipt.has_note, receipt.has_kept);
  if (receipt.event == Event::kAdopt) IdentityCells(line, receipt.adopted);
  line.Presence(receipt.file);
  if (receipt.file) FileCells(line, *receipt.file);
  line.Size(receipt.passed_over);
  for (auto& file : receipt.passed_over) FileCells(line, file);
  line.Size(receipt.supersedes);
  for (auto& number : receipt.supersedes) line.Cell(number);
}

void AddFileLine(char tag, const FileFacts& file, std::string& text) {
  LineWriter line{text += tag};
  FileCells(line, file);
  text += '\n';
}

}  // namespace

bool LedgerCache::Apply(std::string_view text, Ledger& ledger) {
  if (text.empty()) return false;
  LineReader line{text.substr(1)};
  if (text[0] == kReceipt) {
    Receipt receipt{.by = last_};
    ReceiptCells(line, receipt);
    const bool has_identity = !line.rest.empty();
    if (has_identity) IdentityCells(line, receipt.by);
    if (!line.IsDone() || receipt.number <= ledger.last_number || receipt.event > Event::kRecount ||
        receipt.mode > Mode::kMerge)
      return false;
    if (has_identity) last_ = receipt.by;
    ledger.Add(std::move(receipt));
    return true;
  }
  Account& account = ledger.AccountOf(own_);
  if (text[0] == kNothingOwed) {
    account.owed.clear();
    return true;
  }
  FileFacts file;
  FileCells(line, file);
  if (!line.IsDone()) return false;
  if (text[0] == kOwed) account.owed.push_back(file);
  if (Entry* const entry = account.Find(file.name);
      text[0] == kVersion && entry != nullptr && entry->file.xxh128 == file.xxh128)
    entry->file.version = file.version;
  return text[0] == kOwed || text[0] == kVersion;
}

Status LedgerCache::ReadInto(Ledger& ledger) {
  if (!TRY(LocalStore()->Has(path_))) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(auto file, LocalStore()->Open(path_));
  BytesCursor cursor(std::move(file), 0);
  for (std::string start_of_line;;) {
    ARROW_ASSIGN_OR_RAISE(const std::string_view piece, cursor.Peek());
    if (piece.empty()) return Status::OK();
    const size_t end = piece.find('\n');
    std::string_view line = piece.substr(0, end);
    cursor.Consume(std::min(line.size() + 1, piece.size()));
    if (end == std::string_view::npos || !start_of_line.empty()) line = start_of_line += line;
    if (end == std::string_view::npos) continue;
    if (sound_bytes_ == 0) {
      int64_t format = 0;
      if (line.starts_with(kTitle)) std::from_chars(line.begin() + kTitle.size(), line.end(), format);
      if (format > kStoredFormat) return LaterFormat(Printable(path_), format);
      if (format != kStoredFormat) return Status::OK();
    } else if (!Apply(line, ledger)) {
      return Status::OK();
    }
    sound_bytes_ += std::ssize(line) + 1;
    start_of_line.clear();
  }
}

void LedgerCache::StartOver() {
  sound_bytes_ = 0;
  last_ = {};
  pending_.clear();
  AddNothingOwed();  // so that there is something to write
}

void LedgerCache::Add(const Receipt& receipt) {
  LineWriter line{pending_ += kReceipt};
  ReceiptCells(line, receipt);
  if (receipt.by != last_) IdentityCells(line, last_ = receipt.by);
  pending_ += '\n';
}

void LedgerCache::AddVersion(const FileFacts& file) { AddFileLine(kVersion, file, pending_); }
void LedgerCache::AddOwed(const FileFacts& file) { AddFileLine(kOwed, file, pending_); }
void LedgerCache::AddNothingOwed() { pending_ += {kNothingOwed, '\n'}; }

Status LedgerCache::Append(bool is_durable) {
  const Descriptor file(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), Printable(path_));
  if (!file.is_open() || ftruncate(file.fd(), sound_bytes_) != 0) return SystemFailure("write", file.name());
  ARROW_RETURN_NOT_OK(file.Write(pending_));
  return is_durable ? file.Sync() : Status::OK();
}

Status LedgerCache::Write(bool is_durable) {
  if (pending_.empty() && (!is_durable || is_synced_ || sound_bytes_ == 0)) return Status::OK();
  if (sound_bytes_ > 0) {
    ARROW_RETURN_NOT_OK(Append(is_durable));
    is_synced_ = is_durable;
  } else {
    const std::string title = Formatted("{}{}\n", kTitle, kStoredFormat);
    ARROW_ASSIGN_OR_RAISE(const auto file, StageStateFile(path_));
    ARROW_RETURN_NOT_OK(file->Write(title));
    ARROW_RETURN_NOT_OK(file->Write(pending_));
    ARROW_RETURN_NOT_OK(PublishStateFile(*file));
    sound_bytes_ = std::ssize(title);
    is_synced_ = true;
  }
  sound_bytes_ += std::ssize(pending_);
  pending_ = std::string();
  return Status::OK();
}

}  // namespace flatbed
