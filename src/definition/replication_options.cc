#include "definition/apply.h"
#include "definition/option_makers.h"
#include "definition/replication.h"

namespace flatbed {
namespace {

using namespace option_makers;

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
    {"header_columns", &kWriting, Texts(&R::header_columns), "all seven", "Which header columns are written, named without their prefix."},
    {"before_images", &kWriting, Flag(&R::before_images), "`false`", "Whether the old row of an update is written too, where the source gives it."},
    {"on_truncate", &kWriting, Choice<OnTruncate>(&R::on_truncate, {"row", "stop", "ignore"}), "`row`",
     "Whether a truncation is a row with the operation `T`, stops the feed, or is left out."},
    {"change_file_size", &kWriting, Size(&R::change_file_size), "`32MB`", "The size at which a change file is closed."},
    {"change_file_age", &kWriting, Period(&R::change_file_age), "`1m`", "How long after the first waiting change the change files are closed."},
    {"change_file_idle", &kWriting, Period(&R::change_file_idle), "no limit", "How long after the last change they are closed."},
    {"header_types", &kWriting, Flag(&R::header_types), "`false`", "Whether the header of delimited text has types, as in `id:INT4`."},
    {"metadata_files", &kWriting, Flag(&R::metadata_files), "`true`", "Whether each data file has a `.dfm` file."},
    {"load_counter", &kWriting, Choice<LoadCounter>(&R::load_counter, {"hex", "decimal"}), "`hex`", "How load files are numbered."},
    {"load_counter_digits", &kWriting, Number(&R::load_counter_digits, 5, 16), "`8`", "The width of that number."},
    {"file_name_timezone", &kWriting, Text(&R::file_name_timezone), "`UTC`", "The zone of the times that name change files."},
    {"quote_values", &kWriting, Choice<QuoteValues>(&R::quote_values, {"needed", "strings", "all"}), "`needed`", "Which values of delimited text stand in quotes."},
    {"boolean_words", &kWriting, Texts(&R::boolean_words), "`[true, false]`", "How delimited text spells true and false."},
    {"second_fractions", &kWriting, Choice<SecondFractions>(&R::second_fractions, {"trimmed", "padded"}), "`trimmed`",
     "Whether times in text drop their last zeros, or have all the decimals of their column."},
    {"reference_file", &kWriting, Flag(&R::reference_file), "`false`", "Whether a file lists the table and the path of each change file."},
    {"reference_folder", &kWriting, Text(&R::reference_folder), "the target", "Where that file is."},
    {"reference_name", &kWriting, Text(&R::reference_name), "the feed's name", "What its name starts with."},
    {"post_command", &kWriting, Texts(&R::post_command), "",
     "A program and its arguments, run for each published data file. The file's path replaces `{file}`, or else comes last."},
    {"post_command_folder", &kWriting, Text(&R::post_command_folder), "the feed's folder", "Where the command runs."},
    {"post_command_timeout", &kWriting, Period(&R::post_command_timeout), "`1h`", "After how long the command is killed, to be tried again."},
    {"after_command", &kWriting, Choice<AfterCommand>(&R::after_command, {"leave", "archive", "delete"}), "`leave`",
     "What becomes of a file once its command has succeeded."},
    {"archive_folder", &kWriting, Text(&R::archive_folder), "", "Where `after_command: archive` moves files."},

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
