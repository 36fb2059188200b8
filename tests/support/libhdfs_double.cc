// Stands for Hadoop's libhdfs, which is not packaged, with as much of its C API as Arrow loads. The files are
// those below $LIBHDFS_DOUBLE_ROOT. A file's handle is a FILE.
#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <span>
#include <vector>

namespace {

namespace fs = std::filesystem;

// As hdfsFileInfo.
struct FileInfo {
  int kind;
  char* name;
  time_t modified;
  int64_t size;
  int16_t replication;
  int64_t block_size;
  const char* owner;
  const char* group;
  int16_t permissions;
  time_t accessed;
};

char the_only_one = 0;

std::string Local(const char* path) { return std::getenv("LIBHDFS_DOUBLE_ROOT") + std::string(path); }

FileInfo* InfosOf(const std::vector<std::string>& paths) {
  auto* const infos = new FileInfo[paths.size()]();
  for (FileInfo* info = infos; const std::string& path : paths) {
    struct stat found{};
    stat(Local(path.c_str()).c_str(), &found);
    *info++ = {.kind = S_ISDIR(found.st_mode) ? 'D' : 'F',
               .name = strdup(("hdfs://namenode:8020" + path).c_str()),
               .modified = found.st_mtime,
               .size = found.st_size,
               .owner = "etl",
               .group = "etl",
               .permissions = static_cast<int16_t>(found.st_mode & ACCESSPERMS)};
  }
  return infos;
}

}  // namespace

extern "C" {

void* hdfsNewBuilder() { return &the_only_one; }
void* hdfsBuilderConnect(void*) { return &the_only_one; }
void hdfsBuilderSetNameNode() {}
void hdfsBuilderSetNameNodePort() {}
void hdfsBuilderSetUserName() {}
void hdfsBuilderSetKerbTicketCachePath() {}
void hdfsBuilderSetForceNewInstance() {}
int hdfsBuilderConfSetStr() { return 0; }
int hdfsDisconnect() { return 0; }
int hdfsChown() { return -1; }
int64_t hdfsGetCapacity() { return -1; }
int64_t hdfsGetUsed() { return -1; }

int hdfsExists(void*, const char* path) {
  struct stat found{};
  return stat(Local(path).c_str(), &found);
}
int hdfsChmod(void*, const char* path, int16_t mode) { return chmod(Local(path).c_str(), mode); }
int hdfsDelete(void*, const char* path, int) { return std::remove(Local(path).c_str()); }
int hdfsRename(void*, const char* from, const char* to) {
  return renameat2(0, Local(from).c_str(), 0, Local(to).c_str(), RENAME_NOREPLACE);
}
int hdfsCreateDirectory(void*, const char* path) {
  std::error_code error;
  fs::create_directories(Local(path), error);
  return error ? -1 : 0;
}

FileInfo* hdfsGetPathInfo(void*, const char* path) {
  return hdfsExists(nullptr, path) == 0 ? InfosOf({path}) : nullptr;
}
FileInfo* hdfsListDirectory(void*, const char* path, int* count) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(Local(path), error))
    paths.push_back(path / entry.path().filename());
  *count = static_cast<int>(paths.size());
  errno = error.value();
  return paths.empty() ? nullptr : InfosOf(paths);
}
void hdfsFreeFileInfo(FileInfo* infos, int count) {
  for (const FileInfo& info : std::span(infos, count)) std::free(info.name);
  delete[] infos;
}

FILE* hdfsOpenFile(void*, const char* path, int flags, int, int16_t, int32_t) {
  if (flags != 0) hdfsCreateDirectory(nullptr, fs::path(path).parent_path().c_str());
  return std::fopen(Local(path).c_str(), flags == 0 ? "re" : "we");
}
int hdfsCloseFile(void*, FILE* file) { return std::fclose(file); }
int hdfsFlush(void*, FILE* file) { return std::fflush(file); }
int hdfsSeek(void*, FILE* file, int64_t offset) { return std::fseek(file, offset, SEEK_SET); }
int64_t hdfsTell(void*, FILE* file) { return std::ftell(file); }
int32_t hdfsRead(void*, FILE* file, void* into, int32_t size) { return std::fread(into, 1, size, file); }
int32_t hdfsWrite(void*, FILE* file, const void* bytes, int32_t size) {
  return std::fwrite(bytes, 1, size, file);
}
}
