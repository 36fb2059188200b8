// The decoders of a replication stream and of a text COPY. A message that is accepted must be whole: with any
// of its end cut off, it is refused.
#include "replication/postgresql/pgoutput.h"

#include "fuzz/fuzzer.h"
#include "replication/postgresql/text_rows.h"
#include "values/arrow_types.h"

namespace flatbed::replication {
namespace {

using test::Fail;

const Table& EachSpelling() {
  static const Table kTable{.columns = {{.type = "NCLOB"},
                                        {.type = "BLOB"},
                                        {.type = "BOOLEAN"},
                                        {.type = "DATETIME", .sql_type = "timestamp with time zone"}}};
  return kTable;
}

// What COPY makes of a text must come back as that text.
void CheckCopy(std::string_view text) {
  Pile<char> lines;
  for (const char c : text) {
    const size_t special = std::string_view("\b\f\n\r\t\v\\").find(c);
    if (special != std::string_view::npos) lines.Push('\\');
    lines.Push(special != std::string_view::npos ? "bfnrtv\\"[special] : c);
  }
  lines.Append("\t\\N\tt\t\\N\n");
  std::string_view rest = lines.bytes();
  const auto rows = MakeCopyTextDecoder(EachSpelling())->Decode(rest, 2);
  if (!rows.ok() || rows->count != 1 || BytesAt(*rows->columns[0], 0) != text)
    Fail("a text has changed in COPY");

  lines.Clear();
  lines.Append(text);
  rest = lines.bytes();
  if (MakeCopyTextDecoder(EachSpelling())->Decode(rest, 1000).ok() && text.size() > rest.size() &&
      text[text.size() - rest.size() - 1] != '\n')
    Fail("a row of COPY has no line end");
}

void CheckMessage(std::string_view bytes) {
  pgoutput::MessageDecoder decoder;
  const auto message = decoder.Decode(bytes);
  if (!message.ok() || std::holds_alternative<std::monostate>(*message)) return;
  if (const auto* const change = std::get_if<pgoutput::RowChange>(&*message)) {
    for (const auto row : {change->old_row, change->new_row}) {
      for (const pgoutput::Cell& cell : row) {
        if (Respelled(EachSpelling().columns[0], cell.text) != cell.text)
          Fail("a text has changed in the stream");
        for (const Column& column : EachSpelling().columns) Respelled(column, cell.text);
      }
    }
  }
  for (size_t size = 0; size < bytes.size(); ++size) {
    if (decoder.Decode(bytes.substr(0, size)).ok()) Fail("a part of a message was accepted");
  }
}

}  // namespace
}  // namespace flatbed::replication

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace flatbed::replication;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  CheckMessage(text);
  CheckMessage("w" + std::string(24, '\0') + std::string(text));
  CheckCopy(text);
  return 0;
}
