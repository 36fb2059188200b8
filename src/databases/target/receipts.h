// The receipts of one table. They are rows of `flatbed_receipts`, which stands beside it. Whatever writes
// runs in the caller's transaction.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "databases/target/dialect.h"
#include "formats/load_target.h"

namespace flatbed {

class TableReceipts {
 public:
  enum class Standing : uint8_t {
    kNone,
    kCurrent,
    kRemade,  // the table may be a restored one, so they count
    kVoid,    // their table was dropped, and there is none or an empty one in its place
  };

  explicit TableReceipts(Dialect& dialect)
      : dialect_(dialect),
        sql_name_(TableName{.schema = dialect.table().schema, .name = std::string(kReceiptsTable)}.Sql()) {}

  Result<Standing> Check();
  Status Read(int64_t first, int64_t last, const LoadTarget::TakeReceipt& take);

  // `mark` finds the `rows` that the load has added.
  Status Add(std::string_view receipt, const std::string& mark = "", int64_t rows = 0);
  // Deletes the rows of a receipt. It is a refusal unless they are all there and can be told from the others.
  Status DeleteRowsOf(int64_t number);
  // The name that has the receipts of a table that has none under its own; empty if there is none.
  Result<std::string> FindUnderFormerName();
  Status TakeFrom(const std::string& former_name);
  Status Forget();
  // After the rows were replaced behind the receipts' back: they stand as kRemade.
  Status Doubt();

 private:
  // $1 is the table's name, and `values` follow.
  Result<SqlRows> Run(const std::string& sql, std::vector<SqlValue> values = {});
  // The last receipt's number, and the table's identity then.
  using Latest = std::optional<std::pair<int64_t, std::string>>;
  Result<Latest> Last();
  // Once the table of receipts is known to be there.
  Result<Latest> QueryLast();

  Dialect& dialect_;
  std::string sql_name_;
};

}  // namespace flatbed
