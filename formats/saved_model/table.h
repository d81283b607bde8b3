// LevelDB's file of sorted keys and their values, which is a checkpoint's index.

#ifndef UNIGRAD_FORMATS_SAVED_MODEL_TABLE_H_
#define UNIGRAD_FORMATS_SAVED_MODEL_TABLE_H_

#include <map>
#include <string>

#include "formats/io/input_file.h"

namespace ug::saved_model {

using Table = std::map<std::string, std::string>;

// Checks every block's checksum. The blocks and keys may come to kMaxHeaderBytes once unpacked.
StatusOr<Table> ReadTable(const files::InputFile& file);

// `table` must not be empty.
std::string FormatTable(const Table& table);

}  // namespace ug::saved_model

#endif  // UNIGRAD_FORMATS_SAVED_MODEL_TABLE_H_
