#include <arrow/array/array_base.h>
#include <arrow/array/util.h>

#include <algorithm>
#include <array>
#include <latch>
#include <thread>

#include "definition/apply.h"
#include "definition/load.h"
#include "formats/format.h"
#include "stores/local/local_store.h"
#include "unit/fixtures.h"
#include "values/arrow_types.h"

namespace flatbed::test {
namespace {

std::vector<Row> DecodeAll(Decoder& decoder, const Split& split) {
  std::vector<Row> rows;
  decoder.Start(split, [] { return true; });
  while (const std::optional<Batch> batch = decoder.Next().ValueOrDie()) {
    std::ranges::move(RowsOf(*batch->rows), std::back_inserter(rows));
  }
  return rows;
}

TEST(Split, SurvivesAsTextAndDecodesAlone) {
  std::string text = "id,name\n";
  std::vector<Row> expected;
  for (int id = 0; id < 200; ++id) {
    text += std::to_string(id) + ",\"a, b\"\n";
    expected.push_back({std::to_string(id), "a, b"});
  }
  const auto open = [&] { return OpenInMemory(text, {.format = "delimited"}, {}).ValueOrDie(); };
  const auto planner = open();
  std::vector<std::string> sent;
  for (Split split; !split.is_last;) {
    split = *planner->NextSplit(300);
    sent.push_back(split.Serialize());
    EXPECT_EQ(*Split::Deserialize(sent.back()), split);
  }
  ASSERT_GT(sent.size(), 5U);

  // Last first, and each by a source that has planned nothing.
  std::vector<Row> rows;
  for (; !sent.empty(); sent.pop_back()) {
    const auto source = open();
    const std::vector<Row> part = DecodeAll(**source->MakeDecoder({}), *Split::Deserialize(sent.back()));
    rows.insert(rows.begin(), part.begin(), part.end());
  }
  EXPECT_EQ(rows, expected);
}

TEST(Split, KeepsEveryMemberAndRefusesOtherText) {
  const Split split{
      .version = "a \"b\"", .begin = 1LL << 40, .end = INT64_MAX, .first_line = 7, .is_last = true};
  EXPECT_EQ(*Split::Deserialize(split.Serialize()), split);
  for (const char* text : {"", "{}", "[1]", "{\"begin\": \"x\"}"})
    EXPECT_FALSE(Split::Deserialize(text).ok());
}

TEST(Summary, AddsCountsAndEvidence) {
  Summary whole{.end = 10, .lines = 3, .lines_skipped = 1, .records = 2, .evidence = {{0, {.values = 2}}}};
  const Evidence more{.values = 5, .first_torn = {{.value = "1.234", .line = 2}}};
  whole.Merge({.end = 50, .lines = 9, .lines_skipped = 2, .records = 5, .evidence = {{0, more}}},
              /*first_line=*/1);
  EXPECT_EQ(whole.end, 50);
  EXPECT_EQ(whole.lines, 12);
  EXPECT_EQ(whole.lines_skipped, 3);
  EXPECT_EQ(whole.records, 7);
  EXPECT_EQ(whole.evidence[0].values, 7);
  EXPECT_EQ(whole.evidence[0].first_torn.value_or(Evidence::Example{}).line, 5);
}

std::shared_ptr<arrow::ArrayData> Integers(const std::vector<std::string>& texts) {
  return ParseWithEngine({.declared_type = Type{.kind = Kind::kInteger}}, texts).data;
}

std::shared_ptr<arrow::RecordBatch> OneColumn(const std::shared_ptr<arrow::ArrayData>& column) {
  return arrow::RecordBatch::Make(arrow::schema({arrow::field("n", column->type)}), column->length,
                                  arrow::ArrayDataVector{column});
}

std::unique_ptr<Sink> OpenSink(const Format& format, const std::string& path) {
  Definition definition = *ParseDefinition("fields: [{name: n, type: integer, length: 4}]", "target");
  definition.format = format.name;
  return format.open_sink({.location = *Locate(path), .definition = definition}).ValueOrDie();
}

std::string PrepareRow(Sink& sink, const std::string& number) {
  Batch batch{.rows = OneColumn(Integers({number}))};
  const auto encoder = sink.MakeEncoder().ValueOrDie();
  EXPECT_TRUE(encoder->Add(batch).ok());
  EXPECT_TRUE(sink.Append(**encoder->Seal()).ok());
  return *sink.Prepare();
}

TEST(Sink, OfEveryFormatCommitsOnceAndRecovers) {
  for (const Format& format : Formats()) {
    // A table has commits of its own, and `binary` takes files and not numbers.
    if (format.access == Access::kFolder || format.name == "binary") continue;
    SCOPED_TRACE(format.name);
    const TemporaryFolder folder;
    const TemporaryFolder elsewhere;
    auto winner = OpenSink(format, folder / "target");
    auto loser = OpenSink(format, folder / "target");
    const auto stranger = OpenSink(format, elsewhere / "target");
    const std::array won = {PrepareRow(*winner, "1")};
    const std::array lost = {PrepareRow(*loser, "2")};
    EXPECT_FALSE(std::filesystem::exists(folder / "target"));
    EXPECT_FALSE(*stranger->Recover(won));

    ASSERT_TRUE(stranger->Commit(won, "").ok());
    const std::string committed = folder.Read("target");
    EXPECT_NE(committed, "");
    EXPECT_TRUE(winner->Commit(won, "").ok());
    EXPECT_FALSE(loser->Commit(lost, "").ok());
    winner.reset();
    loser.reset();

    EXPECT_TRUE(stranger->Commit(won, "").ok());
    EXPECT_TRUE(*stranger->Recover(won));
    EXPECT_FALSE(*stranger->Recover(lost));
    EXPECT_EQ(folder.Read("target"), committed);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  }
}

struct Staged {
  std::unique_ptr<StagedFile> file;
  std::string handle;
};

Staged Stage(const std::string& path, Publish mode, std::string_view bytes) {
  Staged staged{.file = LocalStore()->Stage(path, {.mode = mode}).ValueOrDie()};
  EXPECT_TRUE(staged.file->Write(bytes).ok());
  staged.handle = *staged.file->Seal();
  return staged;
}

TEST(Store, ListsFilesByNameAndNothingThatIsStaged) {
  const TemporaryFolder folder;
  folder.Write("b", "12345");
  folder.Write("a", "");
  std::filesystem::create_directory(folder / "inner");
  const Staged staged = Stage(folder / "c", Publish::kIfAbsent, "unseen");
  const std::vector<ObjectInfo> files = *LocalStore()->List(folder.path());
  ASSERT_EQ(files.size(), 3U);
  EXPECT_EQ(files[0].path, folder / "a");
  EXPECT_EQ(files[1].path, folder / "b");
  EXPECT_TRUE(files[2].is_folder);
  EXPECT_EQ(files[1].size, 5);
  EXPECT_EQ(files[1].version, (*LocalStore()->Open(folder / "b"))->version());
  EXPECT_FALSE(LocalStore()->List(folder / "absent").ok());
}

TEST(Store, ReplacesInOneStepWhileAReaderKeepsItsVersion) {
  const TemporaryFolder folder;
  const std::string path = folder.Write("file", "old text");
  const auto store = LocalStore();
  EXPECT_TRUE(IsMistake(store->Stage(path, {.mode = Publish::kIfAbsent}).status()));
  const auto reader = *store->Open(path);
  const Staged staged = Stage(path, Publish::kReplace, "new");
  EXPECT_EQ(folder.Read("file"), "old text");
  EXPECT_FALSE(*store->IsPublished(staged.handle));

  ASSERT_TRUE(store->PublishStaged(staged.handle).ok());
  EXPECT_TRUE(*store->IsPublished(staged.handle));
  EXPECT_EQ(folder.Read("file"), "new");
  EXPECT_EQ(*reader->ReadString(4, 100), "text");
  EXPECT_NE(reader->version(), (*store->Open(path))->version());
}

struct StagedFiles {
  std::unique_ptr<StagedFolder> folder;
  std::string handle;
};

StagedFiles StageFiles(const std::string& path, FolderMode mode, const std::vector<std::string>& names) {
  StagedFiles staged{.folder = LocalStore()->StageFolder(path, {.mode = mode}).ValueOrDie()};
  for (const std::string& name : names) EXPECT_TRUE((*staged.folder->Create(name))->Write(name).ok());
  staged.handle = *staged.folder->Seal();
  return staged;
}

TEST(Store, PublishesOneOfTwoFoldersAndOnlyOnce) {
  const TemporaryFolder folder;
  const auto store = LocalStore();
  const StagedFiles winner = StageFiles(folder / "out", FolderMode::kIfAbsent, {"a/b/c"});
  const StagedFiles loser = StageFiles(folder / "out", FolderMode::kIfAbsent, {"d"});
  EXPECT_FALSE(*store->IsPublished(winner.handle));
  EXPECT_TRUE(store->List(folder.path())->empty());
  for (int round = 0; round < 2; ++round) EXPECT_TRUE(store->PublishStaged(winner.handle).ok());
  EXPECT_TRUE(IsMistake(store->PublishStaged(loser.handle)));
  EXPECT_TRUE(*store->IsPublished(winner.handle));
  EXPECT_FALSE(*store->IsPublished(loser.handle));
  EXPECT_EQ(folder.Read("out/a/b/c"), "a/b/c");
}

TEST(Store, AddsFilesToAFolderAndReplacesNone) {
  const TemporaryFolder folder;
  const auto store = LocalStore();
  for (const char* name : {"k=1/a", "k=1/b"}) {
    const StagedFiles staged = StageFiles(folder / "table", FolderMode::kAdd, {name});
    EXPECT_FALSE(*store->IsPublished(staged.handle));
    for (int round = 0; round < 2; ++round) EXPECT_TRUE(store->PublishStaged(staged.handle).ok());
    EXPECT_EQ(folder.Read(std::string("table/") + name), name);
  }
  EXPECT_FALSE(store->PublishStaged(StageFiles(folder / "table", FolderMode::kAdd, {"k=1/a"}).handle).ok());
  for (int round = 0; round < 2; ++round) EXPECT_TRUE(store->Remove(folder / "table/k=1/a").ok());
  EXPECT_EQ(std::distance(std::filesystem::recursive_directory_iterator(folder.path()), {}), 3);
}

TEST(Store, CreatesNothingOutsideAStagedFolder) {
  const TemporaryFolder folder;
  const StagedFiles staged = StageFiles(folder / "out", FolderMode::kIfAbsent, {});
  for (const std::string& path : std::vector<std::string>{"../x", "a/../../x", folder / "x"}) {
    EXPECT_TRUE(IsMistake(staged.folder->Create(path).status()));
  }
}

TEST(Threads, OfTwoThatPublishIfAbsentOneWins) {
  const TemporaryFolder folder;
  for (int race = 0; race < 30; ++race) {
    const std::string name = std::to_string(race);
    std::array<Status, 2> outcomes;
    std::latch both_staged(2);
    const auto run = [&](int racer) {
      const Staged staged = Stage(folder / name, Publish::kIfAbsent, std::to_string(racer));
      both_staged.arrive_and_wait();
      outcomes[racer] = LocalStore()->PublishStaged(staged.handle);
    };
    std::jthread other(run, 1);
    run(0);
    other.join();
    const int winner = outcomes[0].ok() ? 0 : 1;
    EXPECT_TRUE(outcomes[winner].ok());
    EXPECT_TRUE(IsMistake(outcomes[1 - winner]));
    EXPECT_EQ(folder.Read(name), std::to_string(winner));
  }
}

TEST(Batch, DropRejectedKeepsTheEnvelopeInStep) {
  Batch batch{.rows = OneColumn(Integers({"0", "1", "2", "3", "4"})),
              .operations = arrow::MakeArray(Integers({"10", "11", "12", "13", "14"})),
              .unsent_columns = arrow::MakeArray(Integers({"20", "21", "", "23", "24"}))};
  // As two stages would: the second counts rows among those that the first has left.
  for (const size_t row : {1, 2}) {
    batch.Reject(row, {ErrorCode::kInvalidValue, "bad"}, "n", std::nullopt);
    batch.DropRejected();
  }
  EXPECT_EQ(RowsOf(*batch.rows), (std::vector<Row>{{"0"}, {"2"}, {"4"}}));
  EXPECT_EQ(RowsOf(*OneColumn(batch.operations->data())), (std::vector<Row>{{"10"}, {"12"}, {"14"}}));
  EXPECT_EQ(RowsOf(*OneColumn(batch.unsent_columns->data())),
            (std::vector<Row>{{"20"}, {std::nullopt}, {"24"}}));
  EXPECT_EQ(batch.records, (std::vector<uint32_t>{0, 2, 4}));
  EXPECT_EQ(batch.errors.back().record, 3U);
}

TEST(Options, TheChoicesOfFormatAreTheFormats) {
  std::vector<std::string_view> names;
  for (const Format& format : Formats()) names.push_back(format.name);
  EXPECT_EQ((*FindOption("format"))->value.choices, names);
}

}  // namespace
}  // namespace flatbed::test
