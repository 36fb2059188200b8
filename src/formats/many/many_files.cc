#include "formats/many/many_files.h"

#include <arrow/type.h>

#include <algorithm>

#include "base/formatted.h"
#include "base/text.h"
#include "stores/held_object.h"

namespace flatbed {
namespace {

// Roughly the bytes of text that reading a file is like.
int64_t WeightOf(const ListedFile& file) {
  const std::string_view name = file.name;
  const std::string end = AsciiLower(name.substr(std::min(name.find_last_of('.'), name.size())));
  const bool is_text =
      end == ".csv" || end == ".tsv" || end == ".txt" || end == ".dat" || end.contains("json");
  return file.info.size * (is_text ? 1 : 4) + static_cast<int64_t>(kKiB);
}

std::string ShapeOf(const Description& description) {
  const Definition& definition = description.definition;
  std::string shape = definition.format;
  if (!definition.records.empty()) return shape;
  shape += definition.delimiter.value_or(Token{}).bytes;
  for (const auto& [field, column, is_declared] : description.tables[0].fields) {
    shape += Formatted("\n{}:{} {} {}", field.name.size(), field.name, column.has_value(),
                       field.native ? field.native->ToString() : "");
  }
  return shape;
}

}  // namespace

ManyFiles::ManyFiles(std::shared_ptr<Listing> listing, const SourceRequest& request)
    : listing_(std::move(listing)),
      definition_(request.definition),
      partitions_(files(), definition_),
      request_(request) {
  for (size_t file = 0; definition_.HasSensitiveField() && file < files().size(); ++file)
    listing_->SetName(file, partitions_.PublicNameOf(files()[file]));
  partitions_.ExcuseFields(request_.definition);
  const int64_t largest_whole = tuning().split_bytes != 0 ? tuning().split_bytes : 16 * kMiB;
  positions_ = {0};
  for (const ListedFile& file : files()) {
    const int64_t weight = WeightOf(file);
    positions_.push_back(positions_.back() + (weight > largest_whole ? kEndOfAnyFile : weight));
    stored_bytes_.push_back(stored_bytes_.back() + file.info.size);
  }
}

size_t ManyFiles::FileAt(int64_t position) const {
  return std::ranges::upper_bound(positions_, position) - positions_.begin() - 1;
}
bool ManyFiles::IsLarge(size_t file) const {
  return positions_[file + 1] - positions_[file] == kEndOfAnyFile;
}

Result<std::shared_ptr<Object>> ManyFiles::OpenObject(size_t file) const {
  const ListedFile& listed = files()[file];
  ARROW_ASSIGN_OR_RAISE(auto object, listing_->Open(listed));
  const int64_t size = object->size().value_or(listed.info.size);
  return std::cmp_greater(size, 256 * kKiB) ? object : HeldObject::Of(std::move(object), size);
}

Result<Member> ManyFiles::Open(size_t file, std::optional<Settled> of_shape) const {
  Member member{.request = request_};
  SourceRequest& request = member.request;
  request.path = files()[file].name;
  request.modified = files()[file].info.modified;
  request.settled = std::move(of_shape);
  request.surroundings.has_many_files = false;
  request.surroundings.file_name = request.path.substr(request.path.find_last_of('/') + 1);
  ARROW_ASSIGN_OR_RAISE(request.object, OpenObject(file));
  const Result<const Format*> prepared = PrepareSource(request);
  // A folder's files can be narrowed by a glob, but a zip comes as it was packed.
  if (files()[file].entry && IsMistake(prepared.status()) && request.definition.format.empty())
    return Refuse({ErrorCode::kWrongFormat,
                   "the name does not tell the format; state it, as in --in format=delimited"});
  ARROW_ASSIGN_OR_RAISE(const Format* format, prepared);
  const bool is_text = format->access == Access::kInOrder && format->name != "binary";
  if (is_text && request.object->size().value_or(files()[file].info.size) == 0 &&
      definition_.AllFields().empty())
    return member;
  ARROW_ASSIGN_OR_RAISE(member.source, format->open_source(request));
  member.shape = request.settled ? request.settled->shape : ShapeOf(member.source->description());
  return member;
}

Result<Member> ManyFiles::Open(size_t file, const Settled* settled) const {
  ARROW_ASSIGN_OR_RAISE(Member member, Open(file, std::nullopt));
  if (settled == nullptr || !member.source) return member;
  const auto shape = std::ranges::lower_bound(settled->shapes, member.shape, {}, &Settled::shape);
  if (shape == settled->shapes.end() || shape->shape != member.shape) return member;
  if (!shape->fields.empty()) return Open(file, *shape);
  member.request.settled = *shape;
  return member;
}

}  // namespace flatbed
