#include "definition/apply.h"
#include "definition/option_makers.h"
#include "definition/replication.h"

namespace flatbed {
namespace {

using namespace option_makers;

auto Period(auto member) { return Into(member, Takes::kNumberOrText, read::DurationOf); }
auto Size(auto member) { return Into(member, Takes::kNumberOrText, read::ByteCountOf); }

Result<std::map<std::string, SegmentRanges>> RangesOf(const YamlNode& node) {
  const auto mistake = [](const YamlNode& at) {
    return Mistake("{}: segment_ranges: expected a column's boundaries for each table, as in {}", at.place,
                   "{public.orders: {id: [1000, 2000]}}");
  };
  if (node.shape != YamlNode::Shape::kMap) return mistake(node);
  std::map<std::string, SegmentRanges> ranges;
  for (size_t i = 0; i < node.items.size(); i += 2) {
    const YamlNode& of_table = *node.items[i + 1];
    if (of_table.shape != YamlNode::Shape::kMap || of_table.items.size() != 2) return mistake(of_table);
    const auto boundaries = read::ChoicesOf(*of_table.items[1]);
    if (!boundaries.ok()) return mistake(of_table);
    ranges[node.items[i]->text] = {of_table.items[0]->text, *boundaries};
  }
  return ranges;
}

}  // namespace

std::span<const Option<Replication>> ReplicationOptions() {
  using R = Replication;
  static const Topic kCapture{.title = "Replication from PostgreSQL"};
  static const Topic kLayout{.title = "Replicate's layout, written or read"};
  static const Topic kWriting{.title = "Replication to files"};
  static const Topic kReading{.title = "Replication from files"};
  // clang-format off
  static const std::vector<Option<R>> kOptions = {
    {"slot", &kCapture, Text(&R::slot), "`flatbed_`, the feed's name and a hash", "The name of the replication slot and of the publication."},
    {"segments", &kCapture, Number(&R::segments, 1, 64), "one run of files", "Into how many even parts the full load of each table is split."},
    {"segment_ranges", &kCapture, Into(&R::segment_ranges, Takes::kRanges, RangesOf), "",
     "For tables that are split at stated values instead, as in `{public.orders: {id: [1000, 2000]}}`."},
    {"range_includes", &kCapture, Choice<RangeBound>(&R::range_includes, {"upper", "lower"}), "`upper`", "Which of its two boundaries a segment holds."},
    {"on_rewrite", &kCapture, Choice<OnRewrite>(&R::on_rewrite, {"reload", "ignore"}), "`reload`",
     "Whether a table is read again when its rows have changed in a way that PostgreSQL does not stream."},
    {"max_retained_wal", &kCapture, Size(&R::max_retained_wal), "`1GiB`", "The log that the slot may hold back before an alert is sent."},
    {"max_lag", &kCapture, Period(&R::max_lag), "no limit", "How far the feed may be behind before an alert is sent."},

    {"change_suffix", &kLayout, Text(&R::change_suffix), "`__ct`", "What the folder of a table's changes adds to its name. Empty puts them beside the load files."},
    {"header_prefix", &kLayout, Text(&R::header_prefix), "`header__`", "What the names of the header columns start with."},
    {"mask_order", &kLayout, Choice<MaskOrder>(&R::mask_order, {"bytes", "number"}), "`bytes`",
     "Whether `change_mask` shows the byte of the first columns first, or last as a number does."},

    {"changes", &kWriting, Choice<ChangeStyle>(&R::changes, {"store", "apply"}), "`store`",
     "Whether changes are written with header columns, or inserts alone as plain rows."},

    {"layout", &kReading, Choice<std::string>(&R::layout, {"replicate"}), "required", "The source is a folder as Qlik Replicate writes it."},
    {"change_columns", &kReading, Into(&R::change_columns, Takes::kTextList, read::ChoicesOf), "those that the file names",
     "For plain change rows: the columns before the data, as in `[operation, table, timestamp, user]`."},
  };
  // clang-format on
  return kOptions;
}

Result<Replication> ReplicationOf(const Feed& feed) {
  Replication replication{.settle = feed.settle};
  ARROW_RETURN_NOT_OK(ApplyOptions(feed.replication, ReplicationOptions(), replication));
  return replication;
}

}  // namespace flatbed
